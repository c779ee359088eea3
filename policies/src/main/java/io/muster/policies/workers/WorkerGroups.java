package io.muster.policies.workers;

import io.muster.api.Micros;
import io.muster.api.job.Resources;
import io.muster.policies.facts.GangRequest;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.Registry;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.status.GroupStatus;
import io.muster.policies.status.Load;
import io.muster.settings.PoolSettings;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pool's workers of all kinds, which share its maximum and its other {@linkplain WorkerLimit limits}. */
public final class WorkerGroups {
    private static final int MAX_REMEMBERED_REQUESTS = 1000;

    private final PoolSettings pool;
    private final Function<WorkerKind, WorkerGroup> factory;
    private final Map<WorkerKind, WorkerGroup> byKind = new LinkedHashMap<>();
    private final SchedulingContext context;
    private final List<WorkerLimit> limits;
    private final WorkerKind plainKind;
    private final Map<GangRequest, List<WorkerKind>> kindsByRequest = new HashMap<>();

    private @Nullable GangRequest lastKey;
    private List<WorkerKind> lastKinds = List.of();
    private List<WorkerLimit> maintenanceLimits = List.of();
    private @Nullable WorkerGroup lastUsed;
    private @Nullable WorkerGroup leasingAlone;
    private long leasingAloneUntil;

    public WorkerGroups(
            PoolSettings pool,
            SchedulingContext context,
            Registry registry,
            ChangeLog changes,
            Consumer<Worker> onReady) {
        this.pool = pool;
        this.context = context;
        this.limits = WorkerLimit.within(pool);
        this.plainKind =
                WorkerKind.PLAIN.withShape(pool.shapesFor(Resources.NONE).get(0));
        this.factory = kind -> new WorkerGroup(pool, kind, limitsOn(kind), context, registry, changes, onReady);
    }

    /** The kind of worker for a job that asks for nothing. The pool's minimum is of this kind. */
    public WorkerKind plainKind() {
        return plainKind;
    }

    /** The kinds of worker that can serve the job, cheapest first. */
    @SuppressWarnings("ReferenceEquality") // Jobs share equal requests, and hashing one is slow.
    public List<WorkerKind> kindsFor(Job job) {
        GangRequest key = job.keyIn(pool);
        if (key != lastKey) {
            if (kindsByRequest.size() > MAX_REMEMBERED_REQUESTS) {
                kindsByRequest.clear();
            }
            lastKinds = kindsByRequest.computeIfAbsent(key, request -> request.workerKindsIn(pool));
            lastKey = key;
        }
        return lastKinds;
    }

    public boolean hasChoiceOfShapes() {
        return pool.shapes().listed().size() > 1;
    }

    /** Counts a job that starts waiting for its kind of worker (1) or stops waiting (-1). */
    public void addWaiting(Job job, int change) {
        of(job.kind()).addWaiting(change, job.request().minTasks());
    }

    public void moveWaiting(Job job, WorkerKind kind) {
        addWaiting(job, -1);
        job.setKind(kind);
        addWaiting(job, 1);
    }

    public boolean hasFailedLately(WorkerKind kind) {
        WorkerGroup group = find(kind);
        return group != null && group.hasFailedLately();
    }

    /** Whether the pool has limits besides its own maximum. */
    public boolean hasLimits() {
        return !limits.isEmpty();
    }

    public List<WorkerLimit> limits() {
        return limits;
    }

    /** The lower limits that hold while maintenance windows last. */
    public List<WorkerLimit> maintenanceLimits() {
        return maintenanceLimits;
    }

    public void setMaintenanceLimits(List<WorkerLimit> lowered) {
        maintenanceLimits = lowered;
    }

    /** The group's own limits, and those of maintenance that bind it now. */
    public List<WorkerLimit> presentLimitsOn(WorkerGroup group) {
        return maintenanceLimits.isEmpty()
                ? group.limits()
                : Stream.concat(
                                group.limits().stream(),
                                maintenanceLimits.stream().filter(limit -> limit.sizeOf(group.kind()) > 0))
                        .toList();
    }

    public List<WorkerLimit> limitsOn(WorkerKind kind) {
        return limits.stream().filter(limit -> limit.sizeOf(kind) > 0).toList();
    }

    /** How much of the limit it takes to have this many workers of each group. */
    public long partOf(WorkerLimit limit, ToLongFunction<WorkerGroup> workers) {
        long part = 0;
        for (WorkerGroup group : byKind.values()) {
            long size = limit.sizeOf(group.kind());
            part += size == 0 ? 0 : size * workers.applyAsLong(group);
        }
        return part;
    }

    /** How much of the limit the workers that have a task, or are draining, take. */
    public long busy(WorkerLimit limit) {
        return partOf(
                limit,
                group -> group.ready().size()
                        - group.ready().idle()
                        + group.ready().draining());
    }

    /** Lets only this group lease, until that time or until its workers have come. */
    public void pauseLeasesFor(WorkerGroup group, long until) {
        leasingAlone = group;
        leasingAloneUntil = until;
    }

    /** When all groups may lease again, or {@link Micros#NEVER} if they may now. */
    public long leasesPausedUntil() {
        if (leasingAlone != null && (leasingAlone.pending().size() == 0 || leasingAloneUntil <= context.now())) {
            leasingAlone = null;
        }
        return leasingAlone == null ? Micros.NEVER : leasingAloneUntil;
    }

    public boolean areLeasesPaused(WorkerGroup group) {
        return leasesPausedUntil() != Micros.NEVER && !group.equals(leasingAlone);
    }

    /** Captures a group's state. {@code room} is how many more workers it could lease. */
    public GroupStatus statusOf(WorkerGroup group, int room, GroupStatus.Explainer reasons) {
        int least = capacity()
                - sum(each ->
                        each.ready().size() - each.ready().idle() + each.ready().draining());
        String fullLimit = null;
        for (WorkerLimit limit : group.limits()) {
            int free = limit.workersIn(limit.amount() - busy(limit), group.kind());
            if (free < least) {
                least = free;
                fullLimit = limit.description();
            }
        }
        return group.status(room, areLeasesPaused(group), fullLimit, reasons);
    }

    public Collection<WorkerGroup> all() {
        return byKind.values();
    }

    public WorkerGroup of(WorkerKind kind) {
        // Most pools have one kind, and hashing it for every task slows the simulator measurably.
        if (lastUsed == null || !lastUsed.kind().equals(kind)) {
            lastUsed = byKind.computeIfAbsent(kind, factory);
        }
        return lastUsed;
    }

    public @Nullable WorkerGroup find(WorkerKind kind) {
        return byKind.get(kind);
    }

    /**
     * Drops the groups that nothing uses, because jobs can name any number of images. The group that has nothing but a shape stays, so that its back-off keeps growing between jobs.
     */
    public void dropUnused() {
        if (byKind.values().removeIf(group -> group.isUnused() && !group.hasFailedLately() && !isPlain(group.kind()))) {
            lastUsed = null;
        }
    }

    private boolean isPlain(WorkerKind kind) {
        return kind.equals(plainKind)
                || pool.shapes()
                        .find(kind.shape())
                        .map(WorkerKind.PLAIN::withShape)
                        .filter(kind::equals)
                        .isPresent();
    }

    /** Whether the pool leases only plain workers, has its minimum of them, and has no trouble with any. */
    public boolean areSettled() {
        WorkerGroup only = byKind.size() == 1 && !pool.isExternal() && !hasChoiceOfShapes() ? lastUsed : null;
        return only != null
                && only.kind().equals(plainKind)
                && only.size() >= pool.minWorkers()
                && only.ready().draining() == 0
                && !only.hasFailedLately()
                && !only.pending().isDelayed();
    }

    /** The ready and the leasing workers. */
    public int size() {
        return sum(WorkerGroup::size);
    }

    public int draining() {
        return sum(group -> group.ready().draining());
    }

    /** How many more may be leased. */
    private int headroom() {
        return headroomAfter(0);
    }

    /** How many more may be leased once the pool has grown by this many workers, or shrunk if it is negative. */
    public int headroomAfter(int growth) {
        return pool.isExternal() ? 0 : Math.max(0, pool.maxWorkers() - size() - growth - draining());
    }

    /** The most workers that the pool could have now, including those that are draining. */
    public int capacity() {
        return pool.isExternal() ? size() + draining() : pool.maxWorkers();
    }

    /** The most workers that one group could have now. A group that is backing off cannot grow. */
    public int capacity(@Nullable WorkerGroup group) {
        return group != null && group.isBackingOff() ? group.size() : capacity();
    }

    public Load load() {
        int ready = 0;
        int leasing = 0;
        int idle = 0;
        long tasks = 0;
        boolean anyBacksOff = false;
        boolean anyMayLease = false;
        for (WorkerGroup group : byKind.values()) {
            ready += group.ready().size();
            leasing += group.pending().size();
            idle += group.ready().idle();
            tasks += group.ready().tasks();
            anyBacksOff |= group.isBackingOff();
            anyMayLease |= !group.isBackingOff() && !group.isUnused();
        }
        return new Load(ready, leasing, idle, tasks, headroom(), anyBacksOff && !anyMayLease);
    }

    private int sum(ToIntFunction<WorkerGroup> count) {
        int sum = 0;
        for (WorkerGroup group : byKind.values()) {
            sum += count.applyAsInt(group);
        }
        return sum;
    }
}
