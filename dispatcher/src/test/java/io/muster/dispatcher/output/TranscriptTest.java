package io.muster.dispatcher.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TranscriptTest {
    private final Transcript labelled = new Transcript(true);

    private String text() {
        labelled.finish();
        return new String(labelled.drain(), UTF_8);
    }

    private void add(int rank, long position, String chunk) {
        labelled.add(rank, position, chunk.getBytes(UTF_8));
    }

    @Test
    void ranksTakeTurnsByWholeLines() {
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
}
