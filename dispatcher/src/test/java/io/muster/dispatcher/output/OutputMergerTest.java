package io.muster.dispatcher.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OutputMergerTest {
    private OutputMerger merger = new OutputMerger(true, false);

    private String text() {
        IntStream.range(0, 3).forEach(merger::finish);
        return new String(merger.drain(), UTF_8);
    }

    private void add(int rank, long position, String chunk) {
        merger.add(rank, position, chunk.getBytes(UTF_8));
    }

    @Test
    void ranksAreInterleavedByWholeLines() {
        add(0, 0, "one ");
        add(1, 0, "other\n\nopen");
        add(0, 4, "line\n");

        assertThat(text()).isEqualTo("[1] other\n[1] \n[0] one line\n[1] open\n");
    }

    @Test
    void aChunkThatWasSentTwiceIsShownOnce() {
        add(0, 0, "ab");
        add(0, 0, "abc");
        add(0, 0, "ab");
        add(0, 3, "d");

        assertThat(text()).isEqualTo("[0] abcd\n");
    }

    @Test
    void saysWhereOutputHasExpired() {
        add(0, 500, "rest\n");

        assertThat(text()).isEqualTo("[0] [muster: earlier output has expired]\n[0] rest\n");
    }

    @Test
    void anEndlessLineIsBrokenBetweenCharacters() {
        String line = "\u20ac".repeat(20_000);
        add(0, 0, line);

        String text = text();
        assertThat(text.lines()).hasSize(4);
        assertThat(text.replace("[0] ", "").replace("\n", "")).isEqualTo(line);
    }

    @Test
    void aRewrittenLineStaysWholeUnlessProgressIsAskedFor() {
        add(0, 0, "\r1%");
        add(0, 3, "\r2%\n");

        assertThat(text()).isEqualTo("[0] \r1%\r2%\n");
    }

    @Test
    void progressIsSentAsItComesWhicheverSideItsCarriageReturnIsOn() {
        merger = new OutputMerger(true, true);
        add(0, 0, "\r1%");
        add(1, 0, "5%\r6%\r");
        add(2, 0, "plain\r\nunfinished");
        assertThat(new String(merger.drain(), UTF_8)).isEqualTo("[0]~ 1%\n[1]~ 5%\n[1]~ 6%\n[2] plain\r\n");

        add(0, 3, "\r2%\nnext");
        add(1, 6, "7%\r");
        assertThat(text()).isEqualTo("[0] 2%\n[1]~ 7%\n[0] next\n[1] 7%\r\n[2] unfinished\n");
    }

    @Test
    void progressIsNotSentWithHalfACharacter() {
        merger = new OutputMerger(true, true);
        byte[] bar = "\r\u2588\u2588".getBytes(UTF_8);
        merger.add(0, 0, Arrays.copyOf(bar, 6));
        merger.add(0, 0, bar);

        assertThat(new String(merger.drain(), UTF_8)).isEqualTo("[0]~ \u2588\u2588\n");
    }
}
