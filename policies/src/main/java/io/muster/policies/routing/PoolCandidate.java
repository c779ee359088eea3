package io.muster.policies.routing;

import static java.util.Objects.requireNonNull;

import io.muster.policies.facts.WorkerKind;
import io.muster.policies.history.PoolThroughput;
import io.muster.policies.model.Job;
import io.muster.policies.pool.Gap;
import io.muster.policies.pool.Pool;
import io.muster.policies.workers.WorkerGroup;
import io.muster.policies.workers.WorkerGroups;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One pool of a route during one decision. It tracks how much of the pool earlier jobs have taken or reserved. */
final class PoolCandidate {
    private final Pool pool;
    private final PoolThroughput throughput;
    private final @Nullable Job blockedJob;
    private long taken;
    private boolean blockedJobSent;

    /** The job for which the pool is reserved. */
    private @Nullable Job waiter;

    private @Nullable Gap gap;
    private boolean gapSought;

    /** {@code blockedJob} waits in one of the route's pools, and is about to be routed again. */
    PoolCandidate(Pool pool, PoolThroughput throughput, @Nullable Job blockedJob) {
        this.pool = pool;
        this.throughput = throughput;
        this.blockedJob = blockedJob;
        this.taken = pool.tasks(blockedJob);
    }

    /** The most workers that a pool could give this job at present. */
    static int capacity(Pool pool, Job job) {
        if (!pool.isInService()
                || pool.settings().whyUnsupported(job.spec()).isPresent()
                || pool.shortageFor(job).isPresent()) {
            return 0;
        }
        int most = 0;
        for (WorkerKind kind : pool.workers().kindsFor(job)) {
            WorkerGroup group = pool.workers().of(kind);
            int open = Math.min(pool.workers().capacity(group), pool.workersOpenTo(job, kind));
            most = Math.max(most, job.width() <= group.maxSize() ? open : 0);
        }
        return most - pool.machines().idleButUnsuitableFor(job);
    }

    /** Whether the running tasks leave room for the whole gang in one of its shapes. */
    private static boolean hasAShapeWithRoom(Pool pool, Job job) {
        return roomInEachShape(pool, job, group -> group.ready().running()).anyMatch(room -> room >= job.width());
    }

    /** Whether the job fits beside the pool's running tasks, whatever else waits there. */
    static boolean fitsBesideRunningTasks(Pool pool, Job job) {
        return job.width() + pool.running().tasks() <= capacity(pool, job) && hasAShapeWithRoom(pool, job);
    }

    /** How many workers the limits within the pool leave to each of the job's shapes, if each group has this many taken. */
    private static LongStream roomInEachShape(Pool pool, Job job, ToLongFunction<WorkerGroup> taken) {
        WorkerGroups workers = pool.workers();
        return workers.kindsFor(job).stream()
                .mapToLong(kind -> workers.of(kind).limits().stream()
                        .mapToLong(limit ->
                                Math.floorDiv(limit.amount() - workers.partOf(limit, taken), limit.sizeOf(kind)))
                        .reduce(Integer.MAX_VALUE, Math::min));
    }

    Pool pool() {
        return pool;
    }

    String name() {
        return pool.settings().name();
    }

    @Nullable
    Job blockedJob() {
        return blockedJob;
    }

    PoolThroughput throughput() {
        return throughput;
    }

    int capacity(Job job) {
        return capacity(pool, job);
    }

    boolean couldRun(Job job) {
        return job.width() <= capacity(job);
    }

    /** Whether the pool has room for the job now, even if it must lease the workers first. */
    boolean canStart(Job job) {
        return gap != null
                ? wouldBackfill(job)
                : waiter == null && taken + job.width() <= capacity(job) && fitsWithinLimits(job);
    }

    /** The cheapest of the job's shapes that has room now, or else the cheapest of all. */
    WorkerKind kindFor(Job job) {
        List<WorkerKind> kinds = pool.workers().kindsFor(job);
        long[] rooms = kinds.size() == 1
                ? new long[0]
                : roomInEachShape(pool, job, this::wantedIn).toArray();
        for (int i = 0; i < rooms.length; i++) {
            if (rooms[i] >= job.width() && !pool.workers().hasFailedLately(kinds.get(i))) {
                return kinds.get(i);
            }
        }
        return kinds.get(0);
    }

    /** How many of the job's workers would be leased for it, rather than be there already or come free. */
    long workersToLease(Job job, WorkerKind kind) {
        WorkerGroup group = pool.workers().of(kind);
        long present =
                (long) group.size() + pool.running().tasks() - group.ready().running();
        return Math.max(0, Math.min(taken + job.width(), capacity(job)) - Math.max(taken, present));
    }

    /** Whether a job waits for this pool while some of it is free, and the pool's policy can fill that gap. */
    boolean mayHaveGap() {
        int capacity = pool.workers().capacity();
        return !gapSought
                && (waiter == null ? taken > capacity : taken != capacity)
                && pool.running().tasks() < capacity
                && pool.backfills();
    }

    /** From now on the pool takes only the jobs that it would backfill. It first starts those of its jobs that it can. */
    void openGap() {
        gapSought = true;
        gap = pool.openGap(waiter);
    }

    void closeGap() {
        if (gap != null && waiter == null) {
            waiter = gap.holder();
        }
        gap = null;
        gapSought = true;
    }

    /** The job that the gap lies before, if one is open. */
    @Nullable
    Job gapHolder() {
        return gap == null ? null : gap.holder();
    }

    /** Whether a job with this request could be backfilled, if it were short enough. */
    boolean couldBackfill(Job job) {
        return gap != null && gap.couldAdmit(job) && fitsBesideRunningTasks(pool, job);
    }

    boolean wouldBackfill(Job job) {
        return gap != null && gap.admits(job) && fitsBesideRunningTasks(pool, job);
    }

    long backfilledStartOf(Job job) {
        return requireNonNull(gap).startOf(job);
    }

    /** The shapes are summed for the waiting tasks, because those that wait for a full shape will move to the next. */
    private boolean fitsWithinLimits(Job job) {
        return !pool.workers().hasLimits()
                || (hasAShapeWithRoom(pool, job)
                        && job.width()
                                <= roomInEachShape(pool, job, this::wantedIn).sum());
    }

    private long wantedIn(WorkerGroup group) {
        return group.ready().running()
                + pool.waitingTasksOf(group, group.maxSize(), blockedJobSent ? null : blockedJob);
    }

    /** The tasks that wait in the pool beyond what it can hold. */
    long backlog(Job job) {
        return Math.max(0, taken - capacity(job));
    }

    boolean isExhausted() {
        return gap != null
                ? gap.isFull()
                : waiter != null
                        || !pool.isInService()
                        || taken >= pool.workers().capacity();
    }

    /** Whether the pool might still start a job with this request. */
    boolean isOpenTo(Job job) {
        return gap != null ? couldBackfill(job) : !isExhausted() && couldRun(job);
    }

    void take(Job job) {
        if (gap != null) {
            gap.take(job);
        }
        taken += job.width();
        blockedJobSent |= job.equals(blockedJob);
    }

    /**
     * Keeps later jobs from taking what comes free in this pool. If some machines or shapes are of no use to the job, they must stay open to others, so the job relies on its turn in the pool's own queue instead.
     */
    void reserveFor(Job job) {
        if (waiter == null && !pool.machines().anyUnsuitableFor(job) && fitsWithinLimits(job)) {
            waiter = job;
        }
    }
}
