package io.muster.policies.status;

import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Reputation;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.Routing;
import io.muster.policies.facts.WorkerRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One change that the scheduler made, with the job or worker as it was just afterwards. */
public sealed interface Change {
    record OfJob(JobStep step, JobRecord job) implements Change {}

    /**
     * An array's progress has changed. If that is because of an element, the element's own change comes next.
     *
     * @param pages the numbers of the pages that have changed
     * @param isStart whether the array's first element has just started
     */
    record OfArray(JobRecord array, ArrayProgress progress, List<Integer> pages, boolean isStart) implements Change {}

    record OfWorker(WorkerStep step, WorkerRecord worker) implements Change {}

    /** A machine's reputation has changed. If that is because of a job, the job's end follows in the same commit. */
    record OfMachine(Reputation reputation) implements Change {}

    /**
     * A waiting job has moved to another gate, queue or set of workers. This is not stored, because a new leader places
     * the job afresh.
     */
    record OfPending(String job, PendingStatus status) implements Change {}

    /** A route has sent a waiting job to a pool or, with null, has taken it back. This is not stored either. */
    record OfRouting(String job, String route, @Nullable Routing routing) implements Change {}

    /**
     * An advance reservation has changed.
     *
     * @param closed the unused time that has ended with this change. It replaces that of the record before
     */
    record OfReservation(ReservationStep step, ReservationRecord reservation, List<ReservationRecord.Unused> closed)
            implements Change {}

    enum ReservationStep {
        CREATED,
        /** The number of its idle workers has changed. */
        UPDATED,
        CANCELLED,
        /** Its last window is over. */
        ENDED
    }

    enum JobStep {
        QUEUED,
        STARTED,
        /** The running attempt has been told to stop, or has lost a worker. */
        UPDATED,
        /** A copy has started while the job was running already. It is the last of the job's attempts. */
        COPY_STARTED,
        /** One of the job's attempts has ended, and another still runs. */
        COPY_ENDED,
        RETRYING,
        /** A user has updated, held, released, requeued or retried the job. The last of its changes says which. */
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
