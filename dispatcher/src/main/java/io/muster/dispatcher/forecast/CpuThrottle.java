package io.muster.dispatcher.forecast;

import java.lang.management.ManagementFactory;
import java.time.Duration;

/**
 * Limits one thread to a share of a core. It allows a burst, so that occasional cheap work is never delayed. All times
 * are in nanoseconds.
 */
final class CpuThrottle {
    private final int wallTimePerCpuTime;
    private final long maxBurst;

    /** The time at which the work so far will be within the limit. */
    private long nextAllowedAt;

    CpuThrottle(double share, Duration maxBurst, long now) {
        this.wallTimePerCpuTime = (int) Math.round(1 / share);
        this.maxBurst = maxBurst.toNanos();
        nextAllowedAt = withFullBurst(now);
    }

    static long usedByThisThread() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    /** Returns how long the thread must pause, now that it has used this much more processor time. */
    long pauseAfter(long used, long now) {
        nextAllowedAt = Math.max(nextAllowedAt, withFullBurst(now)) + wallTimePerCpuTime * used;
        return Math.max(0, nextAllowedAt - now);
    }

    private long withFullBurst(long now) {
        return now - wallTimePerCpuTime * maxBurst;
    }
}
