package io.muster.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.report.Measures;
import io.muster.benchmarks.harness.SeededRuns;
import io.muster.settings.SchedulerSettings;
import io.muster.settings.SettingsReader;
import io.muster.simulator.engine.Simulation;
import io.muster.simulator.engine.SimulationObserver;
import io.muster.simulator.workload.ProviderDelays;
import io.muster.simulator.workload.WorkloadJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** Prints how often a daily gang starts on time with and without a reservation, and what that costs the other jobs. */
public final class ReservationBenchmark {
    private static final int SEEDS = 5;
    private static final int DAYS = 30;
    private static final long MINUTE = 60 * Micros.SECOND;
    private static final long DAY = 24 * Micros.HOUR;
    private static final long FIRST_GANG_AT = 9 * Micros.HOUR;
    private static final long MEAN_RUN_TIME = Micros.HOUR;

    /** The mean of the widths 1, 2, 4, 8 and 16. */
    private static final double MEAN_WIDTH = 6.2;

    private static final int MAX_WORKERS = 64;

    private ReservationBenchmark() {}

    /** The waits in one simulation, and the work that was lost because jobs were stopped. */
    private static final class Run implements SimulationObserver {
        final DoubleSummaryStatistics gangWaits = new DoubleSummaryStatistics();
        final DoubleSummaryStatistics otherWaits = new DoubleSummaryStatistics();
        int onTime;
        int stopped;

        @Override
        public void jobEnded(WorkloadJob job, Completion completion) {
            long wait = completion.firstStart() - job.submitTime();
            if (job.spec().queue() == null) {
                // A job that was stopped waits again, and loses what it had done.
                otherWaits.accept(Micros.toSeconds(completion.end() - job.submitTime() - job.runTime()));
                stopped += completion.end() - completion.firstStart() > job.runTime() ? 1 : 0;
            } else {
                gangWaits.accept(Micros.toSeconds(wait));
                onTime += wait <= MINUTE ? 1 : 0;
            }
        }
    }

    public static void main(String[] args) {
        for (double load : new double[] {0.2, 0.7}) {
            for (int gang : new int[] {8, 48}) {
                measure(load, gang, false);
                measure(load, gang, true);
            }
        }
    }

    /** Nine estimates in ten are one to three times the run time, and the tenth is half of it. */
    private static List<WorkloadJob> workload(long seed, double load, int gang) {
        SplittableRandom random = new SplittableRandom(seed);
        List<WorkloadJob> jobs = new ArrayList<>();
        long meanInterval = Math.round(MEAN_WIDTH * MEAN_RUN_TIME / (load * MAX_WORKERS));
        for (long at = 0; at < DAYS * DAY; at += SeededRuns.exponential(random, meanInterval)) {
            long runTime = Micros.SECOND + SeededRuns.exponential(random, MEAN_RUN_TIME);
            double factor = random.nextInt(10) == 0 ? 0.5 : random.nextDouble(1, 3);
            jobs.add(new WorkloadJob("job", at, runTime, 1 << random.nextInt(5))
                    .withEstimate(Math.round(runTime * factor), null));
        }
        JobSpec demo = JobSpec.builder(JobCommand.shell("simulated"))
                .queue("demo")
                .estimate(Duration.ofMinutes(90))
                .build();
        for (int day = 0; day < DAYS; day++) {
            jobs.add(new WorkloadJob("gang", FIRST_GANG_AT + day * DAY, 90 * MINUTE, gang, demo));
        }
        jobs.sort(Comparator.comparingLong(WorkloadJob::submitTime));
        return jobs;
    }

    private static void measure(double load, int gang, boolean isReserved) {
        String reservation = isReserved ? "{queue: demo, workers: " + gang + ", from: 9h, for: 2h, every: 1d}" : "";
        SchedulerSettings settings = SettingsReader.readSchedulerSettings(
                ("pools: {default: {policy: backfill, pricePerHour: 1, maxWorkers: " + MAX_WORKERS
                                + ", simulated: {leaseDelay: 90s, releaseDelay: 30s, reservations: [" + reservation
                                + "]}}}")
                        .getBytes(UTF_8));
        List<Run> runs = new ArrayList<>();
        List<Measures> bills = new ArrayList<>();
        for (int seed = 1; seed <= SEEDS; seed++) {
            Run run = new Run();
            bills.add(Simulation.run(settings, "default", workload(seed, load, gang), ProviderDelays.fixed(0, 0), run));
            runs.add(run);
        }
        SeededRuns costs = new SeededRuns(bills);
        System.out.printf(
                Locale.ROOT,
                "load %.0f%%, gang of %d, %s: on time %d of %d, gang's mean wait %s s, others' mean delay %s s, others stopped %s, cost %s, unused %s worker-hours%n",
                100 * load,
                gang,
                isReserved ? "reserved" : "not reserved",
                runs.stream().mapToInt(run -> run.onTime).sum(),
                SEEDS * DAYS,
                SeededRuns.summary(runs, "%,.0f", run -> run.gangWaits.getAverage()),
                SeededRuns.summary(runs, "%,.0f", run -> run.otherWaits.getAverage()),
                SeededRuns.summary(runs, "%,.0f", run -> run.stopped),
                costs.summary("%,.0f", bill -> bill.cost().doubleValue()),
                costs.summary("%,.0f", bill -> bill.unusedReservationSeconds() / 3600));
    }
}
