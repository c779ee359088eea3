package io.muster.cli.simulate;

import static java.util.Objects.requireNonNull;

import io.muster.api.InvalidInputException;
import io.muster.api.report.PolicyResult;
import io.muster.api.report.SimulationResult;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.page.ResultPage;
import io.muster.cli.results.ComparisonText;
import io.muster.client.Console;
import io.muster.simulator.comparison.Comparison;
import io.muster.simulator.comparison.Scenario;
import io.muster.simulator.engine.SimulationObserver;
import io.muster.simulator.recording.JobsCsv;
import io.muster.simulator.recording.Recording;
import io.muster.simulator.study.HybridModel;
import io.muster.simulator.study.PaperModel;
import io.muster.simulator.trace.Trace;
import io.muster.simulator.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Run the scheduler in virtual time on a trace or on the published workload, and compare policies and settings.",
            "Each pool flag and delay takes a list, such as --alf-threshold 0,2,10, and every combination is tried."
        })
public final class SimulateCommand implements Callable<Integer> {
    private static final List<String> STUDY_FLAGS = List.of("--study", "--jobs", "--runs", "--seed", "--json");
    private static final List<String> MODEL_FLAGS = List.of("--model", "--rate", "--q", "--jobs", "--runs", "--seed");
    private static final List<String> TRACE_FLAGS =
            Stream.concat(Stream.of("--trace"), TraceFlags.HINTS.stream()).toList();

    private static final List<String> HYBRID_FLAGS =
            List.of("--model", "--policy", "--buffer", "--runs", "--seed", "--json");
    private static final List<String> CONFIG_FLAGS =
            List.of("--config", "--pool", "--buffer", "--policy", "--jobs-out", "--json");

    private static final List<String> SPECULATION_FLAGS =
            List.of("--speculate", "--config", "--pool", "--jobs", "--runs", "--seed", "--json");
    private static final List<String> REPLICATION_FLAGS =
            List.of("--replication", "--config", "--pool", "--jobs", "--runs", "--seed", "--json");

    @Mixin
    TraceFlags trace = new TraceFlags();

    @Mixin
    ModelFlags model = new ModelFlags();

    @Mixin
    ConfigFlags config = new ConfigFlags();

    @Mixin
    ScenarioFlags scenarioFlags = new ScenarioFlags();

    @Option(
            names = "--jobs-out",
            paramLabel = "FILE",
            description = "Write policy,id,submit,start,end,tasks for each job.")
    @Nullable
    Path jobsOut;

    @Option(
            names = "--replication",
            paramLabel = "NAMES",
            description = "Count wrong results on an external pool of --config, such as under none,2of2,2of3,adaptive.")
    @Nullable
    String replication;

    @Option(
            names = "--speculate",
            paramLabel = "SHARES",
            description =
                    "Run an array on a pool of --config without speculative copies, and with shares such as 2%%,10%%.")
    @Nullable
    String speculate;

    @Option(names = "--html", paramLabel = "FILE", description = "Write a page of charts that needs no other file.")
    @Nullable
    Path html;

    @Mixin
    OutputFormat format = new OutputFormat();

    @CommandLine.Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        if (model.study) {
            refuseFlags("--study", flag -> !STUDY_FLAGS.contains(flag));
            format.print(StudyRunner.run(model.jobs, model.runs(), model.seed), StudyRunner::print);
        } else if (replication != null) {
            refuseFlags("--replication", flag -> !REPLICATION_FLAGS.contains(flag) && !TRACE_FLAGS.contains(flag));
            refuseFlags("--trace", flag -> trace.isGiven() && flag.equals("--jobs"));
            format.print(ReplicationRunner.run(replication, config, trace, model), ReplicationRunner::print);
        } else if (speculate != null) {
            refuseFlags("--speculate", flag -> !SPECULATION_FLAGS.contains(flag) && !TRACE_FLAGS.contains(flag));
            refuseFlags("--trace", flag -> trace.isGiven() && flag.equals("--jobs"));
            format.print(SpeculationRunner.run(speculate, config, trace, model), SpeculationRunner::print);
        } else if (model.isHybrid()) {
            refuseFlags("--model hybrid", flag -> !HYBRID_FLAGS.contains(flag));
            compare(
                    new Comparison(
                            null,
                            new HybridModel(model.runs(), model.seed),
                            scenarioFlags.scenarios(HybridModel.SCENARIOS, config.buffers)),
                    "",
                    Map.of(),
                    List.of());
        } else if (trace.isGiven()) {
            refuseFlags("--trace", MODEL_FLAGS::contains);
            List<Scenario> scenarios = scenarios(Map.of());
            // Every scenario gets the same jobs. Otherwise a small pool would look cheap because it refuses wide jobs.
            TraceNotes notes = trace.read(scenarios);
            Trace jobs = notes.replayed();
            compare(
                    new Comparison(null, Workload.of(jobs.jobs()), scenarios),
                    trace.name(),
                    jobs.skipped(),
                    notes.caveats());
        } else if (model.model != null) {
            refuseFlags("--model", TRACE_FLAGS::contains);
            PaperModel paper = model.paper();
            List<Scenario> scenarios = scenarios(PaperModel.POOL_DEFAULTS);
            InvalidInputException.check(
                    smallestPool(scenarios) >= PaperModel.MAX_WIDTH,
                    config.file == null ? "--max-workers" : "maxWorkers",
                    "must be at least 32, the width of the model's widest job");
            compare(
                    new Comparison(null, paper, scenarios),
                    "the published workload at rate " + paper.rate() + " and q " + paper.q(),
                    Map.of(),
                    List.of());
        } else {
            throw new InvalidInputException("simulate needs --trace FILE, --model paper, --model hybrid or --study");
        }
        return 0;
    }

    private List<Scenario> scenarios(Map<String, String> publishedDefaults) {
        if (config.file == null) {
            InvalidInputException.check(
                    config.pool == null && config.buffers.isEmpty(),
                    config.pool == null ? "--buffer" : "--pool",
                    "needs --config");
            return scenarioFlags.scenarios(publishedDefaults);
        }
        refuseFlags(
                "--config",
                flag -> Stream.of(CONFIG_FLAGS, MODEL_FLAGS, TRACE_FLAGS).noneMatch(allowed -> allowed.contains(flag)));
        return scenarioFlags.scenarios(config.read(config.file), config.buffers);
    }

    private void compare(Comparison comparison, String source, Map<String, Long> skipped, List<String> caveats)
            throws IOException {
        InvalidInputException.check(
                jobsOut == null
                        || (comparison.workload().runs() == 1
                                && comparison.scenarios().stream()
                                        .allMatch(scenario ->
                                                scenario.variedSettings().isEmpty())),
                "--jobs-out",
                "needs --runs 1 and one value for each setting, as its rows name only the policy");
        try (OutputFile csv = jobsOut == null ? null : new OutputFile("--jobs-out", jobsOut, trace.files());
                OutputFile page = html == null ? null : new OutputFile("--html", html, trace.files())) {
            Map<Integer, Recording> recordings = new ConcurrentHashMap<>();
            SimulationResult result = new SimulationResult(
                    skipped,
                    run(
                            comparison,
                            csv,
                            (scenario, run) -> page == null || run > 0
                                    ? SimulationObserver.NONE
                                    : recordings.computeIfAbsent(
                                            scenario,
                                            absent -> new Recording(
                                                    comparison.workload().jobs(0)))));
            String summary = SimulationSummary.of(comparison);
            if (page != null) {
                new ResultPage(source, summary, caveats, comparison.scenarios(), result, recordings)
                        .write(page.writer());
                page.commit();
            }
            format.print(result, same -> {
                Console.print(summary);
                ComparisonText.print(result.results());
            });
        }
    }

    private static List<PolicyResult> run(
            Comparison comparison, @Nullable OutputFile csv, Comparison.ObserverFactory recorders) throws IOException {
        try (ProgressBar progress = new ProgressBar(comparison.jobsToSimulate(), "jobs")) {
            if (csv == null) {
                return comparison.runInParallel((scenario, run) -> progress.andThen(recorders.of(scenario, run)));
            }
            List<PolicyResult> results;
            try (JobsCsv jobsCsv = new JobsCsv(csv.writer())) {
                results = comparison.runSequentially((scenario, run) -> progress.andThen(recorders.of(scenario, run))
                        .andThen(jobsCsv.observer(
                                comparison.scenarios().get(scenario).name())));
            }
            csv.commit();
            return results;
        }
    }

    private static int smallestPool(List<Scenario> scenarios) {
        return scenarios.stream().mapToInt(Scenario::maxJobWidth).min().orElseThrow();
    }

    private void refuseFlags(String given, Predicate<String> clashes) {
        for (CommandLine.Model.OptionSpec flag :
                requireNonNull(spec).commandLine().getParseResult().matchedOptions()) {
            InvalidInputException.check(
                    !clashes.test(flag.longestName()), flag.longestName(), "cannot go with " + given);
        }
    }
}
