package io.muster.protocol;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which parts of stored folders a worker has in its cache, and how fast it fetches the others.
 *
 * @param version rises with each change, because an agent's calls may overtake each other
 * @param parts the {@linkplain #fingerprint fingerprints} of at most {@link #MAX_PARTS} parts, as Base64
 * @param bytesPerSecond 0 until it has been measured
 */
public record CacheReport(long version, String parts, long bytesPerSecond) {
    /** That is about 16 GiB of parts, in 44 KB of text. */
    public static final int MAX_PARTS = 8192;

    private static final int MAX_TEXT_LENGTH = (MAX_PARTS * Integer.BYTES + 2) / 3 * 4;

    /** Reports the parts that were used last, which are those at the end of the list. */
    public static CacheReport of(long version, List<Integer> fingerprints, long bytesPerSecond) {
        int count = Math.min(fingerprints.size(), MAX_PARTS);
        ByteBuffer bytes = ByteBuffer.allocate(count * Integer.BYTES);
        fingerprints.subList(fingerprints.size() - count, fingerprints.size()).forEach(bytes::putInt);
        return new CacheReport(version, Base64.getEncoder().encodeToString(bytes.array()), bytesPerSecond);
    }

    /** Stands for one queue's copy of a part. If two parts share one, a task only fetches more than was expected. */
    public static int fingerprint(String queue, String digest) {
        return 31 * queue.hashCode() + digest.hashCode();
    }

    public static int[] fingerprintsOf(CacheReport report) {
        ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(report.parts));
        int[] fingerprints = new int[bytes.remaining() / Integer.BYTES];
        bytes.asIntBuffer().get(fingerprints);
        return fingerprints;
    }

    /** Returns null for a report that no agent would send. That is no error, as the rest of the status still counts. */
    static @Nullable CacheReport checked(@Nullable CacheReport report) {
        if (report == null
                || report.parts == null
                || report.parts.length() > MAX_TEXT_LENGTH
                || report.bytesPerSecond < 0) {
            return null;
        }
        try {
            Base64.getDecoder().decode(report.parts);
            return report;
        } catch (IllegalArgumentException notBase64) {
            return null;
        }
    }
}
