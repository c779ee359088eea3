package io.muster.policies.model;

import io.muster.policies.facts.WorkerKind;
import org.jspecify.annotations.Nullable;

/** What has been done toward a job's next attempt. It is not stored, and begins afresh when that attempt starts. */
public final class NextStart {
    /** The workers that were first leased for a job's next attempt. */
    public record Lease(WorkerKind kind, int width) {}

    private @Nullable Lease lease;
    private @Nullable LocalityWait localityWait;
    private @Nullable String growsIn;
    private ImageFailures imageFailures = ImageFailures.NONE;

    NextStart(@Nullable String growsIn) {
        this.growsIn = growsIn;
    }

    public @Nullable Lease lease() {
        return lease;
    }

    public void setLease(@Nullable Lease workers) {
        lease = workers;
    }

    public @Nullable LocalityWait localityWait() {
        return localityWait;
    }

    public void setLocalityWait(LocalityWait span) {
        localityWait = span;
    }

    /** Counts a worker that the job's image kept from starting, and returns how many tries in a row have failed so. */
    public int countImageFailure(long requestedAt, long now) {
        imageFailures = imageFailures.after(requestedAt, now);
        return imageFailures.tries();
    }

    /** The pool that keeps workers for the job, which was stopped in order to grow or to move. */
    public @Nullable String growsIn() {
        return growsIn;
    }

    public void setGrowsIn(String pool) {
        growsIn = pool;
    }
}
