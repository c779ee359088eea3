package io.muster.dispatcher.report;

import static java.util.stream.Collectors.groupingBy;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.report.PolicyResult;
import io.muster.api.report.Report;
import io.muster.dispatcher.history.HistoryAnswer;
import io.muster.dispatcher.history.JobHistory;
import io.muster.dispatcher.state.State;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Bill;
import io.muster.policies.ledger.JobTimes;
import io.muster.policies.ledger.UsageByPrice;
import io.muster.settings.PoolSettings;
import io.muster.settings.Settings;
import io.muster.settings.Shape;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Computes reports from one committed state, on the caller's thread. */
public final class Reports {
    private final Settings settings;
    private final Replays replays;
    private final JobHistory history;
    private final Consumer<HistoryAnswer<?>> caveats;

    /** The parameters of a report. A null {@code pool} means all pools. */
    public record Query(Period period, @Nullable String pool, Grouping grouping, CostStatement.Idle idle) {
        public boolean covers(String other) {
            return pool == null || pool.equals(other);
        }
    }

    /** {@code caveats} is told if a report's measures lack some of the period's jobs. */
    public Reports(Settings settings, Replays replays, JobHistory history, Consumer<HistoryAnswer<?>> caveats) {
        this.settings = settings;
        this.replays = replays;
        this.history = history;
        this.caveats = caveats;
    }

    /** Computes a report without the comparison of policies. */
    public Report report(State state, long now, Query query) {
        Period period = new UsageCalculator(state, settings.costLabels(), now).roundToKnownDetail(query.period());
        CostStatement statement = statement(state, now, query, query.grouping().byDay());
        JobMeasures jobs = new JobMeasures(settings, history, state, period, query.pool(), caveats);
        Map<String, List<BigDecimal>> prices = new TreeMap<>();
        statement.lines().stream()
                .map(CostStatement.Line::account)
                .collect(groupingBy(
                        Account::pool,
                        Collectors.mapping(Account::pricePerHour, Collectors.toCollection(TreeSet::new))))
                .forEach((pool, used) -> prices.put(pool, List.copyOf(used)));
        poolsOf(query).forEach(pool -> prices.putIfAbsent(pool.name(), listedPrices(pool)));
        return new Report(
                Micros.toInstant(period.from()),
                Micros.toInstant(period.to()),
                settings.currency(),
                prices,
                jobs.total().measures(statement.total()),
                query.grouping().dimensions().isEmpty() ? List.of() : groups(jobs, query.grouping(), statement),
                null);
    }

    /** Computes a report with the comparison of policies. No thread waits while the replays run. */
    public CompletionStage<Report> reportWithComparison(State state, long now, Query query) {
        Report report = report(state, now, query);
        Period period = new UsageCalculator(state, settings.costLabels(), now).roundToKnownDetail(query.period());
        CompletionStage<Stream<PolicyResult>> all = CompletableFuture.completedStage(Stream.empty());
        for (PoolSettings pool : poolsOf(query)) {
            all = all.thenCombine(
                    replays.compare(history, state, pool, period),
                    (earlier, own) -> Stream.concat(earlier, own.stream()));
        }
        return all.thenApply(results -> new Report(
                report.from(),
                report.to(),
                report.currency(),
                report.prices(),
                report.measures(),
                report.groups(),
                results.toList()));
    }

    /** Each line keeps the exact bounds of its day, even where its costs had to be rounded to whole hours. */
    public CostStatement statement(State state, long now, Query query, boolean byDay) {
        checkPool(state, query.pool());
        List<Period> periods =
                byDay ? query.period().split(ChronoUnit.DAYS, settings.timeZone(), now) : List.of(query.period());
        return CostStatement.of(
                new UsageCalculator(state, settings.costLabels(), now), periods, query::covers, query.idle());
    }

    private List<Report.Group> groups(JobMeasures jobs, Grouping grouping, CostStatement statement) {
        Map<Map<String, @Nullable String>, Bill> bills = statement.groupBy(
                line -> grouping.keyOf(line.account(), () -> dayOf(line.period().from())));
        Map<Map<String, @Nullable String>, JobTimes> times = jobs.by(grouping);
        return Stream.concat(bills.keySet().stream(), times.keySet().stream())
                .distinct()
                .sorted(grouping.order())
                .map(key -> new Report.Group(
                        key,
                        times.getOrDefault(key, jobs.none())
                                .measures(bills.getOrDefault(key, Bill.of(new UsageByPrice())))))
                .toList();
    }

    private List<PoolSettings> poolsOf(Query query) {
        return settings.pools().values().stream()
                .filter(pool -> query.covers(pool.name()))
                .toList();
    }

    private String dayOf(long time) {
        return LocalDate.ofInstant(Micros.toInstant(time), settings.timeZone()).toString();
    }

    private void checkPool(State state, @Nullable String pool) {
        if (pool != null
                && !settings.pools().containsKey(pool)
                && state.ledger().totals().keySet().stream()
                        .noneMatch(account -> account.pool().equals(pool))) {
            throw new InvalidInputException(
                    Refusal.UNKNOWN_POOL,
                    "there is no pool " + Text.quote(pool) + "; the pools are "
                            + String.join(", ", settings.pools().keySet()));
        }
    }

    private static List<BigDecimal> listedPrices(PoolSettings pool) {
        return pool.shapes().listed().isEmpty()
                ? List.of(pool.pricePerHour())
                : pool.shapes().listed().stream()
                        .map(Shape::pricePerHour)
                        .distinct()
                        .toList();
    }
}
