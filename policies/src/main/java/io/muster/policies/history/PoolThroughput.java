package io.muster.policies.history;

import io.muster.api.Micros;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Submission;
import java.time.Duration;

/**
 * How quickly a pool has lately run the jobs of one route.
 *
 * @param time the sum of the tasks' run times
 * @param logTime the sum of the logarithms of their run times
 * @param estimatedTime the sum of the estimates, over the tasks that had one
 * @param actualTime the sum of the run times of those same tasks
 */
public record PoolThroughput(double tasks, double time, double logTime, double estimatedTime, double actualTime) {
    public static final PoolThroughput UNKNOWN = new PoolThroughput(0, 0, 0, 0, 0);

    private static final int MEMORY = 10_000;
    private static final int MAX_SLOWDOWN_PER_MEASURED_TASK = 12;

    PoolThroughput afterAttempt(Submission job, AttemptRecord attempt) {
        int width = attempt.placements().size();
        double spent = (double) width * Math.max(1, attempt.endedAt() - attempt.startedAt());
        Duration estimate = job.spec().estimate();
        PoolThroughput sum = plus(new PoolThroughput(
                width,
                spent,
                width * StrictMath.log(spent / width),
                estimate == null ? 0 : (double) width * Micros.of(estimate),
                estimate == null ? 0 : spent));
        return sum.tasks < MEMORY
                ? sum
                : new PoolThroughput(
                        sum.tasks / 2, sum.time / 2, sum.logTime / 2, sum.estimatedTime / 2, sum.actualTime / 2);
    }

    public PoolThroughput plus(PoolThroughput other) {
        return new PoolThroughput(
                tasks + other.tasks,
                time + other.time,
                logTime + other.logTime,
                estimatedTime + other.estimatedTime,
                actualTime + other.actualTime);
    }

    public boolean isMeasured() {
        return tasks > 0;
    }

    /** The tasks that one worker finishes per microsecond. */
    public double ratePerWorker() {
        return tasks / time;
    }

    /**
     * How many times as long the same job takes here as in the other pool. Estimates, if jobs have them, tell long jobs
     * apart from slow pools. The result is capped while few tasks are measured, because a pool that seems slow gets no
     * more jobs with which to correct that.
     */
    public double slowdownAgainst(PoolThroughput other) {
        double measured = estimatedTime > 0 && other.estimatedTime > 0
                ? actualTime / estimatedTime / (other.actualTime / other.estimatedTime)
                : StrictMath.exp(logTime / tasks - other.logTime / other.tasks);
        return Math.min(measured, MAX_SLOWDOWN_PER_MEASURED_TASK * tasks);
    }
}
