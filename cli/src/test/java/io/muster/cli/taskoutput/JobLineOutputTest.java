package io.muster.cli.taskoutput;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class JobLineOutputTest {
    private static String print(boolean isTerminal, String text) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        JobLineOutput lines = new JobLineOutput(new StandardStream(out, isTerminal), "a");
        lines.write(text.getBytes(UTF_8));
        lines.finish();
        return out.toString(UTF_8);
    }

    @Test
    void eachLineIsLedByTheIdAndEnded() throws IOException {
        assertThat(print(false, "one\n\n1%\r2%")).isEqualTo("a: one\na: \na: 1%\r2%\n");
    }

    @Test
    void onATerminalNothingOverwritesTheIdOrColoursTheNextLine() throws IOException {
        assertThat(print(true, "1%\r\033[2K\033[31m2%\033[2J\nnext"))
                .isEqualTo("a: \033[31m2%\\u001b[2J\033[0m\na: next\n");
    }

    @Test
    void anEndlessLineIsBrokenBetweenCharacters() throws IOException {
        String line = "\u20ac".repeat(50_000);

        String printed = print(false, line);

        assertThat(printed.lines()).hasSize(3);
        assertThat(printed.replace("a: ", "").replace("\n", "")).isEqualTo(line);
    }
}
