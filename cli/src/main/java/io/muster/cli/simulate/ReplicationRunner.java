package io.muster.cli.simulate;

import io.muster.api.InvalidInputException;
import io.muster.api.report.ReplicationResult;
import io.muster.cli.console.Table;
import io.muster.cli.console.Units;
import io.muster.simulator.comparison.ScenarioFactory;
import io.muster.simulator.study.ReplicationStudy;
import io.muster.simulator.workload.WorkloadJob;
import java.util.List;
import java.util.Locale;
import java.util.function.LongFunction;

/** Runs {@code muster simulate --replication}, and prints its table. */
final class ReplicationRunner {
    private ReplicationRunner() {}

    static ReplicationResult run(String names, ConfigFlags config, TraceFlags trace, ModelFlags model) {
        if (config.file == null) {
            throw new InvalidInputException(
                    "--replication needs --config with an external pool, such as examples/volunteers.yaml");
        }
        ScenarioFactory target = config.read(config.file);
        return new ReplicationStudy(
                        target.settings(),
                        target.target(),
                        trace.isGiven() ? jobsOf(trace, target) : ReplicationStudy.bagOf(model.jobs),
                        model.runs(),
                        model.seed)
                .run(ScenarioFlags.split(names));
    }

    private static LongFunction<List<WorkloadJob>> jobsOf(TraceFlags trace, ScenarioFactory target) {
        List<WorkloadJob> jobs = trace.read(
                        target.scenarios(target.policyOrRuleNames().subList(0, 1), List.of()))
                .replayed()
                .jobs();
        long gangs = jobs.stream().filter(job -> job.tasks() > 1).count();
        InvalidInputException.check(
                gangs == 0, "--replication", "needs jobs of one task, but " + gangs + " of the trace's have more");
        return seed -> jobs;
    }

    static void print(ReplicationResult result) {
        Table table = new Table("REPLICATION", "JOBS", "WRONG ACCEPTED", "NO QUORUM", "EXTRA WORK", "MAKESPAN");
        result.results()
                .forEach(row -> table.add(
                        row.replication(),
                        row.jobs(),
                        String.format(Locale.ROOT, "%d (%.3f%%)", row.wrong(), 100.0 * row.wrong() / row.jobs()),
                        row.failed(),
                        Units.percent(row.extraWorkPercent()),
                        Units.seconds(row.makespanSeconds())));
        table.print();
    }
}
