package io.muster.policies.facts;

import io.muster.api.Micros;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Counts a job's turns. A turn is an attempt that {@linkplain Outcome#endsTurn ended} with its time slice, or in order
 * to move to another pool. Only the attempts since a user last retried the job count.
 */
public final class Turns {
    private Turns() {}

    public static int count(JobRecord job) {
        int turns = 0;
        for (AttemptRecord attempt : job.attemptsOfRun()) {
            turns += isTurn(attempt) ? 1 : 0;
        }
        return turns;
    }

    public static boolean isTurn(AttemptRecord attempt) {
        return attempt.hasEnded()
                && attempt.outcome() != null
                && attempt.outcome().endsTurn();
    }

    /** Whether the job's latest attempt was a turn, so that it waits for its next. */
    public static boolean hasJustHadOne(JobRecord job) {
        return !job.isNew() && isTurn(job.newestAttempt());
    }

    /** The pool to which the job is moving, or null. */
    public static @Nullable String movesTo(JobRecord job) {
        Outcome latest = job.isNew() ? null : job.newestAttempt().outcome();
        return latest == null ? null : latest.movesTo();
    }

    /** The job's run time at full width if it has just completed, and all its earlier attempts were turns. Else 0. */
    public static long wholeRunTime(JobRecord job) {
        int turns = count(job);
        if (turns == 0
                || turns < job.attempts().size() - 1
                || !job.spec().checkpoint()
                || !job.newestAttempt().hasEnded()
                || !job.newestAttempt().hasReason(Outcome.Reason.COMPLETED)) {
            return 0;
        }
        AttemptRecord last = job.newestAttempt();
        return savedWork(job)
                + lengthOf(last) * last.placements().size() / job.spec().tasks();
    }

    /** The work that the job's checkpoint holds from its turns, as a run time at the job's full width. */
    public static long savedWork(JobRecord job) {
        if (job.attempts().isEmpty() || !job.spec().checkpoint()) {
            return 0;
        }
        double work = 0;
        for (AttemptRecord attempt : job.attemptsOfRun()) {
            work += isTurn(attempt)
                    ? (double) lengthOf(attempt) * attempt.placements().size()
                    : 0;
        }
        return Math.round(work / job.spec().tasks());
    }

    /**
     * For how long the running or next attempt may be ended as a turn, counted from its start.
     *
     * <p>A time limit applies to each attempt, so a job that never ends could take turns for ever. It therefore keeps
     * its workers once its turns in a row add up to the limit. Turns also leave half of the attempts that any job may
     * have, which the job needs for lost workers and retries. A job with copies takes no turns.
     */
    public static long allowedFor(JobRecord job) {
        List<AttemptRecord> attempts = job.attemptsOfRun();
        int ended = job.attempts().size()
                - (attempts.isEmpty() || job.newestAttempt().hasEnded() ? 0 : 1);
        if (2 * (ended + 1) > job.submission().mostAttempts()
                || !job.copiesOfRun().isEmpty()) {
            return 0;
        }
        Duration limit = job.spec().timeLimit();
        if (limit == null) {
            return Micros.NEVER;
        }
        long inARow = 0;
        for (AttemptRecord attempt : attempts) {
            if (attempt.hasEnded()) {
                inARow = isTurn(attempt) ? inARow + lengthOf(attempt) : 0;
            }
        }
        return Math.max(0, Micros.of(limit) - inARow);
    }

    private static long lengthOf(AttemptRecord attempt) {
        return attempt.endedAt() - attempt.startedAt();
    }
}
