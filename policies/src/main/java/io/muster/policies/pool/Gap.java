package io.muster.policies.pool;

import io.muster.policies.model.Job;

/**
 * The part of a pool that is free until a blocked job can start. A route asks here which of its jobs the pool would
 * backfill. A gap holds for one decision.
 */
public interface Gap {
    /** The blocked job, which no admitted job is expected to delay. */
    Job holder();

    boolean isFull();

    /** Whether a job with this request would be admitted if it were short enough. */
    boolean couldAdmit(Job job);

    boolean admits(Job job);

    /** When an admitted job is expected to start. */
    long startOf(Job job);

    /** Counts an admitted job, which the caller then adds to the pool. */
    void take(Job job);
}
