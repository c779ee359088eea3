package io.muster.policies.model;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Replication;
import io.muster.api.job.Resources;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.GangRequest;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Routing;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.Turns;
import io.muster.policies.facts.WorkerKind;
import io.muster.settings.PoolSettings;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job that has not ended. It holds the job's record, and the scheduling state that is not stored and that a new
 * leader works out again.
 *
 * <p>It has at most one running attempt. Each copy of the job is a further instance, which shares the original's record.
 */
public final class Job {
    private final long arrival;
    private final Job original;
    private final int copyOrder;
    private TurnState turns;
    private List<Job> copies = List.of();
    private GangRequest request;
    private JobRecord record;
    private @Nullable Attempt attempt;
    private long effectiveSubmitTime;
    private long waitingSince;
    private boolean promoted;
    private @Nullable Routing routing;
    private WorkerKind kind = WorkerKind.PLAIN;
    private @Nullable NextStart nextStart;
    private @Nullable String keyedPool;
    private GangRequest key;
    private int maxWidth;

    public Job(JobRecord record) {
        this(record, null, 0);
    }

    private Job(JobRecord record, @Nullable Job original, int copyOrder) {
        this.original = original == null ? this : original;
        this.copyOrder = copyOrder;
        this.arrival = record.submission().arrival();
        this.request = GangRequest.of(record.submission());
        this.record = record;
        this.turns = TurnState.of(record);
        this.nextStart = record.attempts().isEmpty() ? null : new NextStart(Turns.movesTo(record));
        this.key = request;
        this.maxWidth = request.maxTasks();
    }

    /** The job that this is a copy of, or else this job. */
    public Job original() {
        return original;
    }

    public boolean isCopy() {
        return copyOrder > 0;
    }

    int copyOrder() {
        return copyOrder;
    }

    /** The copies that wait or run, oldest first. */
    public List<Job> copies() {
        return copies;
    }

    public Job addCopy() {
        Job copy = new Job(record, this, copies.isEmpty() ? 1 : copies.get(copies.size() - 1).copyOrder + 1);
        copies = Stream.concat(copies.stream(), Stream.of(copy)).toList();
        return copy;
    }

    /** Lets a speculative copy start where its original runs. */
    public void placeLike(Job running) {
        kind = running.kind;
        routing = running.routing;
        effectiveSubmitTime = running.effectiveSubmitTime;
    }

    public void removeCopy(Job copy) {
        copies = copies.stream().filter(other -> !other.equals(copy)).toList();
    }

    /** Those of this job and its copies that have a running attempt. */
    public List<Job> runners() {
        if (copies.isEmpty()) {
            return attempt == null ? List.of() : List.of(this);
        }
        return Stream.concat(Stream.of(this), copies.stream())
                .filter(job -> job.attempt != null)
                .toList();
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
        // A further replica keeps its job's turn. Behind a backlog, no result would be judged until all had run once.
        long timeRun = Replication.isAskedBy(spec()) ? 0 : record.runTime();
        effectiveSubmitTime = submittedAt() + timeRun + record.heldBetweenAttempts() - priority() * ageing;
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
                : Math.max(record.attempts().size(), attempt.record().number());
        return !isCopy() && number >= record.lastAllowedAttempt();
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

    /** It is made on first use, because most jobs of a long queue need none yet. */
    public NextStart nextStart() {
        if (nextStart == null) {
            nextStart = new NextStart(null);
        }
        return nextStart;
    }

    public TurnState turns() {
        return turns;
    }

    /** The job must not be in a pool's queue while {@link TurnState#hasTurn} changes. */
    public void setTurns(TurnState changed) {
        turns = changed;
    }

    void shareRequest(GangRequest equal) {
        request = equal;
        key = equal;
        keyedPool = null;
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
        return attempt == null && original.record.isNew();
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
        JobRecord latest = original.record;
        for (Job runner : original.runners()) {
            latest = latest.with(requireNonNull(runner.attempt).record());
        }
        return latest;
    }

    /** The running attempt. */
    public @Nullable Attempt attempt() {
        return attempt;
    }

    public void start(List<Worker> workers, long now) {
        AttemptRecord started = NewAttempt.of(this, workers, now);
        if (isCopy()) {
            original.record = record().with(started);
        }
        adopt(started, workers);
        nextStart = null;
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
        String routedBecause = running.routedBecause();
        routing = routedBecause == null ? null : new Routing(running.pool(), routedBecause);
    }

    /** Ends the attempt, whose tasks must all have ended, and returns it. A copy has no other. */
    public AttemptRecord endAttempt() {
        AttemptRecord ended = requireNonNull(attempt).end();
        attempt = null;
        routing = null;
        replaceEnded(ended);
        turns = turns.after(original.record, ended);
        if (isCopy()) {
            original.removeCopy(this);
        }
        return ended;
    }

    /** Replaces the ended attempt that has this number. The job's next change stores it. */
    public void replaceEnded(AttemptRecord ended) {
        original.record = original.record.with(ended);
    }

    public void end(Outcome outcome, long now) {
        record = record.ended(outcome, now);
    }
}
