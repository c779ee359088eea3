package io.muster.dispatcher.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Joins the chunks of one attempt into text. The same chunks always give the same bytes, so a reader can resume. */
final class Transcript {
    private static final int LONGEST_LINE = 16 << 10;
    private static final byte[] EXPIRED = "[muster: earlier output has expired]\n".getBytes(UTF_8);

    private final ByteArrayOutputStream text = new ByteArrayOutputStream();
    private final boolean labelled;
    private final Map<Integer, Long> positions = new HashMap<>();
    private final Map<Integer, ByteArrayOutputStream> openLines = new TreeMap<>();

    /** If it is labelled, ranks take turns by whole lines, each led by {@code [rank]}. */
    Transcript(boolean labelled) {
        this.labelled = labelled;
    }

    /** A chunk may repeat bytes, because an agent sends it again when the answer is lost. */
    void add(int rank, long position, byte[] chunk) {
        long expected = positions.getOrDefault(rank, 0L);
        if (position > expected) {
            write(rank, EXPIRED, 0);
        }
        if (position + chunk.length > expected) {
            write(rank, chunk, (int) Math.max(0, expected - position));
            positions.put(rank, position + chunk.length);
        }
    }

    void finish() {
        openLines.forEach((rank, line) -> {
            if (line.size() > 0) {
                endLine(rank, line);
            }
        });
    }

    /** The text that has come since the last call. */
    byte[] drain() {
        byte[] drained = text.toByteArray();
        text.reset();
        return drained;
    }

    private void write(int rank, byte[] bytes, int from) {
        if (!labelled) {
            text.write(bytes, from, bytes.length - from);
            return;
        }
        ByteArrayOutputStream line = openLines.computeIfAbsent(rank, same -> new ByteArrayOutputStream());
        int start = from;
        for (int i = from; i < bytes.length; i++) {
            boolean insideCharacter = (bytes[i] & 0xC0) == 0x80;
            if (bytes[i] == '\n' || line.size() + i - start >= LONGEST_LINE + (insideCharacter ? 4 : 0)) {
                line.write(bytes, start, i - start);
                endLine(rank, line);
                start = bytes[i] == '\n' ? i + 1 : i;
            }
        }
        line.write(bytes, start, bytes.length - start);
    }

    private void endLine(int rank, ByteArrayOutputStream line) {
        text.writeBytes(("[" + rank + "] ").getBytes(UTF_8));
        text.writeBytes(line.toByteArray());
        text.write('\n');
        line.reset();
    }
}
