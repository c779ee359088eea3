package io.muster.simulator.engine;

import io.muster.api.report.Measures;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.simulator.workload.WorkloadJob;
import java.util.function.DoubleSupplier;

/** Receives the events of one simulation in time order, on the thread that runs it. */
public interface SimulationObserver {
    SimulationObserver NONE = new SimulationObserver() {};

    /** When a finished job ran. {@code number} counts the jobs from 1, in order of submission. */
    record Completion(long number, long firstStart, long end) {}

    /** Called only for a job's first attempt. */
    default void jobStarted(WorkloadJob job, JobRecord record) {}

    default void jobEnded(WorkloadJob job, Completion completion) {}

    /** One task has its upload, of which its worker lacked this much. */
    default void filesFetched(long bytes) {}

    /** What the user of a finished job has got. Only a pool with liars gives any but a right result. */
    enum Result {
        RIGHT,
        WRONG,
        NO_QUORUM
    }

    default void resultGiven(Result result) {}

    /** Called for each speculative copy and replica of a job, once the job has ended. */
    default void copyEnded(AttemptRecord copy) {}

    default void workerLeased(WorkerRecord worker) {}

    default void workerGone(WorkerRecord worker) {}

    /** Called after each decision of the scheduler, once all of its changes have been reported. */
    default void schedulerDecided(long now, DoubleSupplier loadFactor) {}

    /** Called for each pool when the simulation ends, but only if there are several pools. */
    default void poolMeasured(String pool, Measures measures) {}

    /** Called for each listed shape when the simulation ends, also if it was never leased. */
    default void shapeMeasured(String pool, String shape, Measures measures) {}

    default SimulationObserver andThen(SimulationObserver second) {
        return new BothObservers(this, second);
    }
}
