package io.muster.benchmarks;

import static io.muster.api.Micros.HOUR;
import static io.muster.benchmarks.harness.SeededRuns.exponential;

import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.benchmarks.harness.SeededRuns;
import io.muster.simulator.workload.WorkloadJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Prints what jobs cost with and without migration, when a small cheap pool overflows into a dear one. */
public final class MigrationBenchmark {
    private static final int JOBS = 500;
    private static final String DELAYS = "{leaseDelay: 90s, releaseDelay: 30s, saveDelay: 1m, resumeDelay: 1m}";
    private static final String SETTINGS = """
            pools:
              cheap: {policy: backfill, maxWorkers: 16, pricePerHour: 1, simulated: %s}
              dear: {policy: backfill, maxWorkers: 64, pricePerHour: %s, simulated: %s}
            routes:
              any: {pools: [cheap, dear], migrate: %s}
            """;
    private static final JobSpec SPEC = JobSpec.builder(JobCommand.shell("simulated"))
            .preemptible(true)
            .checkpoint(true)
            .gracePeriod(Duration.ofMinutes(1))
            .build();

    private MigrationBenchmark() {}

    public static void main(String[] args) {
        compare("4 h jobs", 4 * HOUR, 1, "3");
        compare("5 min jobs", HOUR / 12, 1, "3");
        compare("5 min jobs, estimates 50 times too long", HOUR / 12, 50, "3");
        compare("the same, with a dear pool at 1.2", HOUR / 12, 50, "1.2");
    }

    private static void compare(String title, long meanRunTime, int overestimate, String dearPrice) {
        for (boolean migrate : List.of(false, true)) {
            SeededRuns runs = SeededRuns.of(
                    SETTINGS.formatted(DELAYS, dearPrice, DELAYS, migrate),
                    "any",
                    random -> workload(random, meanRunTime, overestimate));
            System.out.println(title + ", migrate " + migrate
                    + ": cost " + runs.summary("%,.1f", run -> run.cost().doubleValue())
                    + ", mean response " + runs.summary("%,.0f", run -> run.meanResponseSeconds()) + " s");
        }
    }

    /** The jobs keep 15 workers busy on average. Each has its own name, so that its estimate is not corrected. */
    private static List<WorkloadJob> workload(SplittableRandom random, long meanRunTime, int overestimate) {
        List<WorkloadJob> jobs = new ArrayList<>();
        long submit = 0;
        for (int job = 0; job < JOBS; job++) {
            submit += exponential(random, meanRunTime / 4);
            long runTime = Micros.SECOND + exponential(random, meanRunTime);
            jobs.add(new WorkloadJob("j" + job, submit, runTime, 1 << random.nextInt(4), SPEC)
                    .withEstimate(Math.round(runTime * overestimate * random.nextDouble(1, 1.5)), "j" + job));
        }
        return jobs;
    }
}
