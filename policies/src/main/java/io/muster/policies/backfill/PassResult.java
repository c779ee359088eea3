package io.muster.policies.backfill;

import io.muster.api.Micros;
import io.muster.policies.model.Job;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one {@link BackfillPass} decided for the jobs that it did not start.
 *
 * @param awaitingWorkers the jobs that got their part of the pool's capacity but lack idle workers, in queue order
 * @param awaitingAhead those of {@code awaitingWorkers} that are ahead of the blocked job, and so were not backfilled
 * @param preempting those of {@code awaitingWorkers} that wait for other gangs to stop
 * @param blockedJob the first job for which the pool is too full
 * @param reservedStart when the blocked job is expected to start; it is computed only if some capacity is free
 * @param claimsMachines whether a job keeps the idle machines that suit it, while it waits for more
 */
record PassResult(
        List<Allocation> awaitingWorkers,
        List<Job> awaitingAhead,
        List<Job> preempting,
        @Nullable Job blockedJob,
        long reservedStart,
        boolean claimsMachines) {
    static final PassResult NONE = new PassResult(List.of(), List.of(), List.of(), null, Micros.NEVER, false);

    boolean hasAllocated(Job job) {
        return awaitingWorkers.stream().anyMatch(allocation -> allocation.job().equals(job));
    }
}
