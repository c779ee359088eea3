package io.muster.benchmarks;

import io.muster.api.report.Measures;
import io.muster.api.report.SimulationResult;
import io.muster.benchmarks.harness.SeededRuns;
import io.muster.harness.Launcher;
import io.muster.protocol.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;

/** Prints what a mixed workload costs and waits on three shapes, and on workers that are all of the largest shape. */
public final class ShapeBenchmark {
    private static final int JOBS = 5000;
    private static final int SEEDS = 5;
    private static final double MEAN_INTERVAL_SECONDS = 120;
    private static final double MEAN_RUN_SECONDS = 1200;

    private static final String LARGEST = "gpu: {cpu: 8, memory: 32Gi, gpu: 1, pricePerHour: 1.20}";
    private static final String THREE_SHAPES =
            "small: {cpu: 2, memory: 8Gi, pricePerHour: 0.10}, medium: {cpu: 8, memory: 32Gi, pricePerHour: 0.40}, "
                    + LARGEST;

    private ShapeBenchmark() {}

    public static void main(String[] args) throws IOException {
        Path home = Files.createTempDirectory("muster-benchmark-");
        try {
            for (int seed = 1; seed <= SEEDS; seed++) {
                Files.writeString(home.resolve(seed + ".csv"), trace(seed));
            }
            measure(home, "three shapes", THREE_SHAPES);
            measure(home, "largest only", LARGEST);
        } finally {
            Folders.delete(home);
        }
    }

    /** Six jobs in ten are small, three are medium, and one needs GPUs. An estimate is one to three times the run time. */
    private static String trace(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        StringBuilder csv = new StringBuilder("submit,runtime,estimate,tasks,cpus,memory,gpus\n");
        double submit = 0;
        for (int job = 0; job < JOBS; job++) {
            submit += exponential(random, MEAN_INTERVAL_SECONDS);
            double runTime = 1 + exponential(random, MEAN_RUN_SECONDS);
            int tenth = random.nextInt(10);
            String request = tenth < 6 ? "2,4Gi,0" : tenth < 9 ? "8,24Gi,0" : "8,32Gi,1";
            csv.append(String.format(
                    Locale.ROOT,
                    "%.0f,%.0f,%.0f,%d,%s\n",
                    submit,
                    runTime,
                    runTime * random.nextDouble(1, 3),
                    1 << random.nextInt(4),
                    request));
        }
        return csv.toString();
    }

    private static double exponential(SplittableRandom random, double mean) {
        return -mean * StrictMath.log(1 - random.nextDouble());
    }

    private static void measure(Path home, String title, String shapes) throws IOException {
        Path settings = Files.writeString(
                home.resolve("settings.yaml"),
                "pools: {default: {maxWorkers: 64, simulated: {leaseDelay: 90s, releaseDelay: 30s}, shapes: {" + shapes
                        + "}}}");
        Launcher muster = Launcher.ofThisBuild(home);
        Map<String, List<Measures>> byPolicy = new LinkedHashMap<>();
        for (int seed = 1; seed <= SEEDS; seed++) {
            muster.run("simulate", "--json", "--config=" + settings, "--trace=" + home.resolve(seed + ".csv"))
                    .awaitJson(SimulationResult.class)
                    .results()
                    .forEach(row -> byPolicy.computeIfAbsent(row.policy(), policy -> new ArrayList<>())
                            .add(row.measures()));
        }
        byPolicy.forEach((policy, runs) -> System.out.println(title + ", " + policy
                + ": jobs " + SeededRuns.summary(runs, "%,.0f", Measures::jobs)
                + ", cost "
                + SeededRuns.summary(runs, "%,.0f", run -> run.cost().doubleValue())
                + ", busy cost "
                + SeededRuns.summary(runs, "%,.0f", run -> run.busyCost().doubleValue())
                + ", mean wait " + SeededRuns.summary(runs, "%,.0f", Measures::meanWaitSeconds)
                + " s, longest wait " + SeededRuns.summary(runs, "%,.0f", Measures::maxWaitSeconds) + " s"));
    }
}
