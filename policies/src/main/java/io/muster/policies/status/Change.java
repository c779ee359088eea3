package io.muster.policies.status;

import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Routing;
import io.muster.policies.facts.WorkerRecord;
import org.jspecify.annotations.Nullable;

/** One change that the scheduler made, with the job or worker as it was just afterwards. */
public sealed interface Change {
    record OfJob(JobStep step, JobRecord job) implements Change {}

    record OfWorker(WorkerStep step, WorkerRecord worker) implements Change {}

    /**
     * A waiting job has moved to another gate, queue or set of workers. This is not stored, because a new leader places
     * the job afresh.
     */
    record OfPending(String job, PendingStatus status) implements Change {}

    /** A route has sent a waiting job to a pool or, with null, has taken it back. This is not stored either. */
    record OfRouting(String job, String route, @Nullable Routing routing) implements Change {}

    enum JobStep {
        QUEUED,
        STARTED,
        /** The running attempt has been told to stop, or has lost a worker. */
        UPDATED,
        RETRYING,
        /** A user has updated, held, released or retried the job. The last of its changes says which. */
        AMENDED,
        ENDED
    }

    enum WorkerStep {
        LEASED,
        UPDATED,
        READY,
        LOST,
        RELEASING,
        GONE
    }
}
