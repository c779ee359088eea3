package io.muster.policies.facts;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A job with all that has happened to it.
 *
 * <p>Attempts follow each other, except for <i>copies</i>: speculative copies and replicas run beside other attempts of
 * their job. An attempt that is no copy starts only once all earlier ones have ended.
 *
 * @param attempts in order of start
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

    /**
     * The attempt that stands for the job. Among copies and their original, that is the first that runs on, or else the
     * first that is stopping, the winner, or the original. Among replicas without a winner, it is the first that
     * agreed, or else the first that was judged.
     */
    public AttemptRecord lastAttempt() {
        AttemptRecord newest = newestAttempt();
        if (!newest.isCopy()) {
            return newest;
        }
        List<AttemptRecord> running = runningAttempts();
        return running.stream()
                .filter(attempt -> attempt.outcome() == null)
                .findFirst()
                .or(() -> running.stream().findFirst())
                .or(this::winner)
                .or(() -> latestAttempts().stream().findFirst().filter(first -> !first.isCopy()))
                .or(() -> firstReplicaWith(verdict -> verdict == Replica.Verdict.AGREED))
                .or(() -> firstReplicaWith(verdict -> true))
                .orElse(newest);
    }

    /** The attempt that started last. */
    public AttemptRecord newestAttempt() {
        return attempts.get(attempts.size() - 1);
    }

    /** The last attempt of the present run that is no copy, if there is one, and the copies after it. */
    public List<AttemptRecord> latestAttempts() {
        List<AttemptRecord> run = attemptsOfRun();
        int first = Math.max(0, run.size() - 1);
        while (first > 0 && run.get(first).isCopy()) {
            first--;
        }
        return run.subList(first, run.size());
    }

    public List<AttemptRecord> runningAttempts() {
        if (attempts.isEmpty() || !newestAttempt().isCopy()) {
            return attempts.isEmpty() || newestAttempt().hasEnded() ? List.of() : List.of(newestAttempt());
        }
        return attempts.stream().filter(attempt -> !attempt.hasEnded()).toList();
    }

    /** The copies since a user last retried the job. */
    public List<AttemptRecord> copiesOfRun() {
        return attemptsOfRun().stream().filter(AttemptRecord::isCopy).toList();
    }

    /** The attempt whose success is the job's. The job ends once its other attempts have stopped. */
    public Optional<AttemptRecord> winner() {
        return latestAttempts().stream().filter(AttemptRecord::hasWon).findFirst();
    }

    /** How many more attempts the record has room for. */
    public int roomForCopies() {
        return submission.mostAttempts() - attempts.size();
    }

    /** The highest number that an attempt other than a copy may have. Copies and {@link Turns} do not count toward {@code maxAttempts}. */
    public int lastAllowedAttempt() {
        int uncounted = copiesOfRun().size() + Turns.count(this);
        return uncounted == 0
                ? submission.lastAllowedAttempt()
                : Math.min(submission.lastAllowedAttempt() + uncounted, submission.mostAttempts());
    }

    /** Whether the job gets a further attempt, now that its last one has ended for this reason. */
    public boolean mayRunAgainAfter(Outcome.Reason reason) {
        boolean wanted = switch (reason) {
            case COMPLETED, CANCELLED, DEPENDENCY_FAILED, NO_QUORUM -> false;
            case WORKER_LOST, PREEMPTED, REQUEUED, SUPERSEDED -> true;
            case TASK_FAILED, TIME_LIMIT, SILENCE_LIMIT -> failures() <= spec().retries();
        };
        return wanted && attempts.size() < lastAllowedAttempt();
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

    /** The time in which the run's ended attempts ran. Time in which several did counts once. */
    public long runTime() {
        long sum = 0;
        long countedUntil = 0;
        for (AttemptRecord attempt : attemptsOfRun()) {
            if (attempt.hasEnded()) {
                long from = attempt.isCopy() ? Math.max(countedUntil, attempt.startedAt()) : attempt.startedAt();
                sum += Math.max(0, attempt.endedAt() - from);
                countedUntil = Math.max(countedUntil, attempt.endedAt());
            }
        }
        return sum;
    }

    /** Adds the attempt, or replaces the one with its number. */
    public JobRecord with(AttemptRecord attempt) {
        List<AttemptRecord> changed = new ArrayList<>(attempts);
        if (attempt.number() > attempts.size()) {
            changed.add(attempt);
        } else {
            changed.set(attempt.number() - 1, attempt);
        }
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

    private Optional<AttemptRecord> firstReplicaWith(Predicate<Replica.Verdict> test) {
        return attemptsOfRun().stream()
                .filter(attempt -> Optional.ofNullable(attempt.replica())
                        .map(Replica::verdict)
                        .filter(test)
                        .isPresent())
                .findFirst();
    }

    private long failures() {
        return attemptsOfRun().stream()
                .filter(ended -> !ended.isCopy()
                        && requireNonNull(ended.outcome()).reason().usesRetry())
                .count();
    }
}
