package io.muster.policies.backfill;

import io.muster.api.Micros;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.pool.SpareWorkers;
import io.muster.policies.reservations.ReservedCapacity;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The workers that a pool keeps for gangs that are to move to it. A pass does not see them, so waiting jobs go first. */
final class IncomingGangs implements SpareWorkers {
    private final PoolContext pool;
    private final List<Allocation> kept = new ArrayList<>();
    private @Nullable FreeCapacity capacity;

    IncomingGangs(PoolContext pool) {
        this.pool = pool;
    }

    List<Allocation> kept() {
        return kept;
    }

    @Override
    public void clear() {
        kept.clear();
        capacity = null;
    }

    @Override
    public int obtainable(Job job, WorkerKind kind) {
        if (pool.machines().anyUnsuitableFor(job) || pool.calendar().obstacleFor(job) != null) {
            return 0;
        }
        int free = Math.min(
                capacity().obtainable(kind, !pool.workers().hasFailedLately(kind)),
                capacity().expected(kind));
        return pool.calendar().isEmpty() ? free : Math.min(free, leftByReservations(job, kind));
    }

    @Override
    public boolean keep(Job job, WorkerKind kind) {
        Allocation allocation = new Allocation(job, kind, job.width());
        boolean areIdle = capacity().hasIdleWorkersFor(allocation);
        capacity().allocate(allocation);
        kept.add(allocation);
        return areIdle;
    }

    /**
     * The gang's route must find room for it here once it has stopped. And the saving is reckoned for all of its
     * remaining time, so no window may preempt it before it ends.
     */
    private int leftByReservations(Job job, WorkerKind kind) {
        int forRoute = pool.workers().capacity()
                - pool.calendar().keptFrom(job, kind)
                - pool.running().tasks();
        long end = pool.context().expectedEnd(job) + Micros.of(job.spec().gracePeriod());
        return Math.min(forRoute, ReservedCapacity.widthUntil(pool.calendar(), job, kind, end))
                - kept.stream().mapToInt(Allocation::width).sum();
    }

    private FreeCapacity capacity() {
        if (capacity == null) {
            capacity = new FreeCapacity(pool.workers());
            ReservedPass.withhold(pool, capacity, List.of());
        }
        return capacity;
    }
}
