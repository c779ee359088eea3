package io.muster.simulator.engine;

import io.muster.api.report.Measures;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.simulator.workload.WorkloadJob;
import java.util.function.DoubleSupplier;

/** Passes each event to two observers. */
record BothObservers(SimulationObserver first, SimulationObserver second) implements SimulationObserver {
    @Override
    public void poolMeasured(String pool, Measures measures) {
        first.poolMeasured(pool, measures);
        second.poolMeasured(pool, measures);
    }

    @Override
    public void shapeMeasured(String pool, String shape, Measures measures) {
        first.shapeMeasured(pool, shape, measures);
        second.shapeMeasured(pool, shape, measures);
    }

    @Override
    public void jobStarted(WorkloadJob job, JobRecord record) {
        first.jobStarted(job, record);
        second.jobStarted(job, record);
    }

    @Override
    public void jobEnded(WorkloadJob job, Completion completion) {
        first.jobEnded(job, completion);
        second.jobEnded(job, completion);
    }

    @Override
    public void filesFetched(long bytes) {
        first.filesFetched(bytes);
        second.filesFetched(bytes);
    }

    @Override
    public void resultGiven(Result result) {
        first.resultGiven(result);
        second.resultGiven(result);
    }

    @Override
    public void copyEnded(AttemptRecord copy) {
        first.copyEnded(copy);
        second.copyEnded(copy);
    }

    @Override
    public void workerLeased(WorkerRecord worker) {
        first.workerLeased(worker);
        second.workerLeased(worker);
    }

    @Override
    public void workerGone(WorkerRecord worker) {
        first.workerGone(worker);
        second.workerGone(worker);
    }

    @Override
    public void schedulerDecided(long now, DoubleSupplier loadFactor) {
        first.schedulerDecided(now, loadFactor);
        second.schedulerDecided(now, loadFactor);
    }
}
