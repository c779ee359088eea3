package io.muster.policies.pool;

import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;

/** The room in a pool that no job waits for. It can be kept for gangs that still run in another pool. */
public interface SpareWorkers {
    /** Gives up all that was kept. Whoever keeps workers does so afresh in each decision, before the policy's steps. */
    void clear();

    /** How many workers of this kind the job could have, whether they are idle or must be leased. */
    int obtainable(Job job, WorkerKind kind);

    /** Has the pool lease the workers that the job lacks, and release none. Returns true if all are idle now. */
    boolean keep(Job job, WorkerKind kind);
}
