package io.muster.benchmarks;

import static io.muster.api.Micros.HOUR;
import static io.muster.benchmarks.harness.SeededRuns.exponential;
import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.report.Measures;
import io.muster.benchmarks.harness.SeededRuns;
import io.muster.simulator.workload.WorkloadJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Prints what time slices of several lengths gain and cost, when three queues share a pool that is often full. */
public final class TimeSliceBenchmark {
    private static final int JOBS = 300;
    private static final List<String> QUEUE_OF_EACH_QUARTER = List.of("a", "a", "b", "c");
    private static final String SETTINGS = """
            queues: {a: {weight: 2}, b: {}, c: {}}
            pools:
              default:
                policy: backfill
                maxWorkers: 16
                pricePerHour: 1
                timeSlice: %s
                simulated: {leaseDelay: 90s, releaseDelay: 30s, saveDelay: 1m, resumeDelay: 1m}
            """;

    private TimeSliceBenchmark() {}

    public static void main(String[] args) {
        for (String slice : List.of("off", "4h", "1h", "15m", "5m")) {
            SeededRuns runs = SeededRuns.of(SETTINGS.formatted(slice), "default", TimeSliceBenchmark::workload);
            System.out.println("slice " + slice
                    + ": first start after " + runs.summary("%.1f", run -> run.meanWaitSeconds() / 3600)
                    + " h, response " + runs.summary("%.1f", run -> run.meanResponseSeconds() / 3600)
                    + " h, monotony " + runs.summary("%.3f", run -> requireNonNull(run.monotony()))
                    + ", share violation " + runs.summary("%.3f", Measures::shareViolation)
                    + ", makespan " + runs.summary("%,.0f", run -> run.makespanSeconds() / 3600)
                    + " h, cost " + runs.summary("%,.0f", run -> run.cost().doubleValue()));
        }
    }

    /** The jobs ask for 70% of the pool. An estimate is one to two times the run time. */
    private static List<WorkloadJob> workload(SplittableRandom random) {
        List<WorkloadJob> jobs = new ArrayList<>();
        long submit = 0;
        for (int job = 0; job < JOBS; job++) {
            submit += exponential(random, 5 * HOUR);
            long runTime = Micros.SECOND + exponential(random, 6 * HOUR);
            JobSpec spec = JobSpec.builder(JobCommand.shell("simulated"))
                    .queue(QUEUE_OF_EACH_QUARTER.get(random.nextInt(4)))
                    .preemptible(true)
                    .checkpoint(true)
                    .gracePeriod(Duration.ofMinutes(1))
                    .build();
            jobs.add(new WorkloadJob("j" + job, submit, runTime, 4 << random.nextInt(3), spec)
                    .withEstimate(Math.round(runTime * random.nextDouble(1, 2)), null));
        }
        return jobs;
    }
}
