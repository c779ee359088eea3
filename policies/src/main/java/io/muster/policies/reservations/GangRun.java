package io.muster.policies.reservations;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import java.time.Duration;

/** A gang's run in a pool with reservations, whether it has begun or is only considered. */
record GangRun(Job job, WorkerKind kind, int width, long start) {
    static GangRun ofRunning(Job job) {
        return new GangRun(
                job,
                job.kind(),
                job.width(),
                requireNonNull(job.attempt()).record().startedAt());
    }

    /** When the job's time limit ends the run, or {@link Micros#NEVER}. */
    long limitAt() {
        Duration limit = job.spec().timeLimit();
        return limit == null ? Micros.NEVER : start + Micros.of(limit);
    }

    /** A time limit is certain, and so comes first. A job that declares nothing is taken to run for ever. */
    long declaredEnd(SchedulingContext context) {
        if (job.spec().timeLimit() != null || job.spec().estimate() == null) {
            return limitAt();
        }
        return job.attempt() == null ? start + context.estimate(job, width).runTime() : context.expectedEnd(job);
    }

    long gracePeriod() {
        return Micros.of(job.spec().gracePeriod());
    }
}
