package io.muster.cli.results;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.muster.api.Amounts;
import io.muster.api.Text;
import io.muster.api.report.Losses;
import io.muster.api.report.Measures;
import io.muster.api.report.PolicyResult;
import io.muster.api.report.PreviousPeriod;
import io.muster.api.report.Report;
import io.muster.cli.console.Table;
import io.muster.cli.console.Units;
import io.muster.client.Console;
import io.muster.simulator.tuning.Tuner;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints a cost report as text. */
public final class ReportText {
    private static final String RESERVED = "OF IT RESERVED";
    private static final String IDLE_TIMEOUT_NOTE =
            "A replay that switches to or from backfill uses its policy's default idleTimeout, not the pool's.";

    private ReportText() {}

    public static void print(Report report) {
        Measures measures = report.measures();
        Console.print(Units.period(report.from(), report.to(), zoneOf(report)));
        report.prices()
                .forEach((pool, prices) -> Console.print(
                        "Pool " + pool + " at " + describePrices(prices) + " " + report.currency() + " a worker-hour"));
        Console.print("");
        Table table = new Table()
                .add("Jobs", measures.jobs())
                .add(
                        "Wait time",
                        Units.seconds(measures.meanWaitSeconds()) + " mean, " + Units.seconds(measures.maxWaitSeconds())
                                + " longest")
                .add(
                        "Response time",
                        Units.seconds(measures.meanResponseSeconds()) + " mean, "
                                + Units.seconds(measures.p99ResponseSeconds()) + " at the 99th percentile")
                .add("Slowdown", Text.number(measures.meanSlowdown()) + " mean")
                .add(
                        "Lease time",
                        breakdown(
                                        Units::seconds,
                                        measures.leaseSeconds(),
                                        measures.busySeconds(),
                                        measures.idleSeconds(),
                                        measures.overheadSeconds())
                                + describeUnscheduled(measures))
                .add("Idleness", percent(measures.idleness()) + " of ready workers' time")
                .add("Deadlines", describeDeadlines(measures))
                .add("Share violation", percent(measures.shareViolation()) + " of jobs' time");
        if (measures.monotony() != null) {
            table.add(
                    "Monotony", String.format(Locale.ROOT, "%.3f, from 0 to 1; lower is better", measures.monotony()));
        }
        addCosts(table, report);
        table.print();
        if (!report.groups().isEmpty()) {
            Console.print("");
            printGroups(report.groups(), Units.decimalsOf(measures.cost()));
        }
        requireNonNullElse(report.comparison(), List.<PolicyResult>of()).stream()
                .collect(groupingBy(row -> requireNonNull(row.pool()), LinkedHashMap::new, Collectors.toList()))
                .forEach((pool, rows) -> {
                    Console.print("");
                    Console.print(
                            "Simulated: " + Text.count(rows.get(0).measures().jobs(), "job") + " of pool " + pool
                                    + " replayed with its measured lease delay of "
                                    + Units.seconds(rows.get(0).leaseDelaySeconds()));
                    ComparisonText.print(rows);
                    Console.print(IDLE_TIMEOUT_NOTE);
                    Tuner.whyTooFew(rows.get(0).measures().jobs()).ifPresent(Console::print);
                });
    }

    private static ZoneId zoneOf(Report report) {
        return report.timeZone() == null ? ZoneId.systemDefault() : ZoneId.of(report.timeZone());
    }

    private static String describeDeadlines(Measures measures) {
        return measures.missedDeadlines() == 0
                ? "none missed"
                : Text.count(measures.missedDeadlines(), "deadline") + " missed, by jobs that took "
                        + percent(measures.waste()) + " of all jobs' time";
    }

    /** The shown parts add up to the shown total, and an amount that stands in two lines is rounded once. */
    private static void addCosts(Table table, Report report) {
        Measures measures = report.measures();
        int decimals = Units.decimalsOf(measures.cost());
        List<BigDecimal> parts = Amounts.roundParts(
                List.of(measures.busyCost(), measures.idleCost(), measures.overheadCost(), measures.topUpCost()),
                decimals);
        table.add(
                "Cost (" + report.currency() + ")",
                breakdown(BigDecimal::toPlainString, sum(parts), parts.get(0), parts.get(1), parts.get(2))
                        + (measures.topUpCost().signum() == 0
                                ? ""
                                : " + " + parts.get(3).toPlainString() + " to reach minimumBilled"));
        BigDecimal reserved = measures.unusedReservationCost();
        if (reserved != null) {
            table.add(
                    "Unused reservations",
                    Units.seconds(measures.unusedReservationSeconds())
                            + " of the idle time, for which their queues pay "
                            + reserved.setScale(decimals, RoundingMode.HALF_UP)
                                    .min(parts.get(1))
                                    .toPlainString());
        }
        Losses losses = report.losses();
        if (losses != null) {
            List<BigDecimal> ofJobs =
                    Amounts.roundParts(List.of(losses.failed(), losses.preempted(), losses.unused()), decimals);
            BigDecimal ofWorkers = sum(parts.subList(1, parts.size()));
            table.add(
                    "Lost (" + report.currency() + ")",
                    ofWorkers.add(sum(ofJobs)).toPlainString() + " = " + ofWorkers.toPlainString()
                            + " idle and overhead + " + ofJobs.get(0).toPlainString() + " failed or lost attempts + "
                            + ofJobs.get(1).toPlainString() + " preempted attempts + "
                            + ofJobs.get(2).toPlainString() + " unused resources");
        }
        PreviousPeriod previous = report.previous();
        if (previous != null) {
            table.add("Period before", describe(previous, measures.cost(), zoneOf(report)));
        }
    }

    private static String describe(PreviousPeriod previous, BigDecimal cost, ZoneId zone) {
        String before = Units.money(previous.cost()) + " from " + Units.time(previous.from(), zone) + " to "
                + Units.time(previous.to(), zone);
        Double change = previous.changePercent();
        if (change == null) {
            return before;
        }
        return before + "; this period is " + Units.percent(change)
                + (previous.comparedCost().compareTo(cost) == 0
                        ? ""
                        : ", with " + Units.money(previous.comparedCost()) + " until "
                                + Units.time(previous.comparedUntil(), zone));
    }

    private static BigDecimal sum(List<BigDecimal> amounts) {
        return amounts.stream().reduce(BigDecimal::add).orElseThrow();
    }

    private static void printGroups(List<Report.Group> groups, int decimals) {
        Iterator<BigDecimal> costs = Amounts.roundParts(
                        groups.stream().map(group -> group.measures().cost()).toList(), decimals)
                .iterator();
        Stream<String> dimensions = groups.get(0).key().keySet().stream().map(name -> name.toUpperCase(Locale.ROOT));
        Table table = new Table(Stream.concat(
                                dimensions,
                                Stream.of("JOBS", "MEAN RESPONSE", "BUSY", "IDLE", RESERVED, "OVERHEAD", "COST"))
                        .toArray(String[]::new))
                .hideIfEmpty(RESERVED);
        for (Report.Group group : groups) {
            Measures measures = group.measures();
            Stream<@Nullable Object> figures = Stream.<@Nullable Object>of(
                    measures.jobs(),
                    Units.seconds(measures.meanResponseSeconds()),
                    Units.seconds(measures.busySeconds()),
                    Units.seconds(measures.idleSeconds()),
                    measures.unusedReservationCost() == null
                            ? null
                            : Units.seconds(measures.unusedReservationSeconds()),
                    Units.seconds(measures.overheadSeconds()),
                    costs.next().toPlainString());
            table.add(Stream.concat(group.key().values().stream(), figures).toArray());
        }
        table.print();
    }

    private static String describeUnscheduled(Measures measures) {
        return measures.unscheduledSeconds() == 0
                ? ""
                : ", of which " + Units.seconds(measures.unscheduledSeconds()) + " without a machine, at no cost";
    }

    private static String percent(double fraction) {
        return Text.number(100 * fraction) + "%";
    }

    private static <T> String breakdown(Function<T, String> unit, T total, T busy, T idle, T overhead) {
        return unit.apply(total) + " = " + unit.apply(busy) + " busy + " + unit.apply(idle) + " idle + "
                + unit.apply(overhead) + " overhead";
    }

    private static String describePrices(List<BigDecimal> prices) {
        return prices.size() <= 2
                ? prices.stream().map(Units::price).collect(joining(" and "))
                : prices.size() + " prices from " + Units.price(Collections.min(prices)) + " to "
                        + Units.price(Collections.max(prices));
    }
}
