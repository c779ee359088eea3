package io.muster.policies.facts;

import io.muster.api.settings.PoolSettings;
import org.jspecify.annotations.Nullable;

/**
 * What a worker and a job must have in common, within one pool.
 *
 * @param image null for the pool's own
 * @param queue null unless the pool keeps queues apart
 */
public record WorkerKind(@Nullable String image, @Nullable String queue) {
    public static final WorkerKind PLAIN = new WorkerKind(null, null);

    public static WorkerKind neededBy(Submission job, PoolSettings pool) {
        return new WorkerKind(pool.otherImageOf(job.spec()), pool.kinds().perQueue() ? job.queue() : null);
    }
}
