package io.muster.policies;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.agent.TaskResult;
import io.muster.api.job.JobSpec;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Seat;
import java.time.Duration;
import java.util.BitSet;

/**
 * Collects the results of a running gang, and settles what is to blame.
 *
 * <p>A cancellation outranks a lost worker, which outranks a failed task, because tasks fail when a peer vanishes. Among
 * failures the earliest counts, whatever order they are reported in. Results are not stored: agents repeat theirs until
 * the attempt has ended.
 */
final class Attempt {
    private static final int TIME_LIMIT_CODE = 124;
    private static final int CANNOT_RUN_CODE = 126;
    private static final int NOT_FOUND_CODE = 127;

    private final JobSpec spec;
    private final BitSet over = new BitSet();
    private AttemptRecord record;
    private int succeeded;
    private long lastEnd;
    private long firstFailure = Micros.NEVER;

    Attempt(JobSpec spec, AttemptRecord record) {
        this.spec = spec;
        this.record = record;
        this.lastEnd = record.startedAt();
        for (int rank = 0; rank < spec.tasks(); rank++) {
            if (record.seats().get(rank).wasLost()) {
                markOver(rank, record.seats().get(rank).lostAt());
            }
        }
    }

    AttemptRecord record() {
        return record;
    }

    int rankOf(Worker worker) {
        return record.seats().stream().map(Seat::worker).toList().indexOf(worker.id());
    }

    boolean hasResultOf(int rank) {
        return over.get(rank);
    }

    boolean isOver() {
        return over.cardinality() == spec.tasks();
    }

    void taskEnded(int rank, TaskResult result, long now) {
        if (over.get(rank)) {
            return;
        }
        long endedAt = Math.max(record.startedAt(), Math.min(result.endedAt(), now));
        markOver(rank, endedAt);
        if (result.succeeded()) {
            succeeded++;
            return;
        }
        switch (result.ending()) {
            case EXITED -> blame(failure(rank, result), endedAt);
            case TIMED_OUT -> {
                Duration limit = requireNonNullElse(spec.timeLimit(), Duration.ZERO);
                String message = "rank " + rank + " reached the time limit of " + Durations.format(limit);
                blame(
                        new Outcome(Outcome.Reason.TIME_LIMIT, message, TIME_LIMIT_CODE, rank),
                        record.startedAt() + Micros.of(limit));
            }
            case STOPPED -> interrupt("the agent of rank " + rank + " stopped its task");
        }
    }

    /** A worker whose task has ended takes nothing with it, so the rest of the gang runs on. */
    void workerLost(Worker worker, String cause, long at, boolean mayExplainFailure) {
        int rank = rankOf(worker);
        record = record.losing(rank, at);
        if (!over.get(rank)) {
            markOver(rank, at);
            if (mayExplainFailure ? isOpenToBlame() : record.outcome() == null) {
                String message = "worker " + worker.id() + " of rank " + rank + " was lost: " + cause;
                record = record.stopping(new Outcome(Outcome.Reason.WORKER_LOST, message, null, null));
            }
        }
    }

    /** Stops the tasks through no fault of theirs. */
    void interrupt(String cause) {
        if (record.outcome() == null) {
            record = record.stopping(new Outcome(Outcome.Reason.WORKER_LOST, cause, null, null));
        }
    }

    void preempt(String message) {
        if (record.outcome() == null) {
            record = record.stopping(new Outcome(Outcome.Reason.PREEMPTED, message, null, null));
        }
    }

    void cancel(Outcome cancelled) {
        if (!isCancelled()) {
            record = record.stopping(cancelled);
        }
    }

    AttemptRecord end() {
        Outcome outcome = record.outcome();
        boolean finishedAnyway = succeeded == spec.tasks() && !isCancelled();
        return record.ended(outcome == null || finishedAnyway ? Outcome.COMPLETED : outcome, lastEnd);
    }

    private void markOver(int rank, long at) {
        over.set(rank);
        lastEnd = Math.max(lastEnd, at);
    }

    private void blame(Outcome failure, long at) {
        if (isOpenToBlame() && at < firstFailure) {
            firstFailure = at;
            record = record.stopping(failure);
        }
    }

    private boolean isOpenToBlame() {
        Outcome outcome = record.outcome();
        return outcome == null || outcome.reason().usesRetry();
    }

    private boolean isCancelled() {
        Outcome outcome = record.outcome();
        return outcome != null && outcome.reason() == Outcome.Reason.CANCELLED;
    }

    private Outcome failure(int rank, TaskResult result) {
        int code = result.exitCode();
        String what = "exited with code " + code;
        if (result.detail() != null) {
            what = Text.shorten(result.detail(), 300);
        } else if (code == CANNOT_RUN_CODE || code == NOT_FOUND_CODE) {
            what += ", which means that a command in "
                    + Text.quote(spec.command().text())
                    + (code == NOT_FOUND_CODE ? ", or its interpreter, was not found" : " cannot be run");
        }
        return new Outcome(Outcome.Reason.TASK_FAILED, "rank " + rank + " " + what, code, rank);
    }
}
