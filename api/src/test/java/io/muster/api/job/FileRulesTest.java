package io.muster.api.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.InvalidInputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileRulesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            upload: ' '                 | line 2: upload must be a folder's path or a digest
            upload: sha256:abc          | line 2: upload 'sha256:abc' is not a digest
            upload: .;workdir: a/../..  | line 3: workdir must not hold '..'
            outputs: /data/results      | line 2: outputs '/data/results' leads out of the task's working folder
            outputs: [a, b/../../c]     | outputs 'b/../../c' leads out
            outputs: ['']               | outputs has an item that is not a path
            outputs: 'run[1'            | outputs 'run[1' is not a glob
            outputs: '*a*a*a*a*'        | past the limit of 4 stars
            inputs: ../other            | inputs '../other' must match
            """)
    void aFieldThatCannotWorkIsRefused(String fields, String problem) {
        assertThatThrownBy(() -> read(fields))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(problem);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            upload: .;workdir: /data | so the task does not start in its upload
            outputs: a;workdir: /data;tasks: 2 | is one folder for all tasks
            startAfter: 2h;deadline: 1h | it will be missed
            outputs: out-$RANK       | no shell expands
            outputs: a.csv, b.csv    | is read as one path
            outputs: [a, '!a/tmp']   | is read as one path
            """)
    void aFieldThatMayMeanSomethingElseGetsAWarning(String fields, String warning) {
        assertThat(read(fields).warnings()).singleElement().asString().contains(warning);
    }

    @Test
    void aRelativeWorkdirIsAsExpectedInAnUpload() {
        assertThat(read("upload: ..;workdir: src;outputs: '**/*.{pt,csv}'").warnings())
                .isEmpty();
    }

    private static JobFile read(String fields) {
        return JobFile.read(("command: x\n" + fields.replace(';', '\n')).getBytes(UTF_8));
    }
}
