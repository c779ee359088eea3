package io.muster.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.report.Measures;
import io.muster.settings.SchedulerSettings;
import io.muster.settings.SettingsReader;
import io.muster.simulator.engine.Simulation;
import io.muster.simulator.engine.SimulationObserver;
import io.muster.simulator.workload.ProviderDelays;
import io.muster.simulator.workload.WorkloadJob;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;

/** The measures of one settings file, simulated on the workloads of several seeds. */
public record SeededRuns(List<Measures> runs) {
    private static final int SEEDS = 5;

    public static SeededRuns of(String yaml, String target, Function<SplittableRandom, List<WorkloadJob>> workload) {
        SchedulerSettings settings = SettingsReader.readSchedulerSettings(yaml.getBytes(UTF_8));
        return new SeededRuns(LongStream.rangeClosed(1, SEEDS)
                .mapToObj(seed -> Simulation.run(
                        settings,
                        target,
                        workload.apply(new SplittableRandom(seed)),
                        ProviderDelays.fixed(0, 0),
                        SimulationObserver.NONE))
                .toList());
    }

    public static long exponential(SplittableRandom random, long mean) {
        return Math.round(-mean * StrictMath.log(1 - random.nextDouble()));
    }

    /** The mean, followed by the range over the seeds. */
    public String summary(String format, ToDoubleFunction<Measures> measure) {
        return summary(runs, format, measure);
    }

    /** The same, for runs of any kind. */
    public static <T> String summary(List<T> runs, String format, ToDoubleFunction<T> measure) {
        DoubleSummaryStatistics all = runs.stream().mapToDouble(measure).summaryStatistics();
        return String.format(
                Locale.ROOT,
                format + " (" + format + " to " + format + ")",
                all.getAverage(),
                all.getMin(),
                all.getMax());
    }
}
