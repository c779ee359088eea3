package io.muster.policies.workers;

import io.muster.api.Micros;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Registry;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.status.GroupStatus;
import io.muster.policies.status.Load;
import io.muster.settings.PoolSettings;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A pool's workers of one kind. Each group has its own back-off, so an image that cannot be pulled does not stop the
 * leases of other images.
 */
public final class WorkerGroup {
    private final PoolSettings pool;
    private final WorkerKind kind;
    private final List<WorkerLimit> limits;
    private final int maxSize;
    private final SchedulingContext context;
    private final ReadyWorkers ready;
    private final PendingWorkers pending;
    private final NavigableMap<Integer, Long> waitingTasksByWidth = new TreeMap<>();

    WorkerGroup(
            PoolSettings pool,
            WorkerKind kind,
            List<WorkerLimit> limits,
            SchedulingContext context,
            Registry registry,
            ChangeLog changes,
            Consumer<Worker> onReady) {
        this.pool = pool;
        this.kind = kind;
        this.limits = limits;
        this.maxSize = limits.stream()
                .mapToInt(limit -> limit.workersIn(limit.amount(), kind))
                .reduce(pool.maxWorkers(), Math::min);
        this.context = context;
        this.ready = new ReadyWorkers(context);
        this.pending = new PendingWorkers(pool, kind, context, registry, changes, onReady);
    }

    public WorkerKind kind() {
        return kind;
    }

    /** The limits that bind this group besides the pool's maximum. */
    public List<WorkerLimit> limits() {
        return limits;
    }

    /** The most workers that the group could have if the pool had no others. */
    public int maxSize() {
        return maxSize;
    }

    public boolean hasWaitingJobs() {
        return !waitingTasksByWidth.isEmpty();
    }

    /** The latest cause of a failed or delayed lease, while that still matters. */
    public @Nullable String leaseProblem() {
        return pending.lastProblem();
    }

    public boolean hasFailedLately() {
        return pending.backoff().hasFailedLately(context.now());
    }

    /** Whether idle workers are kept for a waiting gang whose other workers the provider has no room for. */
    public boolean holdsPartOfAGang() {
        return pending.isStalled()
                && ready.idle() > 0
                && hasWaitingJobs()
                && waitingTasksByWidth.lastKey() > ready.size();
    }

    public ReadyWorkers ready() {
        return ready;
    }

    public PendingWorkers pending() {
        return pending;
    }

    /** The ready and the leasing workers. */
    public int size() {
        return ready.size() + pending.size();
    }

    /** The time until the group may lease again, or 0 if it is not backing off. */
    public long backoffLeft() {
        return Math.max(0, pending.backoff().until() - context.now());
    }

    public boolean isBackingOff() {
        return pending.backoff().isActive(context.now());
    }

    /**
     * The group's load once this many workers have been leased, and this many idle ones released. {@code room} is how
     * many more the pool could lease, but a group that is backing off has no room.
     */
    public Load loadAfter(int leased, int released, int room) {
        boolean backingOff = isBackingOff();
        return new Load(
                ready.size() - released,
                pending.size() + leased,
                ready.idle() - released,
                ready.tasks(),
                backingOff ? 0 : room,
                backingOff);
    }

    GroupStatus status(int headroom, boolean leasesPaused, @Nullable String fullLimit, GroupStatus.Explainer reasons) {
        return new GroupStatus(
                pool,
                kind,
                loadAfter(0, 0, headroom),
                pending.lastProblem(),
                pending.backoff().until(),
                leasesPaused,
                fullLimit,
                reasons);
    }

    /** Counts a job that starts waiting for this group (1) or stops waiting (-1). */
    void addWaiting(int jobs, int width) {
        waitingTasksByWidth.merge(
                width, (long) jobs * width, (before, more) -> before + more == 0 ? null : before + more);
    }

    /** The tasks of the waiting jobs that are at most this wide. */
    public long waitingTasks(int widest) {
        return waitingTasksByWidth.headMap(widest, true).values().stream()
                .mapToLong(tasks -> tasks)
                .sum();
    }

    boolean isUnused() {
        return size() + ready.draining() == 0 && waitingTasksByWidth.isEmpty() && !isBackingOff();
    }

    public long wakeAt() {
        return Math.min(
                pending.nextTimeoutAt(), isBackingOff() ? pending.backoff().until() : Micros.NEVER);
    }
}
