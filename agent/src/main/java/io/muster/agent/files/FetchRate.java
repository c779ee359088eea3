package io.muster.agent.files;

import java.util.ArrayDeque;
import java.util.Deque;

/** How fast a worker fetches parts. It is the median of the latest, so that a stall during a failover does not count. */
final class FetchRate {
    /** The time of a smaller part is mostly that of the request, and would make large folders seem slow. */
    private static final int MIN_PART_BYTES = 1 << 20;

    private static final int SAMPLES = 31;

    private final Deque<Long> latest = new ArrayDeque<>();

    void add(int bytes, long nanos) {
        if (bytes >= MIN_PART_BYTES) {
            latest.add(bytes * 1_000_000_000L / Math.max(1, nanos));
        }
        if (latest.size() > SAMPLES) {
            latest.remove();
        }
    }

    /** Returns 0 until a part has been measured. */
    long bytesPerSecond() {
        return latest.stream().sorted().skip(latest.size() / 2).findFirst().orElse(0L);
    }
}
