package io.muster.dispatcher.dashboard;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.Micros;
import io.muster.api.report.BudgetForecast;
import io.muster.api.report.BudgetView;
import io.muster.api.report.JobCostList;
import io.muster.api.report.Losses;
import io.muster.api.report.PreviousPeriod;
import io.muster.dispatcher.budget.Budgets;
import io.muster.dispatcher.budget.MonthForecast;
import io.muster.dispatcher.history.HistoryAnswer;
import io.muster.dispatcher.history.JobHistory;
import io.muster.dispatcher.report.CostStatement;
import io.muster.dispatcher.report.JobCostReports;
import io.muster.dispatcher.report.NamedPeriod;
import io.muster.dispatcher.report.Period;
import io.muster.dispatcher.report.PeriodComparison;
import io.muster.dispatcher.report.PeriodText;
import io.muster.dispatcher.report.UsageCalculator;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Bill;
import io.muster.settings.Settings;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The data of the dashboard's Cost page.
 *
 * @param dates the period, as it is written in the name of an export
 * @param forecast of this month's bill; null while there is too little to go on
 * @param ratePerHour the hourly price of the workers that are leased now and have a machine
 * @param unscheduledWorkers how many of the leased workers have no machine
 * @param unscheduledSeconds the period's lease time without a machine, which costs nothing
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record CostPage(
        String dates,
        BigDecimal today,
        BigDecimal thisMonth,
        @Nullable BudgetForecast forecast,
        BigDecimal ratePerHour,
        int leasedWorkers,
        long unscheduledWorkers,
        double unscheduledSeconds,
        CostParts total,
        @Nullable PreviousPeriod previous,
        Losses losses,
        String step,
        List<Step> steps,
        List<CostBreakdown> breakdowns,
        JobCostList dearest,
        List<BudgetView> budgets) {

    private static final int MAX_JOBS = 10;

    /** One bar of the chart. */
    public record Step(Instant from, Instant to, CostParts parts) {}

    /**
     * What the user has chosen.
     *
     * @param open the breakdowns that show all their rows
     */
    public record Choices(ChartPeriod period, CostStatement.Idle idle, List<String> open) {}

    public static CostPage of(
            Settings settings,
            UsageCalculator calculator,
            JobHistory history,
            Choices choices,
            Consumer<String> caveats) {
        ZoneId zone = settings.timeZone();
        Period period = choices.period().period();
        List<Period> steps = period.split(choices.period().step(), zone, calculator.now());
        CostStatement statement = CostStatement.of(calculator, steps, pool -> true, choices.idle());
        Bill total = statement.total();
        Optional<PeriodComparison> comparison =
                PeriodComparison.of(choices.period().named(), calculator, zone);

        HistoryAnswer<JobCostReports.Overview> jobs =
                new JobCostReports(history, calculator, settings).overview(period, MAX_JOBS);
        new PeriodText(zone).roundingCaveat(calculator, steps).ifPresent(caveats);
        Optional.ofNullable(jobs.caveat()).ifPresent(caveats);

        BigDecimal thisMonth = spentIn("month", calculator, zone);
        Collection<WorkerRecord> leased = calculator.state().workers().leased();
        return new CostPage(
                new PeriodText(zone).forFileName(period),
                spentIn("today", calculator, zone),
                thisMonth,
                new MonthForecast(calculator, zone).ofBill(thisMonth).orElse(null),
                leased.stream()
                        .filter(worker -> !worker.isUnscheduled())
                        .map(WorkerRecord::pricePerHour)
                        .reduce(BigDecimal.ZERO, BigDecimal::add),
                leased.size(),
                leased.stream().filter(WorkerRecord::isUnscheduled).count(),
                Micros.toSeconds(total.usage().unscheduled()),
                CostParts.of(total),
                comparison.map(both -> both.costs(calculator, pool -> true)).orElse(null),
                jobs.value().losses(),
                choices.period().step().name(),
                barsOf(steps, statement),
                breakdownsOf(statement, comparison, calculator, choices),
                jobs.value().dearest(),
                Budgets.withForecasts(settings, calculator));
    }

    private static BigDecimal spentIn(String name, UsageCalculator calculator, ZoneId zone) {
        return CostStatement.costOf(
                calculator, NamedPeriod.parse(name, zone, calculator.now()).period(), pool -> true);
    }

    private static List<Step> barsOf(List<Period> steps, CostStatement statement) {
        Map<Period, Bill> bills = statement.groupBy(CostStatement.Line::period);
        return steps.stream()
                .map(step -> new Step(
                        Micros.toInstant(step.from()),
                        Micros.toInstant(step.to()),
                        Optional.ofNullable(bills.get(step)).map(CostParts::of).orElse(CostParts.NONE)))
                .toList();
    }

    private static List<CostBreakdown> breakdownsOf(
            CostStatement statement,
            Optional<PeriodComparison> comparison,
            UsageCalculator calculator,
            Choices choices) {
        CostBreakdown.Compared compared = new CostBreakdown.Compared(
                CostStatement.of(
                        calculator,
                        comparison.map(PeriodComparison::before).stream().toList(),
                        pool -> true,
                        choices.idle()),
                CostStatement.of(
                        calculator,
                        comparison.map(PeriodComparison::current).stream().toList(),
                        pool -> true,
                        choices.idle()));
        List<String> dimensions = new ArrayList<>(List.of("queue", "user"));
        calculator.costLabels().forEach(key -> dimensions.add(CostBreakdown.LABEL + key));
        dimensions.add("pool");
        if (statement.lines().stream().anyMatch(line -> line.account().shape() != null)) {
            dimensions.add("shape");
        }
        return dimensions.stream()
                .map(by -> CostBreakdown.of(by, choices.open().contains(by), statement, compared))
                .toList();
    }
}
