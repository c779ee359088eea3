package io.muster.policies.model;

import io.muster.api.Micros;
import io.muster.api.pool.WorkerState;
import io.muster.policies.facts.AgentContact;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.history.SchedulingHistory;
import io.muster.protocol.TaskResult;
import org.jspecify.annotations.Nullable;

/** A worker that is not gone: its record, the job that it runs, and the number of tasks that wait for it. */
public final class Worker {
    private static final int UNRELIABILITY_BITS = 20;

    private final String id;
    private final long number;
    private final WorkerKind kind;
    private final long preferenceKey;
    private WorkerRecord record;
    private @Nullable Job running;
    private WorkerCache cache = WorkerCache.UNKNOWN;
    private long filesExpectedAt = Micros.NEVER;
    private int agentLevel;
    private int queuedTasks;
    private int failedLaunches;
    private long changedAt;
    private long unconfirmedSince = Micros.NEVER;
    private boolean unsaved;

    public Worker(WorkerRecord record, SchedulingHistory history, long now) {
        this.id = record.id();
        this.kind = record.kind();
        this.preferenceKey = ((long) Math.min(15, record.hardware().gpus()) << UNRELIABILITY_BITS)
                + unreliabilityOf(record, history);
        this.number = record.number();
        this.record = record;
        this.agentLevel = record.agentLevel();
        this.changedAt = Math.min(now, record.releasedAt());
    }

    public String id() {
        return id;
    }

    public long number() {
        return number;
    }

    public WorkerKind kind() {
        return kind;
    }

    /**
     * The sort key among joined machines, below 2 to the power of 24. Those with fewer GPUs are used first, so that GPUs
     * stay free for the jobs that need them, and then the more reliable. It is 0 for every worker that a provider leased.
     */
    public long preferenceKey() {
        return preferenceKey;
    }

    public int agentLevel() {
        return agentLevel;
    }

    public WorkerRecord record() {
        return record;
    }

    public WorkerState state() {
        return record.state();
    }

    public @Nullable Job running() {
        return running;
    }

    public WorkerCache cache() {
        return cache;
    }

    void setCache(WorkerCache reported) {
        cache = reported;
    }

    /** When the running gang was expected to have its files. It is never unless {@code locality} has placed the gang. */
    public long filesExpectedAt() {
        return filesExpectedAt;
    }

    public void setFilesExpectedAt(long time) {
        filesExpectedAt = time;
    }

    public int queuedTasks() {
        return queuedTasks;
    }

    public boolean isIdle() {
        return running == null && queuedTasks == 0;
    }

    /** When the worker last changed. For an idle worker, that is when it became idle. */
    public long changedAt() {
        return changedAt;
    }

    /** When the worker was last known to exist, if it may have vanished unobserved since. Otherwise it is never. */
    public long unconfirmedSince() {
        return unconfirmedSince;
    }

    public void setUnconfirmedSince(long time) {
        unconfirmedSince = time;
    }

    public void confirm() {
        unconfirmedSince = Micros.NEVER;
    }

    /** When the lease of a worker that is gone has ended, given when its provider last saw it, which is 0 for never. */
    public long endOfLease(long lastSeenAt, long now) {
        if (unconfirmedSince != Micros.NEVER) {
            return Math.max(unconfirmedSince, Math.min(lastSeenAt, now));
        }
        // The agent of a worker that is still in use has called lately.
        return lastSeenAt == 0 && state() != WorkerState.RELEASING
                ? now
                : Math.max(changedAt, Math.min(lastSeenAt, now));
    }

    /** An agent that calls has a machine, even if the provider has not said so yet. */
    public void setContact(AgentContact contact, long now) {
        update(record.isUnscheduled() ? record.with(contact).withUnscheduledUntil(now) : record.with(contact));
    }

    /** A worker can turn out to have gone before it was released. */
    public void setGone(long at) {
        update((at < record.releasedAt() ? record.released(record.cause(), at) : record).gone(at));
    }

    public void update(WorkerRecord changed) {
        // The level is fixed once the agent has called in.
        agentLevel = record.contact() == null ? changed.agentLevel() : agentLevel;
        record = changed;
    }

    /** Whether the record has a change that is not in the change log yet. */
    public boolean isUnsaved() {
        return unsaved;
    }

    public void setUnsaved(boolean value) {
        unsaved = value;
    }

    public void setChangedAt(long now) {
        changedAt = now;
    }

    public void setRunning(@Nullable Job job) {
        running = job;
    }

    public void addQueuedTasks(int tasks) {
        queuedTasks += tasks;
    }

    /**
     * Counts this result, and returns how many launches in a row have failed. A stopped task does not count, because it
     * may never have been tried.
     */
    public int countFailedLaunches(TaskResult latest) {
        if (latest.ending() != TaskResult.Ending.STOPPED) {
            failedLaunches = latest.failedToLaunch() ? failedLaunches + 1 : 0;
        }
        return failedLaunches;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    /** The default hash is slow to compute for the first time, and a simulation makes millions of workers. */
    @Override
    public int hashCode() {
        return Long.hashCode(number);
    }

    private static long unreliabilityOf(WorkerRecord worker, SchedulingHistory history) {
        String machine = worker.machine();
        return machine == null
                ? 0
                : Math.round(1000
                        * Math.min(
                                1000,
                                history.machine(worker.pool(), machine, worker.requestedAt())
                                        .risk()));
    }
}
