package io.muster.policies.facts;

import io.muster.api.Micros;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job with all that has happened to it.
 *
 * @param outcome null until it has ended
 */
public record JobRecord(
        Submission submission,
        List<AttemptRecord> attempts,
        long endedAt,
        @Nullable Outcome outcome) {
    public JobRecord {
        attempts = List.copyOf(attempts);
    }

    public static JobRecord of(Submission submission) {
        return new JobRecord(submission, List.of(), Micros.NEVER, null);
    }

    public String id() {
        return submission.id();
    }

    public JobSpec spec() {
        return submission.spec();
    }

    public JobState state() {
        if (outcome != null) {
            return outcome.reason().finalState();
        }
        return attempts.isEmpty() || lastAttempt().hasEnded() ? JobState.QUEUED : JobState.RUNNING;
    }

    /** The pool in which the job runs or last ran. While the job waits, this is the pool or route that it names. */
    public String pool() {
        return attempts.isEmpty() || state() == JobState.QUEUED
                ? submission.pool()
                : lastAttempt().pool();
    }

    public AttemptRecord lastAttempt() {
        return attempts.get(attempts.size() - 1);
    }

    /** The start of the first attempt. */
    public long startedAt() {
        return attempts.isEmpty() ? Micros.NEVER : attempts.get(0).startedAt();
    }

    /** The attempts since a user last retried the job, or else all. */
    public List<AttemptRecord> attemptsOfRun() {
        int earlier = submission.earlierAttempts();
        // A reader of the compacted topic can meet a retry without the attempts of a job that is being forgotten.
        return earlier == 0 ? attempts : attempts.subList(Math.min(earlier, attempts.size()), attempts.size());
    }

    /** Whether the job has not been started since it was submitted, or since a user last retried it. */
    public boolean isNew() {
        return attempts.size() <= submission.earlierAttempts();
    }

    /** How long the job waited for the first attempt of its run, which must have started. */
    public long waitTime() {
        return attemptsOfRun().get(0).startedAt() - submission.waitsFrom();
    }

    /** The time from when the job began to wait until it ended, without the time for which it was held. */
    public long responseTime() {
        return endedAt - submission.waitsFrom() - heldBetweenAttempts() - waitUnderHold(endedAt);
    }

    /** How long released holds kept the job waiting after the first attempt of its run. */
    public long heldBetweenAttempts() {
        Amendments amended = submission.amendments();
        return amended == null ? 0 : amended.run().heldBetweenAttempts();
    }

    /** How long the present hold has kept the job waiting. It is 0 without one, and while an attempt runs. */
    long waitUnderHold(long now) {
        long waitingSince = isNew() ? submission.waitsFrom() : lastAttempt().endedAt();
        return now - Math.min(now, Math.max(submission.heldSince(), waitingSince));
    }

    /** The total run time of the run's attempts that have ended. */
    public long runTime() {
        long sum = 0;
        for (AttemptRecord attempt : attemptsOfRun()) {
            sum += attempt.hasEnded() ? attempt.endedAt() - attempt.startedAt() : 0;
        }
        return sum;
    }

    /** Adds the attempt, or replaces the one with its number. */
    public JobRecord with(AttemptRecord attempt) {
        List<AttemptRecord> changed = new ArrayList<>(attempts.subList(0, attempt.number() - 1));
        changed.add(attempt);
        return new JobRecord(submission, changed, endedAt, outcome);
    }

    /** The job after a user's change. Only a retry may change a job that has ended. */
    public JobRecord after(JobChange change) {
        return with(Amendments.after(this, change));
    }

    /** Only a retry amends a job that has ended, so the result has never ended. */
    public JobRecord with(Amendments amendments) {
        return new JobRecord(submission.with(amendments), attempts, Micros.NEVER, null);
    }

    public JobRecord ended(Outcome how, long at) {
        return new JobRecord(submission, attempts, at, how);
    }
}
