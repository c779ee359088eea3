package io.muster.policies.model;

import io.muster.api.job.JobSpec;
import java.util.function.ToLongFunction;

/** How many more elements the arrays may create in one decision, within the service's limits on unfinished jobs. */
public final class ElementAllowance {
    private final ToLongFunction<JobSpec> heapBytesOf;
    private long jobs;
    private long heapBytes;

    public ElementAllowance(long jobs, long heapBytes, ToLongFunction<JobSpec> heapBytesOf) {
        this.jobs = jobs;
        this.heapBytes = heapBytes;
        this.heapBytesOf = heapBytesOf;
    }

    public static ElementAllowance unlimited() {
        return new ElementAllowance(Long.MAX_VALUE / 2, Long.MAX_VALUE / 2, spec -> 0);
    }

    public boolean isFull() {
        return jobs <= 0 || heapBytes <= 0;
    }

    public void take(JobSpec element) {
        jobs--;
        heapBytes -= heapBytesOf.applyAsLong(element);
    }

    public void giveBack(JobSpec element) {
        jobs++;
        heapBytes += heapBytesOf.applyAsLong(element);
    }
}
