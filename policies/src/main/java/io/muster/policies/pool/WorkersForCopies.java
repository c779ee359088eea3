package io.muster.policies.pool;

import io.muster.policies.model.Job;
import io.muster.policies.model.Worker;
import io.muster.policies.workers.JoinedMachines;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The idle workers of one pool that no job wants once the pool has decided. Speculative copies run on them. */
public final class WorkersForCopies {
    private final Pool pool;
    private final Policy policy;
    private final boolean routedJobWaits;

    WorkersForCopies(Pool pool, Policy policy, boolean routedJobWaits) {
        this.pool = pool;
        this.policy = policy;
        this.routedJobWaits = routedJobWaits;
    }

    public boolean areEnoughFor(Job running) {
        return !routedJobWaits
                && pool.isInService()
                && pool.waiting().isEmpty()
                && policy.canSpareWorkersFor(running)
                && like(running).limit(running.width()).count() == running.width();
    }

    /** Starts the copy on the best workers of its original's kind. There must be enough. */
    public void start(Job copy, Comparator<Worker> bestFirst) {
        Job original = copy.original();
        List<Worker> chosen =
                like(original).sorted(bestFirst).limit(original.width()).toList();
        copy.placeLike(original);
        pool.attempts().start(copy, chosen);
        chosen.forEach(policy::workerChanged);
    }

    private Stream<Worker> like(Job running) {
        return pool.workers()
                .of(running.kind())
                .ready()
                .idleInReleaseOrder()
                .filter(worker -> JoinedMachines.suits(worker, running));
    }
}
