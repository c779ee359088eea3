package io.muster.policies.backfill;

import io.muster.api.Text;
import io.muster.policies.facts.WorkerCause;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.pool.ScalingPlan;
import io.muster.policies.reservations.AdvanceReservation;
import io.muster.policies.reservations.ReservedCapacity;
import io.muster.policies.workers.ProvisioningRequest;
import io.muster.policies.workers.WorkerGroup;
import io.muster.policies.workers.WorkerLimit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;

/**
 * The first part of the autoscaler's plan. It releases the workers that maintenance has closed, sets aside those that
 * advance reservations keep, and leases what they lack.
 */
final class ReservedScaling {
    private static final WorkerCause MAINTENANCE =
            new WorkerCause(WorkerCause.Reason.DRAINED, "its pool has a maintenance window");

    private final PoolContext pool;
    private final IdleWorkers idle;

    ReservedScaling(PoolContext pool, IdleWorkers idle) {
        this.pool = pool;
        this.idle = idle;
    }

    void plan(ScalingPlan plan, List<Allocation> awaitingWorkers) {
        if (pool.calendar().isEmpty()) {
            return;
        }
        ReservedCapacity reserved = ReservedCapacity.ofDue(pool.calendar());
        Map<WorkerGroup, Integer> awaited = new LinkedHashMap<>();
        for (Allocation each : awaitingWorkers) {
            reserved.take(each.job(), each.kind(), each.width());
            if (reserved.isOnReservedWorkers(each.job())) {
                awaited.merge(pool.workers().of(each.kind()), each.width(), Integer::sum);
            }
        }
        ToIntFunction<WorkerGroup> spare =
                group -> plan.idle(group) + plan.leasing(group) - awaited.getOrDefault(group, 0);
        Map<AdvanceReservation, Map<WorkerGroup, Integer>> allotted = reserved.allot(spare);
        allotted.values().forEach(groups -> groups.forEach(plan::setAside));
        ToIntFunction<WorkerGroup> releasable =
                group -> Math.max(0, Math.min(plan.idle(group), spare.applyAsInt(group)));
        releaseClosedWorkers(plan, releasable);
        // A job on reserved workers does not wait for busy ones, even if that would be cheaper than a lease.
        for (WorkerGroup group : awaited.keySet()) {
            lease(plan, group, -spare.applyAsInt(group), releasable, "a job in a reservation");
        }
        allotted.forEach((reservation, groups) -> {
            WorkerGroup group = pool.workers().of(reservation.kind());
            int lacking = reserved.unused(reservation)
                    - groups.values().stream().mapToInt(count -> count).sum();
            plan.setAside(
                    group,
                    lease(plan, group, lacking, releasable, reservation.record().describe()));
        });
    }

    private void releaseClosedWorkers(ScalingPlan plan, ToIntFunction<WorkerGroup> releasable) {
        for (WorkerLimit limit : pool.workers().maintenanceLimits()) {
            for (WorkerGroup group : pool.workers().all()) {
                while (limit.sizeOf(group.kind()) > 0 && plan.left(limit) < 0 && releasable.applyAsInt(group) > 0) {
                    plan.release(group, idle.takeNextToRelease(group.kind()), MAINTENANCE);
                }
            }
        }
    }

    private int lease(
            ScalingPlan plan, WorkerGroup group, int wanted, ToIntFunction<WorkerGroup> releasable, String forWhom) {
        ToIntFunction<WorkerGroup> ofOtherKinds = other -> other.equals(group) ? 0 : releasable.applyAsInt(other);
        int count = group.isBackingOff() ? 0 : Math.min(wanted, plan.roomFor(group, ofOtherKinds));
        if (count > 0) {
            String message = forWhom + " needs " + Text.count(count, "more worker");
            plan.makeRoom(group, count, ofOtherKinds, other -> idle.takeNextToRelease(other.kind()));
            plan.lease(
                    group,
                    count,
                    new WorkerCause(WorkerCause.Reason.RESERVATION, message),
                    ProvisioningRequest.Listener.NONE);
        }
        return count;
    }
}
