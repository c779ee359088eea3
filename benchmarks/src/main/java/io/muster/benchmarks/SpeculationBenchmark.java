package io.muster.benchmarks;

import io.muster.api.report.SpeculationResult;
import io.muster.harness.Launcher;
import io.muster.protocol.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;

/** Prints what speculative copies do to the makespan and the cost of one array on 100 workers. */
public final class SpeculationBenchmark {
    private static final int SEEDS = 20;
    private static final double MEAN_RUN_SECONDS = 600;

    private record Case(String title, int elements, boolean isUneven, double slowShare, double slowdown, String pool) {
        Case(String title, int elements, boolean isUneven, double slowShare, double slowdown) {
            this(title, elements, isUneven, slowShare, slowdown, "");
        }
    }

    private static final List<Case> CASES = List.of(
            new Case("100 elements, slowdown 4", 100, false, 0.1, 4),
            new Case("100 elements, slowdown 4, idleTimeout 10m", 100, false, 0.1, 4, "idleTimeout: 10m, "),
            new Case("200 elements, slowdown 4", 200, false, 0.1, 4),
            new Case("300 elements, slowdown 2", 300, false, 0.1, 2),
            new Case("300 elements, slowdown 4", 300, false, 0.1, 4),
            new Case("300 elements, slowdown 8", 300, false, 0.1, 8),
            new Case("500 elements, slowdown 4", 500, false, 0.1, 4),
            new Case("10,000 elements, slowdown 4", 10_000, false, 0.1, 4),
            new Case("300 uneven elements, no slow worker", 300, true, 0, 1));

    private SpeculationBenchmark() {}

    public static void main(String[] args) throws IOException {
        Path home = Files.createTempDirectory("muster-benchmark-");
        try {
            for (Case each : CASES) {
                measure(home, each);
            }
        } finally {
            Folders.delete(home);
        }
    }

    private static void measure(Path home, Case each) throws IOException {
        Path settings = Files.writeString(
                home.resolve("settings.yaml"),
                "pools: {default: {policy: backfill, maxWorkers: 100, " + each.pool()
                        + "simulated: {leaseDelay: 90s, releaseDelay: 30s, slowWorkers: {share: " + each.slowShare()
                        + ", slowdown: " + each.slowdown() + "}}}}");
        Launcher muster = Launcher.ofThisBuild(home);
        List<SpeculationResult> results = new ArrayList<>();
        for (int seed = 1; seed <= (each.isUneven() ? SEEDS : 1); seed++) {
            String jobs = each.isUneven()
                    ? "--trace=" + Files.writeString(home.resolve("trace.csv"), unevenTrace(each.elements(), seed))
                    : "--jobs=" + each.elements();
            String runs = "--runs=" + (each.isUneven() ? 1 : SEEDS);
            results.add(muster.run("simulate", "--json", "--speculate=10%", "--config=" + settings, jobs, runs)
                    .awaitJson(SpeculationResult.class));
        }
        System.out.printf(
                Locale.ROOT,
                "%s: makespan %.1f to %.1f min (%s), worker time %s, cost %s, %.1f copies, %.1f won%n",
                each.title(),
                mean(results, 0, SpeculationResult.Row::makespanSeconds) / 60,
                mean(results, 1, SpeculationResult.Row::makespanSeconds) / 60,
                change(results, SpeculationResult.Row::makespanSeconds),
                change(results, SpeculationResult.Row::busySeconds),
                change(results, SpeculationResult.Row::cost),
                mean(results, 1, SpeculationResult.Row::copies),
                mean(results, 1, SpeculationResult.Row::copiesThatWon));
    }

    /** The run times are exponential, so about a third of the elements take half as long again as the median. */
    private static String unevenTrace(int elements, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        StringBuilder csv = new StringBuilder("submit,runtime,tasks\n");
        for (int element = 0; element < elements; element++) {
            double runTime = 1 - MEAN_RUN_SECONDS * StrictMath.log(1 - random.nextDouble());
            csv.append(String.format(Locale.ROOT, "0,%.0f,1\n", runTime));
        }
        return csv.toString();
    }

    private static double mean(
            List<SpeculationResult> results, int row, ToDoubleFunction<SpeculationResult.Row> figure) {
        return results.stream()
                .map(result -> result.results().get(row))
                .mapToDouble(figure)
                .average()
                .orElseThrow();
    }

    private static String change(List<SpeculationResult> results, ToDoubleFunction<SpeculationResult.Row> figure) {
        return String.format(Locale.ROOT, "%+.1f%%", 100 * (mean(results, 1, figure) / mean(results, 0, figure) - 1));
    }
}
