package io.muster.simulator.engine;

import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.settings.SchedulerSettings;
import io.muster.settings.SimulatedSlowWorkers;
import java.util.SplittableRandom;

/** Says which simulated workers are slow. That follows from a worker's number, so runs with one seed have the same. */
record SlowWorkers(SchedulerSettings settings, long seed) {
    /** How many times as long the attempt takes as on ordinary workers. A gang waits for its slowest task. */
    double slowdownOf(AttemptRecord attempt) {
        SimulatedSlowWorkers slow = settings.pool(attempt.pool()).simulated().slowWorkers();
        return slow.share() > 0 && attempt.placements().stream().anyMatch(task -> draw(task.worker()) < slow.share())
                ? slow.slowdown()
                : 1;
    }

    private double draw(String worker) {
        return new SplittableRandom(new SplittableRandom(seed).nextLong() + WorkerRecord.numberOf(worker)).nextDouble();
    }
}
