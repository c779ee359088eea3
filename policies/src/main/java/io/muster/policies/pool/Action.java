package io.muster.policies.pool;

import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.WorkerCause;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.Worker;
import io.muster.policies.workers.ProvisioningRequest;
import java.util.List;

/** One change that a policy wants made to its pool. Only the {@link Pool} carries it out. */
public sealed interface Action {
    /** Starts the job's next attempt, with rank 0 on the first worker. No task may be running on these workers. */
    record Start(Job job, List<Worker> workers) implements Action {}

    /** Tells a running gang to stop. Its workers come free later, once its tasks have ended. */
    record Preempt(Job victim, Job preemptor) implements Action {}

    /** Tells a running elastic gang to stop, so that it can start again this wide. */
    record Grow(Job job, int width) implements Action {}

    /** Tells a running gang to stop, because it has had its time slice. */
    record EndTurn(Job job, Outcome outcome) implements Action {}

    /** Tells a running gang to stop, because a reservation needs its workers. The job runs again. */
    record Evict(Job gang, ReservationRecord reservation) implements Action {}

    /** Asks the provider for more workers of one kind. The listener hears whether they came. */
    record Lease(WorkerKind kind, int count, WorkerCause cause, ProvisioningRequest.Listener listener)
            implements Action {}

    /** Gives an idle worker back to the provider. */
    record Release(Worker worker, WorkerCause cause) implements Action {}
}
