package io.muster.archive;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputPatternsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            results/      | results           | TAKE
            ./results     | results/a/b.csv   | TAKE
            results       | results2          | SKIP
            results       | src/results       | SKIP
            .             | anything          | TAKE
            *.pt          | model.pt          | TAKE
            *.pt          | runs              | SKIP
            **/*.pt       | model.pt          | TAKE
            **/*.pt       | a/b/model.pt      | TAKE
            **/*.pt       | a/b               | SEARCH
            runs/*/log    | runs/3            | SEARCH
            runs/*/log    | runs/3/other      | SKIP
            runs/**       | runs/3/log        | TAKE
            *.{csv,png}   | loss.png          | TAKE
            run[1].log    | run[1].log        | TAKE
            run[12].log   | run2.log          | TAKE
            """)
    void aPatternIsMatchedFromTheTopOfTheFolder(String pattern, String path, Selection.Choice choice) {
        assertThat(new OutputPatterns(List.of(pattern)).choose(path, true)).isEqualTo(choice);
    }

    @Test
    void patternsThatMatchedNothingAreKnown() {
        OutputPatterns patterns = new OutputPatterns(List.of("results/", "results/*.csv", "results/*.png"));

        patterns.choose("results/a.csv", false);

        assertThat(patterns.unmatched()).containsExactly("results/*.png");
    }
}
