package io.muster.dispatcher.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Joins the chunks of one attempt into text. The same chunks always give the same bytes, so a reader can resume. */
final class OutputMerger {
    private static final byte[] EXPIRED = "[muster: earlier output has expired]\n".getBytes(UTF_8);

    private final ByteArrayOutputStream text = new ByteArrayOutputStream();
    private final boolean prefixRanks;
    private final boolean progress;
    private final Map<Integer, Long> positions = new HashMap<>();
    private final Map<Integer, RankLines> ranks = new TreeMap<>();

    /** With {@code prefixRanks}, the ranks are interleaved by whole lines, as {@link RankLines} writes them. */
    OutputMerger(boolean prefixRanks, boolean progress) {
        this.progress = progress;
        this.prefixRanks = prefixRanks;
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

    /** Ends the rank's last line. */
    void finish(int rank) {
        Optional.ofNullable(ranks.get(rank)).ifPresent(RankLines::finish);
    }

    /** Returns the text that was added since the last call. */
    byte[] drain() {
        byte[] drained = text.toByteArray();
        text.reset();
        return drained;
    }

    private void write(int rank, byte[] bytes, int from) {
        if (prefixRanks) {
            ranks.computeIfAbsent(rank, same -> new RankLines(rank, progress, text))
                    .write(bytes, from);
        } else {
            text.write(bytes, from, bytes.length - from);
        }
    }
}
