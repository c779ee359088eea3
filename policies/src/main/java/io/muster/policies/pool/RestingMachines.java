package io.muster.policies.pool;

import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.workers.WorkerGroup;
import java.util.List;

/** Finds the workers of machines that were outvoted, and must leave the pool until their rest is over. */
final class RestingMachines {
    private final PoolContext pool;

    /** It starts at 0, so a new leader looks again if any machine has ever rested. */
    private long seenRests;

    RestingMachines(PoolContext pool) {
        this.pool = pool;
    }

    /** Returns nothing unless a rest has begun since the last call, or a worker was on its way then. */
    List<Worker> workersToDrain() {
        SchedulingContext context = pool.context();
        long rests = context.history().restsBegun();
        if (rests == seenRests || !pool.settings().isExternal()) {
            return List.of();
        }
        // A worker that has joined but is not ready yet is found once it is.
        seenRests = pool.workers().load().leasing() == 0 ? rests : seenRests;
        return pool.workers().all().stream()
                .map(WorkerGroup::ready)
                .flatMap(ready -> ready.workers().stream())
                .filter(worker -> isResting(worker, context))
                .toList();
    }

    private static boolean isResting(Worker worker, SchedulingContext context) {
        String machine = worker.record().machine();
        return machine != null
                && context.history()
                        .reputation(worker.record().pool(), machine, context.now())
                        .isResting(context.now());
    }
}
