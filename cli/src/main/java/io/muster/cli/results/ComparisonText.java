package io.muster.cli.results;

import io.muster.api.report.PolicyResult;
import io.muster.cli.console.Table;
import io.muster.cli.console.Units;
import io.muster.client.Console;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Prints simulated results as a table with one row for each scenario. */
public final class ComparisonText {
    private ComparisonText() {}

    public static void print(List<PolicyResult> rows) {
        List<String> settings = ResultText.variedSettingsOf(rows);
        boolean sweep = !settings.isEmpty() && rows.get(0).pools().isEmpty();
        Stream<String> headings =
                ResultText.headings(settings).stream().map(heading -> heading.toUpperCase(Locale.ROOT));
        Table table = new Table(
                Stream.concat(headings, Stream.of(sweep ? "UNBEATEN" : "")).toArray(String[]::new));
        for (PolicyResult row : rows) {
            table.add(Stream.concat(
                            new ResultText(row).cells(settings).stream(), Stream.of(sweep && row.pareto() ? "*" : ""))
                    .toArray());
        }
        table.print();
        if (!rows.get(0).pools().isEmpty()) {
            printPools(rows);
        } else if (sweep) {
            Console.print(
                    "* No other row beats it on both cost and response. Gains and CPE are against the first row.");
        } else {
            String baseline = rows.get(0).policy().toUpperCase(Locale.ROOT);
            rows.stream().skip(1).forEach(row -> {
                String policy = row.policy().toUpperCase(Locale.ROOT);
                Console.print("CPE of " + policy + " against " + baseline + ": " + new ResultText(row).cpe()
                        + " (positive favours " + policy + ")");
            });
        }
        if (!rows.get(0).shapes().isEmpty()) {
            printShapes(rows);
        }
        explainIntervals(rows);
    }

    private static void printShapes(List<PolicyResult> rows) {
        Table table = new Table("POLICY", "SHAPE", "JOBS", "MEAN WAIT", "BUSY", "LEASE TIME", "COST");
        for (PolicyResult row : rows) {
            row.shapes()
                    .forEach((shape, measures) -> table.add(
                            nameOf(row),
                            shape,
                            measures.jobs(),
                            Units.seconds(measures.meanWaitSeconds()),
                            Units.seconds(measures.busySeconds()),
                            Units.seconds(measures.leaseSeconds()),
                            Units.money(measures.cost())));
        }
        Console.print("");
        table.print();
        Console.print("With shapes, the lease gain weights each hour by its price.");
    }

    private static String nameOf(PolicyResult row) {
        return (row.policy() + " " + String.join(" ", row.settings().values())).strip();
    }

    private static void printPools(List<PolicyResult> rows) {
        Table table = new Table(Stream.concat(
                        Stream.of("POLICY", "MAKESPAN", "GAIN"),
                        rows.get(0).pools().keySet().stream()
                                .flatMap(pool -> Stream.of("JOBS IN " + pool, "COST OF " + pool)))
                .toArray(String[]::new));
        double baseline = rows.get(0).measures().makespanSeconds();
        for (PolicyResult row : rows) {
            double makespan = row.measures().makespanSeconds();
            table.add(Stream.concat(
                            Stream.of(
                                    nameOf(row),
                                    Units.seconds(makespan),
                                    Units.percent(baseline == 0 ? 0 : 100 * (1 - makespan / baseline))),
                            row.pools().values().stream()
                                    .flatMap(pool -> Stream.of(Long.toString(pool.jobs()), Units.money(pool.cost()))))
                    .toArray());
        }
        Console.print("");
        table.print();
        if (rows.get(0).shapes().isEmpty()) {
            Console.print("The lease gain and CPE count hours, whatever they cost. To compare prices, read the cost.");
        }
    }

    public static void explainIntervals(List<PolicyResult> rows) {
        if (rows.get(0).confidence95() != null) {
            Console.print("\u00b1 gives the 95% confidence interval over the runs.");
        }
    }
}
