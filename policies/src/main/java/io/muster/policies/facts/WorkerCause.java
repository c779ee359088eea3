package io.muster.policies.facts;

/** Why a worker was leased, or why it goes. */
public record WorkerCause(Reason reason, String message) {
    /** The codes that a worker shows. */
    public enum Reason {
        MIN_WORKERS,
        GANG_TOO_WIDE,
        OVERLOAD,
        IDLE,
        LEASE_REFUSED,
        LEASE_FAILED,
        LOST,
        OUTDATED,
        FAULTY,
        DRAINED,
        SHUTDOWN
    }
}
