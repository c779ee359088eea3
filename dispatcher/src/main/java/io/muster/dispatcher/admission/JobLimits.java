package io.muster.dispatcher.admission;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.dispatcher.state.HeapEstimate;
import io.muster.dispatcher.state.Jobs;
import io.muster.policies.model.ElementAllowance;
import io.muster.settings.Limits;

/**
 * Limits how many jobs the service keeps in memory, and how much it writes in one commit.
 *
 * @param heap in bytes
 * @param commitBytes the size at which the rest of a decision goes into a further commit
 */
public record JobLimits(Limits limits, long heap, long commitBytes) {
    /** This is left for the embedded broker, requests, readers of output and the garbage collector. */
    private static final long RESERVED_HEAP_BYTES = 512 << 20;

    private static final long MIN_FINISHED_JOB_BYTES = 64 << 20;

    private static final long COMMIT_BYTES = 2 << 20;

    public JobLimits(Limits limits, long heap) {
        this(limits, heap, COMMIT_BYTES);
    }

    public JobLimits with(Limits reloaded) {
        return new JobLimits(reloaded, heap, commitBytes);
    }

    public void checkRoomFor(Jobs.Total unfinished) {
        if (unfinished.count() > limits.unfinishedJobs()) {
            throw new InvalidInputException(
                    Refusal.FULL,
                    "that would pass the limit of " + limits.unfinishedJobs()
                            + " unfinished jobs (limits.unfinishedJobs); try again when some have ended");
        }
        if (unfinished.heapBytes() > heapForUnfinishedJobs()) {
            throw new InvalidInputException(
                    Refusal.FULL,
                    "unfinished jobs would pass the limit of " + (heapForUnfinishedJobs() >> 20)
                            + " MiB, their part of the service's heap; try again when some have ended");
        }
    }

    /** Elements may take half of the room that the other jobs leave, so that an array never keeps new jobs out. */
    public ElementAllowance allowanceForElements(Jobs.Total unfinished, Jobs.Total elements) {
        Jobs.Total others = unfinished.plus(-elements.count(), -elements.heapBytes());
        return new ElementAllowance(
                (limits.unfinishedJobs() - others.count()) / 2 - elements.count(),
                (heapForUnfinishedJobs() - others.heapBytes()) / 2 - elements.heapBytes(),
                HeapEstimate::of);
    }

    /** Finished jobs get only the heap that unfinished jobs leave, so a long queue pushes them out. */
    public boolean canKeep(Jobs.Total finished, Jobs.Total unfinished) {
        return finished.count() <= limits.finishedJobs()
                && finished.heapBytes()
                        <= Math.min(
                                heap / 4, heapForJobs() - Math.min(unfinished.heapBytes(), heapForUnfinishedJobs()));
    }

    /** Whether the heap can hold these jobs at all, whatever the settings keep. A full service is briefly over its share. */
    public boolean canLoad(Jobs.Total finished, Jobs.Total unfinished) {
        return finished.heapBytes() + unfinished.heapBytes() <= heapForJobs() + heap / 16;
    }

    private long heapForUnfinishedJobs() {
        return Math.max(heap / 4, heapForJobs() - MIN_FINISHED_JOB_BYTES);
    }

    private long heapForJobs() {
        return Math.max(heap / 2, Math.min(heap / 4 * 3, heap - RESERVED_HEAP_BYTES));
    }
}
