package io.muster.policies.backfill;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.policies.attempts.AvailabilityProfile;
import io.muster.policies.facts.WorkerCause;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.history.ProvisioningLatency;
import io.muster.policies.model.ExpectedCopies;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.pool.Plan;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.pool.ScalingPlan;
import io.muster.policies.queue.FairShareQueue;
import io.muster.policies.status.Load;
import io.muster.policies.workers.ProvisioningRequest;
import io.muster.policies.workers.WorkerGroup;
import io.muster.settings.PoolSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans the leases and releases of a backfill pool. It leases for the jobs that could start if they had workers, and
 * keeps an idle worker for as long as that is cheaper than leasing another.
 */
final class BackfillAutoscaler {
    private final PoolContext pool;
    private final PoolSettings settings;
    private final SchedulingContext context;
    private final FairShareQueue queue;
    private final IdleWorkers idle;
    private final Locality locality;
    private final ReservedScaling reserved;
    private final AdaptiveIdleTimeout adaptiveTimeout;

    BackfillAutoscaler(PoolContext pool, FairShareQueue queue, IdleWorkers idle, Locality locality) {
        this.pool = pool;
        this.settings = pool.settings();
        this.context = pool.context();
        this.queue = queue;
        this.idle = idle;
        this.locality = locality;
        this.reserved = new ReservedScaling(pool, idle);
        this.adaptiveTimeout = new AdaptiveIdleTimeout(settings.maxWorkers());
    }

    /** {@code growth} has the further workers that running elastic gangs could use. */
    Plan plan(PassResult pass, List<Allocation> growth) {
        List<Allocation> awaiting = growth.isEmpty()
                ? pass.awaitingWorkers()
                : Stream.concat(pass.awaitingWorkers().stream(), growth.stream())
                        .toList();
        ScalingPlan plan = new ScalingPlan(pool.workers());
        reserved.plan(plan, pass.awaitingWorkers());
        long now = context.now();
        long leaseDelay = pool.latency().lease();
        // The blocked job's workers are leased early enough to be ready at its reserved start.
        long leaseAheadAt = pass.reservedStart() == Micros.NEVER ? Micros.NEVER : pass.reservedStart() - leaseDelay;
        long wakeAt = leaseAheadAt > now && leaseDelay > 0 ? Math.max(leaseAheadAt, earliestReplanAt()) : Micros.NEVER;

        Map<WorkerGroup, List<Allocation>> demand = demandOf(awaiting, leaseAheadAt <= now ? pass.blockedJob() : null);
        for (WorkerGroup group : demand.keySet()) {
            wakeAt = Math.min(wakeAt, planLease(plan, group, demand, pass.blockedJob() != null));
        }
        for (WorkerGroup group : pool.workers().all()) {
            wakeAt = Math.min(wakeAt, planReleases(plan, group, pass, awaiting, leaseAheadAt));
        }
        return plan.toPlan(wakeAt);
    }

    /** Whether the idle and leasing workers are enough for these jobs, which must all need the same kind. */
    boolean hasLeasedFor(List<Allocation> awaiting) {
        if (awaiting.isEmpty()) {
            return true;
        }
        WorkerGroup group = pool.workers().of(awaiting.get(0).kind());
        return widthOf(awaiting) <= group.ready().idle() + group.pending().size();
    }

    long idleTimeout() {
        Duration fixed = settings.idleTimeout();
        return fixed == null ? adaptiveTimeout.timeout(pool.leaseCost()) : Micros.of(fixed);
    }

    void workersReused(List<Worker> workers) {
        adaptiveTimeout.reused(workers, context.now(), pool.leaseCost());
    }

    /** With {@code idleTimeout: auto}, a worker is kept at least for the minimum time that is billed anyway. */
    long releaseTimeOf(Worker idleWorker) {
        WorkerRecord record = idleWorker.record();
        long paidUntil = settings.idleTimeout() == null
                ? record.billedFrom() + record.minimumBilled() - pool.latency().release()
                : 0;
        return Math.max(paidUntil, idleWorker.changedAt() + idleTimeout());
    }

    /** The jobs to lease for, by the group whose workers they need. */
    private Map<WorkerGroup, List<Allocation>> demandOf(List<Allocation> awaiting, @Nullable Job blocked) {
        Map<WorkerGroup, List<Allocation>> demand = new LinkedHashMap<>();
        Consumer<Allocation> add =
                allocation -> demand.computeIfAbsent(pool.workers().of(allocation.kind()), group -> new ArrayList<>())
                        .add(allocation);
        awaiting.forEach(add);
        if (blocked != null) {
            add.accept(Allocation.leastFor(blocked));
        }
        return demand;
    }

    /** Returns when to plan again. */
    private long planLease(
            ScalingPlan plan, WorkerGroup group, Map<WorkerGroup, List<Allocation>> demand, boolean isAnyJobBlocked) {
        List<Allocation> jobs = requireNonNull(demand.get(group));
        int shortfall = -surplus(plan, group, demand);
        ToIntFunction<WorkerGroup> spare = other -> releasable(plan, other, demand);
        Load load = plan.load(group, plan.roomFor(group, spare));
        if (shortfall <= 0 || load.headroom() == 0) {
            return Micros.NEVER;
        }
        long uncreated = context.arrayBacklog().isEmpty()
                ? 0
                : context.arrayBacklog().tasksBehind(jobs.stream().map(Allocation::job));
        int wanted = (isAnyJobBlocked || uncreated > 0) && backlogOutlastsLease(jobs, queue.tasks() + uncreated, load)
                ? shortfall
                : shortfallAfterWaiting(jobs, load);
        int count = Math.min(load.headroom(), wanted);
        if (count > 0) {
            String others = jobs.size() == 1 ? "" : " and " + Text.count(jobs.size() - 1, "other");
            String message =
                    "job " + jobs.get(0).job().id() + others + " could use " + Text.count(count, "more worker");
            plan.makeRoom(group, count, spare, other -> idle.takeNextToRelease(other.kind()));
            plan.lease(
                    group,
                    count,
                    new WorkerCause(WorkerCause.Reason.JOBS_WAITING, message),
                    ProvisioningRequest.Listener.NONE);
            adaptiveTimeout.leased(count, context.now(), pool.leaseCost());
        }
        // The busy workers that the jobs count on may not come free after all.
        return count < Math.min(shortfall, load.headroom()) ? earliestReplanAt() : Micros.NEVER;
    }

    /** Returns when to plan again. */
    private long planReleases(
            ScalingPlan plan, WorkerGroup group, PassResult pass, List<Allocation> awaiting, long leaseAheadAt) {
        WorkerKind kind = group.kind();
        Job blocked = pass.blockedJob();
        if (blocked != null && blocked.kind().equals(kind) && leaseAheadAt <= context.now() + idleTimeout()) {
            // Idle workers are kept for a reservation that is near. It may move, so it is checked again.
            return Math.max(idle.nextReleaseAt(kind), Math.max(pass.reservedStart(), earliestReplanAt()));
        }
        for (Allocation allocation : awaiting) {
            if (allocation.kind().equals(kind)) {
                return Micros.NEVER;
            }
        }
        for (Worker worker : pool.leftOverWorkers(group)) {
            if (idle.contains(worker) && plan.idle(group) > 0 && plan.mayRelease(group, settings.minWorkers())) {
                idle.remove(worker);
                plan.release(group, worker, WorkerCause.LEFT_OVER);
            }
        }
        ExpectedCopies.Need copies = context.expectedCopies().in(settings.name(), kind);
        int kept = locality.workersToKeep(kind) + copies.workers();
        int most = Math.min(plan.idle(group) - kept, plan.releasesAllowed(group, settings.minWorkers()));
        return releaseTimedOut(plan, group, most) < most ? idle.nextReleaseAt(kind) : copies.until();
    }

    /** Returns how many workers it has released. Those that became idle together share one cause. */
    private int releaseTimedOut(ScalingPlan plan, WorkerGroup group, int most) {
        List<Worker> due = idle.takeDue(group.kind(), context.now(), most);
        due.forEach(adaptiveTimeout::released);
        for (int first = 0, next = 1; first < due.size(); next++) {
            long idleSince = due.get(first).changedAt();
            if (next == due.size() || due.get(next).changedAt() != idleSince) {
                long idleMillis = (context.now() - idleSince) / 1000;
                plan.release(group, due.subList(first, next), WorkerCause.idleFor(idleMillis * 1000));
                first = next;
            }
        }
        return due.size();
    }

    /** The group's idle and leasing workers, less those that its jobs need. It is negative if they need more. */
    private static int surplus(ScalingPlan plan, WorkerGroup group, Map<WorkerGroup, List<Allocation>> demand) {
        return plan.idle(group) + plan.leasing(group) - widthOf(demand.getOrDefault(group, List.of()));
    }

    private static int widthOf(List<Allocation> allocations) {
        int width = 0;
        for (Allocation allocation : allocations) {
            width += allocation.width();
        }
        return width;
    }

    /** The group's idle workers that may be released to make room for another kind. */
    private static int releasable(ScalingPlan plan, WorkerGroup group, Map<WorkerGroup, List<Allocation>> demand) {
        return Math.max(0, Math.min(plan.idle(group), surplus(plan, group, demand)));
    }

    /** How many workers these jobs lack if each waits for busy workers for as long as that is cheaper than a lease. */
    private int shortfallAfterWaiting(List<Allocation> jobs, Load load) {
        long leasedAt = context.now() + pool.latency().lease();
        List<Job> runningOnSameKind = pool.running().jobs().stream()
                .filter(job -> job.kind().equals(jobs.get(0).kind()))
                .toList();
        AvailabilityProfile profile = AvailabilityProfile.of(runningOnSameKind, context::expectedEnd);
        profile.add(context.now(), load.idle());
        profile.add(leasedAt, load.leasing());
        int shortfall = 0;
        for (Allocation allocation : jobs) {
            Job job = allocation.job();
            long latestStart = Math.max(leasedAt, job.waitingSince() + tolerableWait());
            int lacking = (int) Math.max(0, allocation.width() - profile.freeBy(latestStart));
            shortfall += lacking;
            profile.add(leasedAt, lacking);
            profile.reserve(allocation.width(), 0, runTimeOf(allocation));
        }
        return shortfall;
    }

    /** Whether the present workers would still be busy with the queue when new ones came, judging by a sample of it. */
    private boolean backlogOutlastsLease(List<Allocation> jobsToLeaseFor, long tasks, Load load) {
        double meanRunTime =
                jobsToLeaseFor.stream().mapToLong(this::runTimeOf).average().orElseThrow();
        return tasks * meanRunTime > (double) tolerableWait() * (load.ready() + load.leasing());
    }

    private long runTimeOf(Allocation allocation) {
        return context.estimate(allocation.job(), allocation.width()).runTime();
    }

    /** Waiting this long for a busy worker costs as much as leasing another. */
    private long tolerableWait() {
        ProvisioningLatency latency = pool.latency();
        return latency.lease() + Math.round(latency.overhead() / settings.waitCost());
    }

    /** The earliest time to plan again. An overdue job's expected end keeps moving, and must not cause a busy loop. */
    private long earliestReplanAt() {
        return context.now() + Math.max(pool.latency().lease() / 2, Micros.SECOND / 100);
    }
}
