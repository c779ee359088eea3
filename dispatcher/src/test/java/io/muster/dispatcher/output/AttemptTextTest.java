package io.muster.dispatcher.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class AttemptTextTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final Map<Integer, Integer> positions = new HashMap<>();
    private long offset;

    private AttemptText textOf(LineSelection lines, boolean labelled, long tailAt, long linesToSkip) {
        return new AttemptText(
                new OutputReader.Query("job", null, null, false, true, lines),
                "1.1.",
                labelled,
                tailAt,
                linesToSkip,
                out);
    }

    /** Adds a chunk with the headers that release 0.1.0 stored too. */
    private void add(AttemptText text, int rank, int second, String chunk) {
        int position = positions.merge(rank, chunk.length(), Integer::sum) - chunk.length();
        RecordHeaders headers = new RecordHeaders();
        headers.add("version", new byte[] {'1'})
                .add("position", String.valueOf(position).getBytes(UTF_8));
        text.add(
                new ConsumerRecord<>(
                        "output",
                        0,
                        offset,
                        second * 1000L,
                        TimestampType.CREATE_TIME,
                        0,
                        0,
                        ("1.1." + rank).getBytes(UTF_8),
                        chunk.getBytes(UTF_8),
                        headers,
                        Optional.empty()),
                offset++);
    }

    @Test
    void oneRanksLineHasTheTimeOfItsStart() {
        AttemptText text = textOf(new LineSelection(null, null, Instant.ofEpochSecond(2), true), false, 0, 0);

        add(text, 0, 1, "old\nbegun ");
        add(text, 0, 2, "early\n\nsplit ");
        add(text, 0, 3, "line\nopen");
        text.finish();

        assertThat(out.toString(UTF_8)).isEqualTo("""
                1970-01-01T00:00:02.000Z\s
                1970-01-01T00:00:02.000Z split line
                1970-01-01T00:00:03.000Z open""");
    }

    @Test
    void aGangsLineHasTheTimeOfItsEnd() {
        AttemptText text = textOf(new LineSelection(null, null, null, true), true, 0, 0);

        add(text, 1, 1, "open");
        add(text, 0, 2, "split ");
        add(text, 0, 3, "line\n");
        text.finish();

        assertThat(out.toString(UTF_8)).isEqualTo("""
                1970-01-01T00:00:03.000Z [0] split line
                1970-01-01T00:00:01.000Z [1] open
                """);
    }

    @Test
    void aTailNeitherCountsNorReplaysTheUpdatesOfAProgressBar() {
        AttemptText text = textOf(new LineSelection(1, 3L, null, false), true, 3, 1);

        add(text, 0, 1, "first\nsecond]~\n");
        add(text, 1, 1, "\r1%");
        add(text, 1, 2, "\r2%");
        add(text, 1, 3, "\r3%");

        assertThat(text.lines()).isEqualTo(2);
        assertThat(out.toString(UTF_8)).isEqualTo("[0] second]~\n[1]~ 3%\n");
    }
}
