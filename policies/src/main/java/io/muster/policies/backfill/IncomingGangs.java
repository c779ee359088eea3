package io.muster.policies.backfill;

import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.pool.SpareWorkers;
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
        return Math.min(
                capacity().obtainable(kind, !pool.workers().hasFailedLately(kind)),
                capacity().expected(kind));
    }

    @Override
    public boolean keep(Job job, WorkerKind kind) {
        Allocation allocation = new Allocation(job, kind, job.width());
        boolean areIdle = capacity().hasIdleWorkersFor(allocation);
        capacity().allocate(allocation);
        kept.add(allocation);
        return areIdle;
    }

    private FreeCapacity capacity() {
        if (capacity == null) {
            capacity = new FreeCapacity(pool.workers());
            ReservedPass.withhold(pool, capacity, List.of());
        }
        return capacity;
    }
}
