package io.muster.policies.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.job.EndsWith;
import io.muster.api.job.JobSpec;
import io.muster.api.job.ResourceUsage;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Replica;
import io.muster.policies.facts.TaskPlacement;
import io.muster.protocol.TaskResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A running attempt of a job. It collects the results of the gang's tasks, and decides the attempt's outcome.
 *
 * <p>A cancellation overrides a requeue, and a requeue overrides all else, even success. A lost worker overrides a
 * failed task, because tasks fail when a peer vanishes. Among failures the earliest counts, whatever order they are
 * reported in. Task results are not stored, because agents repeat them until the attempt has ended.
 *
 * <p>The ranks of a gang wait for each other, so one rank that hangs makes them all reach the time limit. The limit is
 * therefore blamed on a rank only if no other rank was still running.
 *
 * <p>Under {@code endsWith: rank0}, the exit of rank 0 decides the outcome and stops the others. Their agents hold a
 * failure back for the grace period, so it counts from the end of that period, and is otherwise only a warning.
 */
public final class Attempt {
    private static final int TIME_LIMIT_CODE = 124;
    private static final int CANNOT_RUN_CODE = 126;
    private static final int NOT_FOUND_CODE = 127;
    private static final int KILLED_CODE = 137;
    private static final Outcome RANK_0_COMPLETED =
            new Outcome(Outcome.Reason.COMPLETED, "rank 0 exited with code 0", 0, null);

    private final List<? extends @Nullable Worker> workers;
    private JobSpec spec;
    private @Nullable Duration replacedLimit;
    private final BitSet ended = new BitSet();
    private final BitSet runningAtLimit = new BitSet(0);
    private final OutputOmissions omissions = new OutputOmissions();
    private final Map<Integer, ResourceUsage> usage = new HashMap<>();
    private @Nullable String warning;
    private @Nullable Outcome firstPeerFailure;
    private long firstPeerFailureAt = Micros.NEVER;
    private long rank0EndedAt;
    private AttemptRecord record;
    private int succeeded;
    private long lastEnd;
    private long firstFailure = Micros.NEVER;

    /** {@code workers} is in rank order, and may have null for a worker that was lost. */
    Attempt(JobSpec spec, AttemptRecord record, List<? extends @Nullable Worker> workers) {
        this.workers = workers;
        this.spec = spec;
        this.record = record;
        this.lastEnd = record.startedAt();
        for (int rank = 0; rank < record.placements().size(); rank++) {
            if (record.placements().get(rank).wasLost()) {
                markEnded(rank, record.placements().get(rank).lostAt());
            }
        }
        Outcome known = record.outcome();
        Integer blamed = known == null ? null : known.failedRank();
        if (known != null && known.reason() == Outcome.Reason.TIME_LIMIT) {
            firstFailure = limitAt();
        } else if (known != null && known.reason() == Outcome.Reason.SILENCE_LIMIT) {
            firstFailure = record.startedAt();
        } else if (blamed != null && ended.get(blamed)) {
            // The blamed rank's agent is gone and cannot repeat its result. Without this, the failures that the rank
            // caused would take the blame.
            firstFailure = record.startedAt();
        }
    }

    public AttemptRecord record() {
        return record;
    }

    /** The rank's worker must not have been lost. */
    public Worker workerOf(int rank) {
        return requireNonNull(workers.get(rank));
    }

    /** An attempt that is already stopping keeps the time limit under which it ran. */
    void amend(JobSpec changed) {
        if (record.outcome() == null && !Objects.equals(spec.timeLimit(), changed.timeLimit())) {
            replacedLimit = spec.timeLimit();
            spec = changed;
        }
    }

    int rankOf(Worker worker) {
        return record.placements().stream().map(TaskPlacement::worker).toList().indexOf(worker.id());
    }

    public boolean hasResultOf(int rank) {
        return ended.get(rank);
    }

    public boolean allTasksEnded() {
        return ended.cardinality() == record.placements().size();
    }

    /** Keeps what a running task has used so far, in case its worker never sends a result. The record does not change. */
    public void taskUsed(int rank, ResourceUsage used) {
        if (!ended.get(rank)) {
            usage.put(rank, used);
        }
    }

    /** Takes what a replica has saved, just before its result. The end of the attempt stores it. */
    public void setReplica(Replica replica) {
        record = record.with(replica);
    }

    public void taskEnded(int rank, TaskResult result, long now) {
        if (ended.get(rank)) {
            return;
        }
        long endedAt = EndTime.of(result, record.startedAt(), now);
        if (result.usage() != null) {
            taskUsed(rank, result.usage());
        }
        markEnded(rank, endedAt);
        if (result.ending() != TaskResult.Ending.EXITED) {
            runningAtLimit.set(rank);
        }
        if (result.omissions() != null) {
            omissions.add(rank, result.omissions());
        }
        if (result.detail() != null && (result.succeeded() || result.ending() != TaskResult.Ending.EXITED)) {
            warning = Text.shorten(result.detail(), 300);
        }
        if (result.succeeded()) {
            succeeded++;
            if (rank == 0 && endsWithRank0() && !ignoresResults()) {
                record = record.withOutcome(RANK_0_COMPLETED);
            }
            return;
        }
        switch (result.ending()) {
            case EXITED -> taskFailed(rank, failure(rank, result), endedAt);
            case TIMED_OUT -> {
                revertLimitIfMissed(endedAt);
                blame(timeLimit("the gang", null), limitAt());
            }
            case STOPPED -> interrupt("the agent of rank " + rank + " stopped its task");
        }
    }

    /**
     * The worker was killed for exceeding its memory or storage limit. The provider notices that after the other ranks
     * have seen this one vanish, so it overrides their failures.
     */
    public void workerExhausted(Worker worker, String cause, long now) {
        int rank = rankOf(worker);
        if (!ended.get(rank)) {
            markEnded(rank, now);
            blame(
                    failure(rank, new TaskResult(TaskResult.Ending.EXITED, KILLED_CODE, now, cause)),
                    hasTimedOut() ? now : record.startedAt());
        }
    }

    /** Stops the gang, unless the lost worker's task had already ended. */
    public void workerLost(Worker worker, String cause, long at, boolean mayExplainFailure) {
        int rank = rankOf(worker);
        // The attempt may have been started on a worker that had already vanished.
        record = record.withLostWorker(rank, Math.max(at, record.startedAt()));
        if (!ended.get(rank)) {
            markEnded(rank, at);
            if (mayExplainFailure ? mayReplaceOutcome() : record.outcome() == null) {
                blameLoss(worker, rank, cause);
            }
        }
    }

    /** Stops the gang as if the worker were lost, but goes on waiting for the worker's task. */
    public void workerTerminating(Worker worker, String cause) {
        int rank = rankOf(worker);
        if (!ended.get(rank) && mayReplaceOutcome()) {
            blameLoss(worker, rank, cause);
        }
    }

    /** Stops the tasks for a cause that is not their fault, so the job uses no retry. */
    public void interrupt(String cause) {
        if (record.outcome() == null) {
            record = record.withOutcome(new Outcome(Outcome.Reason.WORKER_LOST, cause, null, null));
        }
    }

    public void reachedSilenceLimit() {
        if (record.outcome() == null) {
            String message = "no rank printed anything for " + Durations.format(requireNonNull(spec.silenceLimit()));
            firstFailure = record.startedAt();
            record = record.withOutcome(new Outcome(Outcome.Reason.SILENCE_LIMIT, message, TIME_LIMIT_CODE, null));
        }
    }

    public void preempt(Outcome preempted) {
        if (record.outcome() == null) {
            record = record.withOutcome(preempted);
        }
    }

    /** Stops the tasks so that the job runs again, however they then end. */
    public void requeue(String user) {
        if (!ignoresResults()) {
            Outcome earlier = record.outcome();
            String message =
                    "requeued by " + user + (earlier == null ? "" : " while it was stopping: " + earlier.message());
            record = record.withOutcome(new Outcome(Outcome.Reason.REQUEUED, message, null, null));
        }
    }

    public void cancel(Outcome cancelled) {
        if (!hasOutcome(Outcome.Reason.CANCELLED)) {
            record = record.withOutcome(cancelled);
        }
    }

    AttemptRecord end() {
        Outcome outcome = record.outcome();
        boolean finishedAnyway = succeeded == record.placements().size() && !ignoresResults() && !endsWithRank0();
        if (outcome == null || finishedAnyway) {
            outcome = Outcome.COMPLETED;
        } else if (hasTimedOut() && !runningAtLimit.isEmpty()) {
            outcome = timeLimit(
                    Ranks.describe(runningAtLimit),
                    runningAtLimit.cardinality() == 1 ? Integer.valueOf(runningAtLimit.nextSetBit(0)) : null);
        }
        List<String> warnings = new ArrayList<>();
        boolean rank0Decided = outcome.reason() == Outcome.Reason.COMPLETED || Objects.equals(outcome.failedRank(), 0);
        if (firstPeerFailure != null && rank0Decided && firstPeerFailureAt < rank0EndedAt) {
            warnings.add(firstPeerFailure.message() + " before rank 0 ended");
        }
        if (warning != null) {
            warnings.add(warning);
        }
        warnings.addAll(omissions.warnings());
        return (usage.isEmpty() ? record : record.withUsage(usage::get)).ended(outcome.withWarnings(warnings), lastEnd);
    }

    private void taskFailed(int rank, Outcome failure, long at) {
        if (rank == 0 || !endsWithRank0()) {
            blame(failure, at);
            return;
        }
        if (at < firstPeerFailureAt) {
            firstPeerFailure = failure;
            firstPeerFailureAt = at;
        }
        blame(failure, at + Micros.of(spec.gracePeriod()));
    }

    private boolean endsWithRank0() {
        return spec.endsWith() == EndsWith.RANK0;
    }

    private void markEnded(int rank, long at) {
        ended.set(rank);
        rank0EndedAt = rank == 0 ? at : rank0EndedAt;
        lastEnd = Math.max(lastEnd, at);
        if (spec.timeLimit() != null && at >= limitAt()) {
            runningAtLimit.set(rank);
        }
    }

    /** An agent that was out of touch has enforced the limit from before a change, so that is the limit to report. */
    private void revertLimitIfMissed(long timedOutAt) {
        if (replacedLimit != null && (spec.timeLimit() == null || timedOutAt < limitAt())) {
            spec = spec.toBuilder().timeLimit(replacedLimit).buildUnchecked();
            replacedLimit = null;
            warning = "the new time limit did not reach every worker in time";
        }
    }

    private Duration limit() {
        return requireNonNullElse(spec.timeLimit(), Duration.ZERO);
    }

    private long limitAt() {
        return record.startedAt() + Micros.of(limit());
    }

    private Outcome timeLimit(String who, @Nullable Integer rank) {
        String message = who + " reached the time limit of " + Durations.format(limit());
        return new Outcome(Outcome.Reason.TIME_LIMIT, message, TIME_LIMIT_CODE, rank);
    }

    private boolean hasTimedOut() {
        return hasOutcome(Outcome.Reason.TIME_LIMIT);
    }

    private void blame(Outcome failure, long at) {
        if (mayReplaceOutcome() && at < firstFailure) {
            firstFailure = at;
            record = record.withOutcome(failure);
        }
    }

    private void blameLoss(Worker worker, int rank, String cause) {
        String message = "worker " + worker.id() + " of rank " + rank + " was lost: " + cause;
        record = record.withOutcome(new Outcome(Outcome.Reason.WORKER_LOST, message, null, null));
    }

    private boolean mayReplaceOutcome() {
        Outcome outcome = record.outcome();
        return outcome == null || outcome.reason().usesRetry();
    }

    private boolean ignoresResults() {
        return hasOutcome(Outcome.Reason.CANCELLED)
                || hasOutcome(Outcome.Reason.REQUEUED)
                || hasOutcome(Outcome.Reason.SUPERSEDED);
    }

    private boolean hasOutcome(Outcome.Reason reason) {
        return record.hasReason(reason);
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
