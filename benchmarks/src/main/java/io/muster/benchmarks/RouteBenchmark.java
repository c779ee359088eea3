package io.muster.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Micros;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.report.Measures;
import io.muster.benchmarks.harness.SeededRuns;
import io.muster.settings.SettingsReader;
import io.muster.simulator.comparison.Scenario;
import io.muster.simulator.comparison.ScenarioFactory;
import io.muster.simulator.engine.SimulationObserver;
import io.muster.simulator.study.HybridModel;
import io.muster.simulator.workload.Workload;
import io.muster.simulator.workload.WorkloadJob;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Prints how each routing rule does on a batch and on a stream with deadlines, and what backfilling at a route gains. */
public final class RouteBenchmark {
    private static final int SEEDS = 5;
    private static final int HYBRID_REPETITIONS = 10;
    private static final int BATCH_JOBS = 400;
    private static final int STREAM_JOBS = 2000;
    private static final double MEAN_RUN_SECONDS = 600;

    private static final String LAB_AND_CLOUD = """
            pools:
              lab: {policy: backfill, minWorkers: 16, maxWorkers: 16, pricePerHour: 0.05, simulated: {speed: 0.5}}
              cloud: {policy: backfill, maxWorkers: 16, pricePerHour: 0.40, simulated: {leaseDelay: 90s, releaseDelay: 30s}}
            routes: {route: {pools: [lab, cloud]}}
            """;

    private static final String TWO_FIXED_POOLS = """
            pools:
              a: {policy: %1$s, minWorkers: 16, maxWorkers: 16}
              b: {policy: %1$s, minWorkers: 16, maxWorkers: 16}
            routes: {route: {pools: [a, b]}}
            """;

    private RouteBenchmark() {}

    public static void main(String[] args) {
        List<String> allRules = factoryOf(LAB_AND_CLOUD).policyOrRuleNames();
        compare("batch", LAB_AND_CLOUD, allRules, random -> batch(random, true));
        compare("batch, speeds measured", LAB_AND_CLOUD, allRules, random -> afterTrialJobs(batch(random, true)));
        compare("batch without estimates", LAB_AND_CLOUD, allRules, random -> batch(random, false));
        compare("stream, loose deadlines", LAB_AND_CLOUD, allRules, random -> stream(random, 3, 10));
        compare("stream, tight deadlines", LAB_AND_CLOUD, allRules, random -> stream(random, 1, 2));
        // A route sends a pool of afcfs only what it can start at once, so there the route's order is all that counts.
        for (int widths : List.of(5, 1)) {
            for (String policy : List.of("afcfs", "backfill")) {
                compare(
                        "widths up to " + (1 << (widths - 1)) + ", " + policy,
                        TWO_FIXED_POOLS.formatted(policy),
                        List.of("first-free", "earliest"),
                        random -> gangs(random, widths));
            }
        }
        stallInEachHybridCase();
        RouteDecisions.measure();
    }

    /** Jobs of one task that all come at once. Four in five take 5 min on average, and the others an hour. */
    private static List<WorkloadJob> batch(SplittableRandom random, boolean hasEstimates) {
        List<WorkloadJob> jobs = new ArrayList<>();
        for (int number = 0; number < BATCH_JOBS; number++) {
            long runTime = Micros.SECOND + exponential(random, random.nextInt(5) == 0 ? 3600 : 300);
            long estimate = estimate(random, runTime);
            jobs.add(new WorkloadJob("j" + number, 0, runTime, 1).withEstimate(hasEstimates ? estimate : 0, null));
        }
        return jobs;
    }

    /** Puts one job of a minute for each worker first, and the batch 10 min later, when both pools have been measured. */
    private static List<WorkloadJob> afterTrialJobs(List<WorkloadJob> batch) {
        long minute = 60 * Micros.SECOND;
        List<WorkloadJob> jobs = new ArrayList<>();
        for (int number = 0; number < 32; number++) {
            jobs.add(new WorkloadJob("trial" + number, 0, minute, 1).withEstimate(minute * 3 / 2, null));
        }
        batch.forEach(job -> jobs.add(new WorkloadJob(job.id(), 10 * minute, job.runTime(), job.tasks(), job.spec())));
        return jobs;
    }

    /** As much work as the lab alone can do. A deadline is 5 min plus a random multiple of the estimate. */
    private static List<WorkloadJob> stream(SplittableRandom random, double leastMultiple, double mostMultiple) {
        List<WorkloadJob> jobs = new ArrayList<>();
        long submit = 0;
        for (int number = 0; number < STREAM_JOBS; number++) {
            submit += exponential(random, 175);
            long runTime = Micros.SECOND + exponential(random, MEAN_RUN_SECONDS);
            long estimate = estimate(random, runTime);
            long deadline = 300 * Micros.SECOND + Math.round(estimate * random.nextDouble(leastMultiple, mostMultiple));
            JobSpec spec = JobSpec.builder(JobCommand.shell("simulated"))
                    .deadline(Deadline.after(Micros.toDuration(deadline)))
                    .build();
            jobs.add(new WorkloadJob("j" + number, submit, runTime, 1 << random.nextInt(3), spec)
                    .withEstimate(estimate, null));
        }
        return jobs;
    }

    /** Gangs whose widths are the first powers of two, and which keep 32 workers busy for 70% of the time. */
    private static List<WorkloadJob> gangs(SplittableRandom random, int widths) {
        double meanWidth = ((1 << widths) - 1.0) / widths;
        List<WorkloadJob> jobs = new ArrayList<>();
        long submit = 0;
        for (int number = 0; number < STREAM_JOBS; number++) {
            submit += exponential(random, meanWidth * MEAN_RUN_SECONDS / (0.7 * 32));
            long runTime = Micros.SECOND + exponential(random, MEAN_RUN_SECONDS);
            jobs.add(new WorkloadJob("j" + number, submit, runTime, 1 << random.nextInt(widths))
                    .withEstimate(estimate(random, runTime), null));
        }
        return jobs;
    }

    private static long estimate(SplittableRandom random, long runTime) {
        return Math.round(runTime * random.nextDouble(1, 2));
    }

    private static long exponential(SplittableRandom random, double meanSeconds) {
        return Math.round(-meanSeconds * Micros.SECOND * StrictMath.log(1 - random.nextDouble()));
    }

    private static ScenarioFactory factoryOf(String settings) {
        return ScenarioFactory.of(SettingsReader.readSchedulerSettings(settings.getBytes(UTF_8)), null);
    }

    private static void compare(
            String title, String settings, List<String> rules, Function<SplittableRandom, List<WorkloadJob>> jobs) {
        for (Scenario scenario : factoryOf(settings).scenarios(rules, List.of())) {
            List<Measures> runs = IntStream.rangeClosed(1, SEEDS)
                    .mapToObj(seed -> scenario.simulate(
                            Workload.of(jobs.apply(new SplittableRandom(seed))), 0, SimulationObserver.NONE))
                    .toList();
            System.out.println(title + ", " + scenario.name()
                    + ": makespan " + SeededRuns.summary(runs, "%,.0f", Measures::makespanSeconds)
                    + " s, mean response " + SeededRuns.summary(runs, "%,.0f", Measures::meanResponseSeconds)
                    + " s, mean wait " + SeededRuns.summary(runs, "%,.0f", Measures::meanWaitSeconds)
                    + " s, longest wait " + SeededRuns.summary(runs, "%,.0f", Measures::maxWaitSeconds)
                    + " s, cost "
                    + SeededRuns.summary(runs, "%,.1f", run -> run.cost().doubleValue())
                    + ", missed deadlines " + SeededRuns.summary(runs, "%,.0f", Measures::missedDeadlines));
        }
    }

    /** The study reports its best case, which the mean over all cases would hide. */
    private static void stallInEachHybridCase() {
        HybridModel model = new HybridModel(HYBRID_REPETITIONS, 1);
        int cases = model.runs() / HYBRID_REPETITIONS;
        List<Scenario> rules = HybridModel.SCENARIOS.scenarios(List.of("first-free", "stall"), List.of());
        double[][] makespans = new double[rules.size()][cases];
        for (int rule = 0; rule < rules.size(); rule++) {
            for (int run = 0; run < model.runs(); run++) {
                makespans[rule][run % cases] += rules.get(rule)
                        .simulate(model, run, SimulationObserver.NONE)
                        .makespanSeconds();
            }
        }
        DoubleSummaryStatistics gains = IntStream.range(0, cases)
                .mapToDouble(each -> 100 * (1 - makespans[1][each] / makespans[0][each]))
                .summaryStatistics();
        System.out.printf(
                Locale.ROOT,
                "hybrid model, gain of stall in each case: %.1f%% to %.1f%%%n",
                gains.getMin(),
                gains.getMax());
    }
}
