package io.muster.policies.facts;

import io.muster.api.Durations;
import io.muster.api.Micros;

/** Why a worker was leased, or why it is released. */
public record WorkerCause(Reason reason, String message) {
    public static final WorkerCause MADE_WAY =
            new WorkerCause(Reason.MADE_WAY, "a waiting job needs a worker of another kind in its place");

    public static final WorkerCause LEFT_OVER =
            new WorkerCause(Reason.IDLE, "no job can use it before the pool tries its failed lease again");

    public static final WorkerCause OUTVOTED =
            new WorkerCause(Reason.OUTVOTED, "its machine was outvoted by a quorum, and rests");

    public static WorkerCause idleFor(long micros) {
        return new WorkerCause(Reason.IDLE, "it was empty for " + Durations.format(Micros.toDuration(micros)));
    }

    /** The reason codes of a worker. */
    public enum Reason {
        MIN_WORKERS,
        GANG_TOO_WIDE,
        OVERLOAD,
        JOBS_WAITING,
        JOINED,
        IDLE,
        MADE_WAY,
        LEFT,
        LEASE_REFUSED,
        LEASE_FAILED,
        LOST,
        OUTDATED,
        FAULTY,
        DRAINED,
        SHUTDOWN,
        OUTVOTED,
        RESERVATION
    }
}
