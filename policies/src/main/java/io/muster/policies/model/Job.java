package io.muster.policies.model;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.job.Resources;
import io.muster.policies.facts.AgentContact;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.GangRequest;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Routing;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.facts.WorkerRecord;
import io.muster.settings.PoolSettings;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job that has not ended. It holds the job's record, and the scheduling state that is not stored and that a new
 * leader works out again.
 */
public final class Job {
    /** The workers that were first leased for a job's next attempt. */
    public record Lease(WorkerKind kind, int width) {}

    private final long arrival;
    private GangRequest request;
    private JobRecord record;
    private @Nullable Attempt attempt;
    private long effectiveSubmitTime;
    private long waitingSince;
    private boolean promoted;
    private @Nullable Routing routing;
    private WorkerKind kind = WorkerKind.PLAIN;
    private @Nullable Lease lease;
    private @Nullable LocalityWait localityWait;
    private @Nullable String growsIn;
    private @Nullable String keyedPool;
    private GangRequest key;
    private int maxWidth;
    private ImageFailures imageFailures = ImageFailures.NONE;

    public Job(JobRecord record) {
        this.arrival = record.submission().arrival();
        this.request = GangRequest.of(record.submission());
        this.record = record;
        this.key = request;
        this.maxWidth = request.maxTasks();
        if (record.state() == JobState.RUNNING && record.lastAttempt().routedBecause() != null) {
            routing = new Routing(record.pool(), record.lastAttempt().routedBecause());
        }
    }

    public String id() {
        return record.id();
    }

    public Submission submission() {
        return record.submission();
    }

    public JobSpec spec() {
        return record.spec();
    }

    public int priority() {
        return spec().priority();
    }

    public long dueAt() {
        return submission().dueAt();
    }

    /**
     * The sort key, earliest first. It is the submit time, later by the time already run or held, and earlier by one
     * ageing period for each point of priority.
     */
    public long effectiveSubmitTime() {
        return effectiveSubmitTime;
    }

    /** When the job passed the gates. */
    public long waitingSince() {
        return waitingSince;
    }

    /** Whether the job goes ahead of its turn, because it would otherwise miss its deadline. */
    public boolean isPromoted() {
        return promoted;
    }

    public void setPromoted(boolean value) {
        promoted = value;
    }

    /** Recomputes {@link #effectiveSubmitTime}. The job must not be in a sorted set at the time. */
    public void updateOrderKey(long ageing) {
        effectiveSubmitTime = submittedAt() + record.runTime() + record.heldBetweenAttempts() - priority() * ageing;
    }

    public void setWaitingSince(long time) {
        waitingSince = time;
    }

    /** Whether the running attempt has been told to stop. */
    public boolean isStopping() {
        return attempt != null && attempt.record().outcome() != null;
    }

    /** Whether the running attempt, or else the next one, is the last that the job is allowed. */
    public boolean isOnLastAttempt() {
        int number = attempt == null
                ? record.attempts().size() + 1
                : attempt.record().number();
        return number >= submission().lastAllowedAttempt();
    }

    /** How long the running attempt has run. It is 0 for a job that waits or is only planned to start. */
    public long elapsed(long now) {
        return attempt == null ? 0 : now - attempt.record().startedAt();
    }

    /** The pool that a route chose for the job, or else the pool or route that the job names. */
    public String pool() {
        return routing == null ? record.submission().pool() : routing.pool();
    }

    @Nullable
    Routing routing() {
        return routing;
    }

    public void setRouting(@Nullable Routing to) {
        routing = to;
    }

    /** The kind of worker that the job runs on, or waits for at present. */
    public WorkerKind kind() {
        return kind;
    }

    public void setKind(WorkerKind workers) {
        kind = workers;
    }

    public @Nullable Lease lease() {
        return lease;
    }

    public void setLease(@Nullable Lease workers) {
        lease = workers;
    }

    public @Nullable LocalityWait localityWait() {
        return localityWait;
    }

    public void setLocalityWait(LocalityWait span) {
        localityWait = span;
    }

    /** Counts a worker that the job's image kept from starting, and returns how many tries in a row have failed so. */
    public int countImageFailure(long requestedAt, long now) {
        imageFailures = imageFailures.after(requestedAt, now);
        return imageFailures.tries();
    }

    /** The pool that keeps further workers for the job, which it has stopped in order to grow. */
    public @Nullable String growsIn() {
        return growsIn;
    }

    public void setGrowsIn(String pool) {
        growsIn = pool;
    }

    /** The job's {@linkplain GangRequest#keyIn scheduling key} in this pool. */
    public GangRequest keyIn(PoolSettings pool) {
        if (!pool.name().equals(keyedPool)) {
            keyedPool = pool.name();
            key = request.keyIn(pool);
        }
        return key;
    }

    /** What each task holds: all that its shape has, or else what it asked for. */
    public Resources heldResources() {
        return kind.shape() == null ? request.resources() : kind.resources();
    }

    public String queue() {
        return record.submission().queue();
    }

    /** Whether the job has not been started since it was submitted, or since a user last retried it. */
    public boolean isNew() {
        return attempt == null && record.isNew();
    }

    public long arrival() {
        return arrival;
    }

    public GangRequest request() {
        return request;
    }

    /** The number of workers that the gang runs on. While the job waits, it is the fewest with which it can start. */
    public int width() {
        return attempt == null
                ? request.minTasks()
                : attempt.record().placements().size();
    }

    /** The most workers that the gang may have. Its queue's quota can make that fewer than it asked for. */
    public int maxWidth() {
        return maxWidth;
    }

    public void setMaxWidth(int workers) {
        maxWidth = workers;
    }

    /** The time from which the job counts as waiting: that of its submission, unless a user kept it back or retried it. */
    public long submittedAt() {
        return record.submission().waitsFrom();
    }

    public JobRecord record() {
        return attempt == null ? record : record.with(attempt.record());
    }

    /** The running attempt. */
    public @Nullable Attempt attempt() {
        return attempt;
    }

    public void start(List<Worker> workers, long now) {
        List<TaskPlacement> placements = new ArrayList<>(workers.size());
        for (Worker worker : workers) {
            placements.add(new TaskPlacement(
                    worker.id(), contactOf(worker).address(), worker.record().pricePerHour(), Micros.NEVER));
        }
        WorkerRecord first = workers.get(0).record();
        adopt(
                new AttemptRecord(
                        record.attempts().size() + 1,
                        first.pool(),
                        placements,
                        contactOf(workers.get(0)).freePort(),
                        now,
                        Micros.NEVER,
                        null,
                        routing == null ? null : routing.reason(),
                        kind.shape(),
                        heldResources()),
                workers);
        lease = null;
        localityWait = null;
        growsIn = null;
        imageFailures = ImageFailures.NONE;
    }

    /** Takes a user's change. A waiting job must be out of every gate and queue at the time. */
    public void amend(Submission changed) {
        record = new JobRecord(changed, record.attempts(), Micros.NEVER, null);
        request = GangRequest.of(changed);
        key = request;
        keyedPool = null;
        if (attempt != null) {
            attempt.amend(changed.spec());
        }
    }

    public void adopt(AttemptRecord running, List<? extends @Nullable Worker> workers) {
        attempt = new Attempt(record.spec(), running, workers);
    }

    /** Ends the attempt, whose tasks must all have ended. The job ends too, unless it may run again. */
    public void endAttempt() {
        AttemptRecord ended = requireNonNull(attempt).end();
        attempt = null;
        record = record.with(ended);
        routing = null;
        Outcome outcome = requireNonNull(ended.outcome());
        if (!mayRunAgainAfter(outcome.reason())) {
            record = record.ended(outcome, ended.endedAt());
        }
    }

    public void end(Outcome outcome, long now) {
        record = record.ended(outcome, now);
    }

    private boolean mayRunAgainAfter(Outcome.Reason reason) {
        boolean wanted = switch (reason) {
            case COMPLETED, CANCELLED, DEPENDENCY_FAILED -> false;
            case WORKER_LOST, PREEMPTED, REQUEUED -> true;
            case TASK_FAILED, TIME_LIMIT, SILENCE_LIMIT ->
                failures() <= record.spec().retries();
        };
        return wanted && record.attempts().size() < submission().lastAllowedAttempt();
    }

    private long failures() {
        return record.attemptsOfRun().stream()
                .filter(ended -> requireNonNull(ended.outcome()).reason().usesRetry())
                .count();
    }

    private static AgentContact contactOf(Worker worker) {
        return requireNonNull(worker.record().contact());
    }
}
