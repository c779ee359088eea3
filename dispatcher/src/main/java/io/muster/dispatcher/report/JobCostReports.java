package io.muster.dispatcher.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.report.JobCostList;
import io.muster.api.report.Losses;
import io.muster.dispatcher.history.CostPart;
import io.muster.dispatcher.history.CostQuery;
import io.muster.dispatcher.history.HistoryAnswer;
import io.muster.dispatcher.history.JobCosts;
import io.muster.dispatcher.history.JobHistory;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Bill;
import io.muster.settings.Settings;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Explains the bill by its jobs. The bill comes from the ledger and the jobs from the history, so a list says when its
 * jobs do not account for the bill.
 */
public record JobCostReports(JobHistory history, UsageCalculator calculator, Settings settings) {

    /** Both sides are exact to nine decimals, so any larger difference is real. */
    private static final BigDecimal TOLERANCE = new BigDecimal("1e-6");

    /** A period's losses and its most expensive jobs. */
    public record Overview(Losses losses, JobCostList dearest) {}

    /** A null {@code pool} means all pools. */
    public HistoryAnswer<Losses> losses(Period period, @Nullable String pool) {
        Period known = calculator.roundToKnownDetail(period);
        CostQuery query =
                new CostQuery(known.from(), known.to(), pool, null, null, null, Map.of(), Set.of(), CostPart.BUSY);
        return history.totals(calculator.state(), calculator.now(), query).map(parts -> lossesOf(query, parts));
    }

    /** It goes through the period's jobs only once. */
    public HistoryAnswer<Overview> overview(Period period, int limit) {
        Period known = calculator.roundToKnownDetail(period);
        CostQuery query = CostQuery.of(known.from(), known.to());
        HistoryAnswer<JobCosts> found = history.costs(calculator.state(), calculator.now(), query, 0, limit);
        return listOf(found, query, CostStatement.Idle.SEPARATE)
                .map(dearest -> new Overview(lossesOf(query, found.value().parts()), dearest));
    }

    /** The query's period must have been rounded by the calculator. */
    public HistoryAnswer<JobCostList> jobs(CostQuery query, CostStatement.Idle idle, int skip, int limit) {
        return listOf(history.costs(calculator.state(), calculator.now(), query, skip, limit), query, idle);
    }

    private Losses lossesOf(CostQuery query, Map<CostPart, BigDecimal> parts) {
        Bill bill = statementOf(query, CostStatement.Idle.SEPARATE).total();
        return new Losses(
                bill.idle(),
                bill.overhead().add(bill.topUp()),
                requireNonNull(parts.get(CostPart.FAILED)),
                requireNonNull(parts.get(CostPart.PREEMPTED)),
                requireNonNull(parts.get(CostPart.UNUSED)));
    }

    private HistoryAnswer<JobCostList> listOf(HistoryAnswer<JobCosts> found, CostQuery query, CostStatement.Idle idle) {
        JobCosts jobs = found.value();
        List<String> keptLabels = calculator.costLabels();
        boolean isInLedger =
                keptLabels.containsAll(query.labels().keySet()) && keptLabels.containsAll(query.absentLabels());
        CostStatement statement = isInLedger ? statementOf(query, idle) : null;
        JobCostList list = new JobCostList(
                Micros.toInstant(query.from()),
                Micros.toInstant(query.to()),
                Text.zoneName(settings.timeZone()),
                settings.currency(),
                jobs.count(),
                jobs.total(),
                statement == null ? null : byPool(statement),
                jobs.jobs());
        boolean isComparable = found.caveat() == null && query.part() == CostPart.BUSY;
        return new HistoryAnswer<>(
                list,
                statement != null && isComparable
                        ? difference(statement.total().busy(), jobs.total())
                        : found.caveat());
    }

    private @Nullable String difference(BigDecimal billed, BigDecimal ofJobs) {
        return billed.subtract(ofJobs).abs().compareTo(TOLERANCE) <= 0
                ? null
                : "the bill has " + cents(billed) + " " + settings.currency()
                        + " of busy time here, but the jobs that are found cost " + cents(ofJobs)
                        + "; some are no longer kept, or costLabels has changed";
    }

    private static String cents(BigDecimal amount) {
        return amount.setScale(2, RoundingMode.HALF_UP).toPlainString();
    }

    private CostStatement statementOf(CostQuery query, CostStatement.Idle idle) {
        return CostStatement.of(calculator, List.of(new Period(query.from(), query.to())), pool -> true, idle)
                .only(account -> matches(query, account));
    }

    /** A pool's own account holds the time of no job, so it does not count as one that lacks a label. */
    private static boolean matches(CostQuery query, Account account) {
        return isAnyOr(query.pool(), account.pool())
                && isAnyOr(query.shape(), requireNonNullElse(account.shape(), ""))
                && isAnyOr(query.queue(), account.queue())
                && isAnyOr(query.user(), account.user())
                && account.labels().entrySet().containsAll(query.labels().entrySet())
                && Collections.disjoint(account.labels().keySet(), query.absentLabels())
                && (query.absentLabels().isEmpty() || !account.isPoolAccount());
    }

    private static boolean isAnyOr(@Nullable String wanted, @Nullable String value) {
        return wanted == null || wanted.equals(value);
    }

    private static List<JobCostList.PoolCost> byPool(CostStatement statement) {
        return statement.groupBy(line -> line.account().pool()).entrySet().stream()
                .sorted(Comparator.comparing(pool -> pool.getValue().total().negate()))
                .map(pool -> new JobCostList.PoolCost(
                        pool.getKey(),
                        pool.getValue().busy(),
                        pool.getValue().idle(),
                        pool.getValue().overhead().add(pool.getValue().topUp())))
                .toList();
    }
}
