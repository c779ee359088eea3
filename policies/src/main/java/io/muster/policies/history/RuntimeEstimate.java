package io.muster.policies.history;

import io.muster.api.Micros;

/**
 * How long a job is expected to run.
 *
 * @param limit the job's time limit, or {@code Micros.NEVER}
 */
public record RuntimeEstimate(long runTime, long limit, Basis basis) {
    /** How far the estimate can be trusted. */
    public enum Basis {
        /** The job has an estimate or a time limit, or similar jobs have all taken about the same time. */
        KNOWN,
        /** The estimate is a mean of run times that vary. */
        TYPICAL,
        /** No job has ended yet. */
        UNKNOWN
    }

    public RuntimeEstimate {
        runTime = Math.max(1, Math.min(runTime, limit));
    }

    public RuntimeEstimate scaledBy(double factor) {
        return new RuntimeEstimate(Math.round(Math.min(1e17, runTime * factor)), limit, basis);
    }

    /** The estimate of an attempt that resumes after this much of the run. The time limit applies to it afresh. */
    public RuntimeEstimate resumedAfter(long done) {
        return done == 0
                ? this
                : new RuntimeEstimate(
                        new RuntimeEstimate(runTime, Micros.NEVER, basis).remainingAfter(done), limit, basis);
    }

    /** The expected rest of the run. The further a job has overrun its estimate, the longer it is expected to go on. */
    public long remainingAfter(long elapsed) {
        long remaining;
        if (basis != Basis.KNOWN) {
            remaining = Math.max(runTime, elapsed);
        } else if (elapsed < runTime) {
            remaining = runTime - elapsed;
        } else {
            remaining = Math.max(elapsed - runTime, runTime / 10);
        }
        return Math.max(1, Math.min(remaining, Math.abs(limit - elapsed)));
    }
}
