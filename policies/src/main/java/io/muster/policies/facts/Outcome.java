package io.muster.policies.facts;

import io.muster.api.job.JobState;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How an attempt or a job ended. */
public record Outcome(
        Reason reason,
        String message,
        @Nullable Integer exitCode,
        @Nullable Integer failedRank) {
    public static final Outcome COMPLETED = new Outcome(Reason.COMPLETED, "every task exited with code 0", 0, null);

    private static final String WARNING = "; warning: ";

    // Stored turns are recognised by these opening words, so they must not change. A new reason or field would stop
    // older releases. No user's text can imitate them, as each PREEMPTED message opens with the scheduler's own words.
    private static final String SLICE_ENDED = "its time slice ended: ";
    private static final String MOVES_TO = "stopped to move to pool ";

    /** The outcome of a job that is cancelled because of the job with this id. {@code what} says what that job did. */
    public static Outcome dependencyFailed(String id, String what) {
        return new Outcome(Reason.DEPENDENCY_FAILED, "it depends on job " + id + ", which " + what, null, null);
    }

    public static Outcome timeSliceEnded(String detail) {
        return new Outcome(Reason.PREEMPTED, SLICE_ENDED + detail, null, null);
    }

    public static Outcome movedTo(String pool, String detail) {
        return new Outcome(Reason.PREEMPTED, MOVES_TO + pool + ", " + detail, null, null);
    }

    /** The cause follows an opening word, so that no text in it can make this look like a turn. */
    public static Outcome preempted(String cause) {
        return new Outcome(Reason.PREEMPTED, "preempted " + cause, null, null);
    }

    public static Outcome stoppedToGrow(int from, int to) {
        return new Outcome(Reason.PREEMPTED, "stopped to grow from " + from + " to " + to + " workers", null, null);
    }

    /** Whether the attempt was stopped at the end of its time slice, or in order to move. */
    public boolean endsTurn() {
        return reason == Reason.PREEMPTED && (message.startsWith(SLICE_ENDED) || message.startsWith(MOVES_TO));
    }

    /** The pool to which the gang was to move, if that is why it was stopped. */
    public @Nullable String movesTo() {
        return reason == Reason.PREEMPTED && message.startsWith(MOVES_TO)
                ? message.substring(MOVES_TO.length()).split(",", 2)[0]
                : null;
    }

    /** Appends warnings to the message, so that they appear wherever the message is shown. */
    public Outcome withWarnings(List<String> warnings) {
        return warnings.isEmpty()
                ? this
                : new Outcome(reason, message + WARNING + String.join(WARNING, warnings), exitCode, failedRank);
    }

    public List<String> warnings() {
        return Stream.of(message.split(WARNING, -1)).skip(1).toList();
    }

    /** The reason codes of a finished job or attempt. */
    public enum Reason {
        COMPLETED,
        TASK_FAILED,
        TIME_LIMIT,
        WORKER_LOST,
        CANCELLED,
        DEPENDENCY_FAILED,
        /** This ends an attempt but never a job, because a job's last attempt is never preempted. */
        PREEMPTED,
        SILENCE_LIMIT,
        /** This never ends a job either, because a requeue is refused unless a further attempt is allowed. */
        REQUEUED,
        /** Another attempt's result counts, or a speculative copy would cost too much. This never ends a job. */
        SUPERSEDED,
        /** The replicas of a job did not agree. This never ends an attempt. */
        NO_QUORUM;

        public boolean usesRetry() {
            return this == TASK_FAILED || this == TIME_LIMIT || this == SILENCE_LIMIT;
        }

        public JobState finalState() {
            return switch (this) {
                case COMPLETED -> JobState.SUCCEEDED;
                case TASK_FAILED, TIME_LIMIT, SILENCE_LIMIT, WORKER_LOST, PREEMPTED, REQUEUED, NO_QUORUM ->
                    JobState.FAILED;
                case CANCELLED, DEPENDENCY_FAILED, SUPERSEDED -> JobState.CANCELLED;
            };
        }
    }
}
