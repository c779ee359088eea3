package io.muster.cli.pools;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Names;
import io.muster.api.Text;
import io.muster.api.document.Scalars;
import io.muster.api.report.Measures;
import io.muster.api.report.PolicyResult;
import io.muster.api.report.SimulationResult;
import io.muster.api.settings.PolicyName;
import io.muster.api.settings.PoolSettings;
import io.muster.cli.DurationFlag;
import io.muster.cli.show.Console;
import io.muster.cli.show.Format;
import io.muster.cli.show.ReportText;
import io.muster.cli.show.Units;
import io.muster.simulator.Arrival;
import io.muster.simulator.Comparison;
import io.muster.simulator.Delays;
import io.muster.simulator.PaperModel;
import io.muster.simulator.Runs;
import io.muster.simulator.Simulation;
import io.muster.simulator.trace.CsvTrace;
import io.muster.simulator.trace.JobsCsv;
import io.muster.simulator.trace.Trace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description =
                "Run the scheduler in virtual time on a trace or on the published workload, and compare policies.")
public final class SimulateCommand implements Callable<Integer> {
    private static final String MAX_WORKERS = "120";

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description = "A CSV file with the columns id,submit,runtime,tasks; times in seconds.")
    @Nullable
    Path trace;

    @Mixin
    ModelFlags model = new ModelFlags();

    @Option(names = "--policy", paramLabel = "NAMES", description = "The first is the baseline (default: afcfs,ljfs).")
    String policies = "afcfs,ljfs";

    @Mixin
    PoolFlags poolFlags = new PoolFlags();

    @Option(
            names = "--lease-delay",
            paramLabel = "TIME",
            converter = DurationFlag.class,
            description = "Until a worker is ready (default: 0s; 0 to 0.2s in the model).")
    @Nullable
    Duration leaseDelay;

    @Option(
            names = "--release-delay",
            paramLabel = "TIME",
            converter = DurationFlag.class,
            description = "Until a worker is gone (default: 0s; 0 to 0.2s in the model).")
    @Nullable
    Duration releaseDelay;

    @Option(
            names = "--jobs-out",
            paramLabel = "FILE",
            description = "Write policy,id,submit,start,end,tasks for each job.")
    @Nullable
    Path jobsOut;

    @Mixin
    Format format = new Format();

    /** One simulation, with or without a record of its jobs. */
    private interface Runner {
        Measures run(PoolSettings pool, Iterator<Arrival> jobs, Delays delays);
    }

    @Override
    public Integer call() throws IOException {
        Optional<PaperModel> paper = model.paper();
        InvalidInputException.check(
                paper.isPresent() != (trace != null), "simulate", "needs either --trace FILE or --model paper");
        InvalidInputException.check(jobsOut == null || model.runs() == 1, "--jobs-out", "needs --runs 1");
        PoolSettings pool = pool(paper.isPresent());
        List<PolicyName> names = policies();
        Trace jobs = trace == null
                ? new Trace(List.of(), Map.of())
                : CsvTrace.read(trace).fitting(pool.maxWorkers());
        long meanLeaseDelay =
                leaseDelay != null ? Micros.of(leaseDelay) : paper.isPresent() ? PaperModel.MEAN_DELAY : 0;
        List<PolicyResult> results;
        try (JobsCsv csv = openJobsOut()) {
            Runner runner = csv == null
                    ? (each, arrivals, delays) -> Simulation.run(each, arrivals, delays, Simulation.Observer.NONE)
                    : csv::record;
            results = Comparison.of(
                    null,
                    pool,
                    names,
                    meanLeaseDelay,
                    each -> paper.isPresent()
                            ? runModel(paper.get(), each, runner)
                            : runner.run(each, jobs.jobs().iterator(), delays(() -> 0, () -> 0)));
        }
        jobs.skipped()
                .forEach((cause, count) -> Console.note("muster: skipped " + Text.count(count, "job") + ": " + cause));
        format.print(new SimulationResult(jobs.skipped(), results), result -> {
            Console.print(Text.count(results.get(0).measures().jobs(), "job") + " on at most "
                    + Text.count(pool.maxWorkers(), "worker") + " at " + Units.price(pool.pricePerHour())
                    + " a worker-hour, with an ALF threshold of " + Text.number(pool.alfThreshold()));
            ReportText.printComparison(results);
        });
        return 0;
    }

    /** Each run has its own seed, which gives every policy the same jobs. */
    private Measures runModel(PaperModel paper, PoolSettings pool, Runner runner) {
        return Runs.mean(model.seeds().parallelStream()
                .map(seed -> {
                    SplittableRandom random = new SplittableRandom(seed);
                    Iterator<Arrival> arrivals = paper.arrivals(random.split());
                    return runner.run(
                            pool, arrivals, delays(PaperModel.delay(random.split()), PaperModel.delay(random.split())));
                })
                .toList());
    }

    private PoolSettings pool(boolean paper) {
        Map<String, String> settings = poolFlags.settings();
        settings.putIfAbsent("maxWorkers", MAX_WORKERS);
        if (paper) {
            PaperModel.POOL.forEach(settings::putIfAbsent);
        }
        PoolSettings pool = PoolSettings.of(Names.DEFAULT, settings);
        InvalidInputException.check(
                !paper || pool.maxWorkers() >= PaperModel.WIDEST,
                "--max-workers",
                "must be at least 32, the width of the model's widest job");
        return pool;
    }

    private List<PolicyName> policies() {
        try {
            return Stream.of(policies.split(",", -1))
                    .map(name -> Scalars.choice(name, PolicyName.class))
                    .toList();
        } catch (InvalidInputException e) {
            throw e.at("--policy");
        }
    }

    private Delays delays(LongSupplier defaultLease, LongSupplier defaultRelease) {
        return new Delays(fixedOr(leaseDelay, defaultLease), fixedOr(releaseDelay, defaultRelease));
    }

    private static LongSupplier fixedOr(@Nullable Duration given, LongSupplier otherwise) {
        return given == null ? otherwise : () -> Micros.of(given);
    }

    private @Nullable JobsCsv openJobsOut() {
        try {
            InvalidInputException.check(
                    jobsOut == null || trace == null || !Files.exists(jobsOut) || !Files.isSameFile(jobsOut, trace),
                    "--jobs-out",
                    "would overwrite the trace");
            return jobsOut == null ? null : new JobsCsv(Files.newBufferedWriter(jobsOut));
        } catch (IOException e) {
            throw new InvalidInputException("--jobs-out: cannot write " + jobsOut
                    + (e instanceof NoSuchFileException ? ": its folder does not exist" : ""));
        }
    }
}
