package io.muster.policies.reservations;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import java.time.Duration;
import java.util.regex.Pattern;

/** A gang's run in a pool with reservations, whether it has begun or is only considered. */
record GangRun(Job job, WorkerKind kind, int width, long start) {
    /** The outcome is all that is stored of who requeued an attempt. */
    private static final Pattern BY_WINDOW = Pattern.compile("requeued by (reservation|maintenance window) ");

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
        long expected =
                job.attempt() == null ? start + context.estimate(job, width).runTime() : context.expectedEnd(job);
        // The history learns nothing from a requeue, so the job would otherwise begin afresh between any two windows.
        return Math.max(expected, start + 2 * longestLostAttempt());
    }

    /** The length of the longest attempt whose work was lost to a window, or 0. */
    long longestLostAttempt() {
        long longest = 0;
        if (!job.isNew() && !job.spec().checkpoint()) {
            for (AttemptRecord attempt : job.record().attemptsOfRun()) {
                if (attempt.hasEnded() && wasRequeuedByWindow(attempt)) {
                    longest = Math.max(longest, attempt.endedAt() - attempt.startedAt());
                }
            }
        }
        return longest;
    }

    long gracePeriod() {
        return Micros.of(job.spec().gracePeriod());
    }

    private static boolean wasRequeuedByWindow(AttemptRecord attempt) {
        return attempt.hasReason(Outcome.Reason.REQUEUED)
                && BY_WINDOW
                        .matcher(requireNonNull(attempt.outcome()).message())
                        .lookingAt();
    }
}
