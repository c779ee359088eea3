package io.muster.policies.pool;

import io.muster.policies.attempts.RunningGangs;
import io.muster.policies.history.ProvisioningLatency;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.reservations.ReservationCalendar;
import io.muster.policies.status.PendingStatus;
import io.muster.policies.workers.AgentLevels;
import io.muster.policies.workers.JoinedMachines;
import io.muster.policies.workers.WorkerGroup;
import io.muster.policies.workers.WorkerGroups;
import io.muster.settings.PoolSettings;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * What a policy may read of its pool.
 *
 * @param pendingStatus reports that a waiting job has moved within the policy's queues, so that users can see where
 */
public record PoolContext(
        PoolSettings settings,
        SchedulingContext context,
        WorkerGroups workers,
        RunningGangs running,
        AgentLevels agents,
        JoinedMachines machines,
        ReservationCalendar calendar,
        BiConsumer<Job, PendingStatus> pendingStatus) {
    /** How long this pool's provider has lately taken to lease a worker and to release one. */
    public ProvisioningLatency latency() {
        return context.history().latency(settings.name());
    }

    /** The time of one worker that a new lease costs, counting the wait that the lease causes. */
    public long leaseCost() {
        ProvisioningLatency latency = latency();
        return latency.overhead() + Math.round(settings.waitCost() * latency.lease());
    }

    /**
     * The idle workers that are left over from failed leases, and need not wait for the idle timeout. They have never had
     * a task, and keeping them until the group's next try would cost more than replacing them.
     */
    public List<Worker> leftOverWorkers(WorkerGroup group) {
        // Workers that are still starting may fail too, and the pool would then be below its minimum.
        if (!group.isBackingOff()
                || group.pending().size() > 0
                || group.backoffLeft() <= latency().overhead()) {
            return List.of();
        }
        return group.ready()
                .idleInReleaseOrder()
                .filter(worker -> worker.changedAt() == worker.record().readyAt())
                .filter(worker -> worker.record().billedFrom() + worker.record().minimumBilled() <= context.now())
                .toList();
    }
}
