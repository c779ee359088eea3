package io.muster.policies.ledger;

/**
 * Worker time, in microseconds.
 *
 * @param unscheduled the part of the overhead in which a worker had no machine, which costs nothing
 * @param topUp the time billed on top of the lease time, to reach the pool's minimum
 * @param reserved the part of the idle time in which workers were kept for a queue's advance reservation
 */
public record Usage(long lease, long busy, long overhead, long unscheduled, long topUp, long reserved) {
    public static final Usage NONE = new Usage(0, 0, 0, 0, 0);

    public Usage(long lease, long busy, long overhead, long unscheduled, long topUp) {
        this(lease, busy, overhead, unscheduled, topUp, 0);
    }

    public static Usage leased(long micros) {
        return new Usage(micros, 0, 0, 0, 0);
    }

    public static Usage busy(long micros) {
        return new Usage(0, micros, 0, 0, 0);
    }

    public long idle() {
        return lease - busy - overhead;
    }

    public long billedOverhead() {
        return overhead - unscheduled;
    }

    public Usage plus(Usage other) {
        return new Usage(
                lease + other.lease,
                busy + other.busy,
                overhead + other.overhead,
                unscheduled + other.unscheduled,
                topUp + other.topUp,
                reserved + other.reserved);
    }

    public Usage minus(Usage other) {
        return new Usage(
                lease - other.lease,
                busy - other.busy,
                overhead - other.overhead,
                unscheduled - other.unscheduled,
                topUp - other.topUp,
                reserved - other.reserved);
    }
}
