package io.muster.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Micros;
import io.muster.api.report.Measures;
import io.muster.settings.LocalityMode;
import io.muster.settings.SchedulerSettings;
import io.muster.settings.SettingsReader;
import io.muster.settings.SimulatedFileSettings;
import io.muster.simulator.engine.Simulation;
import io.muster.simulator.engine.SimulationObserver;
import io.muster.simulator.workload.ProviderDelays;
import io.muster.simulator.workload.WorkloadJob;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.SplittableRandom;

/** Prints the response time and the bytes fetched under each mode of {@code locality}, where it pays and where not. */
public final class LocalityBenchmark {
    private static final int JOBS = 5000;
    private static final int SEEDS = 5;
    private static final int WORKERS = 16;
    private static final int UPLOADS = 16;
    private static final long GIBIBYTE = 1L << 30;
    private static final String FIXED = "minWorkers: " + WORKERS;

    /** {@code load} is the part of the pool's time that the jobs would take if every task fetched its upload. */
    private record Case(
            String title, long bytes, boolean isShared, double runSeconds, int widest, double load, String pool) {}

    private static final List<Case> CASES = List.of(
            new Case("large shared files, short jobs", GIBIBYTE, true, 3, 1, 0.7, FIXED),
            new Case("the same, overloaded", GIBIBYTE, true, 3, 1, 1.5, FIXED),
            new Case("the same, gangs of 1 to 4", GIBIBYTE, true, 3, 4, 0.7, FIXED),
            new Case("the same, leased on demand", GIBIBYTE, true, 3, 1, 0.7, "minWorkers: 0"),
            new Case("small files", 10 << 20, true, 3, 1, 0.7, FIXED),
            new Case("long jobs", GIBIBYTE, true, 600, 1, 0.7, FIXED),
            new Case("files that are never reused", GIBIBYTE, false, 3, 1, 0.7, FIXED));

    private LocalityBenchmark() {}

    public static void main(String[] args) {
        for (Case each : CASES) {
            for (LocalityMode mode : LocalityMode.values()) {
                measure(each, mode);
            }
        }
    }

    private static void measure(Case each, LocalityMode mode) {
        String yaml = "pools: {default: {policy: backfill, locality: '%s', maxWorkers: %d, %s}}"
                .formatted(mode, WORKERS, each.pool);
        SchedulerSettings settings = SettingsReader.readSchedulerSettings(yaml.getBytes(UTF_8));
        DoubleSummaryStatistics response = new DoubleSummaryStatistics();
        DoubleSummaryStatistics cost = new DoubleSummaryStatistics();
        LongSummaryStatistics fetched = new LongSummaryStatistics();
        for (int seed = 1; seed <= SEEDS; seed++) {
            Measures measures = Simulation.run(
                    settings,
                    "default",
                    jobs(each, seed),
                    ProviderDelays.fixed(30 * Micros.SECOND, 10 * Micros.SECOND),
                    new SimulationObserver() {
                        @Override
                        public void filesFetched(long bytes) {
                            fetched.accept(bytes);
                        }
                    });
            response.accept(measures.meanResponseSeconds());
            cost.accept(measures.cost().doubleValue());
        }
        System.out.printf(
                Locale.ROOT,
                "%s, %s: mean response %.2f s (%.2f to %.2f), fetched %.1f GiB, cost %.2f%n",
                each.title,
                mode,
                response.getAverage(),
                response.getMin(),
                response.getMax(),
                (double) fetched.getSum() / GIBIBYTE / SEEDS,
                cost.getAverage());
    }

    /** Arrivals and run times are exponential. An estimate is one to three times the run time. */
    private static List<WorkloadJob> jobs(Case each, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double fetchSeconds = (double) each.bytes / SimulatedFileSettings.DEFAULT.fetchRate();
        double interval = (fetchSeconds + each.runSeconds) * (1 + each.widest) / 2 / WORKERS / each.load;
        List<WorkloadJob> jobs = new ArrayList<>();
        long submit = 0;
        for (int job = 0; job < JOBS; job++) {
            submit += Math.round(random.nextExponential() * interval * Micros.SECOND);
            long runTime = 1 + Math.round(random.nextExponential() * each.runSeconds * Micros.SECOND);
            jobs.add(new WorkloadJob("j" + job, submit, runTime, random.nextInt(1, each.widest + 1))
                    .withEstimate(Math.round(runTime * random.nextDouble(1, 3)), null)
                    .withUpload("u" + (each.isShared ? random.nextInt(UPLOADS) : job), each.bytes));
        }
        return jobs;
    }
}
