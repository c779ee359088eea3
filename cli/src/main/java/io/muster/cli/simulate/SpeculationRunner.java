package io.muster.cli.simulate;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.api.report.SpeculationResult;
import io.muster.cli.console.Table;
import io.muster.cli.console.Units;
import io.muster.simulator.comparison.ScenarioFactory;
import io.muster.simulator.study.SpeculationStudy;
import io.muster.simulator.workload.WorkloadJob;
import java.util.List;
import java.util.Locale;
import java.util.function.LongFunction;

/** Runs {@code muster simulate --speculate}, and prints its table. */
final class SpeculationRunner {
    private SpeculationRunner() {}

    static SpeculationResult run(String shares, ConfigFlags config, TraceFlags trace, ModelFlags model) {
        if (config.file == null) {
            throw new InvalidInputException(
                    "--speculate needs --config with a backfill pool, such as examples/slow-workers.yaml");
        }
        ScenarioFactory target = config.read(config.file);
        return new SpeculationStudy(
                        target.settings(),
                        target.target(),
                        trace.isGiven() ? jobsOf(trace, target) : SpeculationStudy.evenArray(model.jobs),
                        model.runs(),
                        model.seed)
                .run(ScenarioFlags.split(shares));
    }

    private static LongFunction<List<WorkloadJob>> jobsOf(TraceFlags trace, ScenarioFactory target) {
        List<WorkloadJob> read = trace.read(
                        target.scenarios(target.policyOrRuleNames().subList(0, 1), List.of()))
                .replayed()
                .jobs();
        List<WorkloadJob> jobs =
                read.stream().anyMatch(job -> job.element() != null) ? read : SpeculationStudy.asOneArray(read);
        return seed -> jobs;
    }

    static void print(SpeculationResult result) {
        SpeculationResult.Row without = result.results().get(0);
        Table table = new Table("SPECULATE", "MAKESPAN", "CHANGE", "WORKER TIME", "COST", "COPIES", "WON");
        result.results()
                .forEach(row -> table.add(
                        row.speculate(),
                        Units.seconds(row.makespanSeconds()),
                        change(without.makespanSeconds(), row.makespanSeconds()),
                        change(without.busySeconds(), row.busySeconds()),
                        change(without.cost(), row.cost()),
                        Text.number(row.copies()),
                        Text.number(row.copiesThatWon())));
        table.print();
    }

    private static String change(double from, double to) {
        return String.format(Locale.ROOT, "%+.1f%%", from == 0 ? 0 : 100 * (to / from - 1));
    }
}
