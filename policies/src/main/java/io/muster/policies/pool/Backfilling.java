package io.muster.policies.pool;

import io.muster.policies.model.Job;
import org.jspecify.annotations.Nullable;

/** A {@link Policy} that backfills, and lets a route's jobs take part in that. */
public interface Backfilling {
    /** Plans the starts of the pool's waiting jobs. The pool may ask for this before it runs the policy's steps. */
    Plan planStarts();

    /**
     * Returns the gap that those starts have left before the pool's blocked job. If the pool has none, it is the gap
     * before {@code waiter}, a route's job that waits for this pool without being in its queue.
     */
    @Nullable
    Gap gapBefore(@Nullable Job waiter);

    /** Whether the latest plan gave this waiting job its part of the pool, so that it lacks only workers. */
    boolean hasAllocated(Job job);
}
