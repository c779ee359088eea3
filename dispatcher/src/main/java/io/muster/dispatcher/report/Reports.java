package io.muster.dispatcher.report;

import static java.util.stream.Collectors.toMap;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.report.Report;
import io.muster.api.settings.PoolSettings;
import io.muster.api.settings.Settings;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Bill;
import io.muster.policies.ledger.JobTimes;
import io.muster.policies.ledger.Tally;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out a report from one committed state, on the caller's thread. */
public final class Reports {
    private final Settings settings;
    private final Replays replays;

    /** What is asked for; {@code pool} is null for all. */
    public record Query(Period period, @Nullable String pool, Grouping grouping, boolean compare) {
        boolean covers(String other) {
            return pool == null || pool.equals(other);
        }
    }

    private record Share(Tally tally, JobTimes times) {
        Share() {
            this(new Tally(), new JobTimes(Integer.MAX_VALUE));
        }
    }

    public Reports(Settings settings, Replays replays) {
        this.settings = settings;
        this.replays = replays;
    }

    public Report report(State state, long now, Query query) {
        checkPool(state, query.pool());
        Spending spending = new Spending(state, settings.costLabels(), now);
        Period period = spending.covering(query.period());
        Share whole = new Share();
        Map<Map<String, @Nullable String>, Share> shares =
                new TreeMap<>(query.grouping().order());
        Map<String, Set<BigDecimal>> prices = new TreeMap<>();
        Map<?, Period> slices = query.grouping().byDay() ? period.days(settings.timeZone(), now) : Map.of("", period);
        slices.forEach((day, slice) -> {
            Function<Account, List<Share>> sharesOf = account -> query.covers(account.pool())
                    ? List.of(
                            whole,
                            shares.computeIfAbsent(query.grouping().keyOf(account, day.toString()), key -> new Share()))
                    : List.of();
            spending.visit(
                    slice,
                    (account, usage) -> sharesOf.apply(account).forEach(share -> {
                        share.tally().add(account.pricePerHour(), usage);
                        prices.computeIfAbsent(account.pool(), pool -> new TreeSet<>())
                                .add(account.pricePerHour());
                    }));
            ran(state, slice)
                    .forEach(job -> sharesOf.apply(accountOf(job))
                            .forEach(share -> share.times().add(job)));
        });
        List<PoolSettings> pools = settings.pools().values().stream()
                .filter(pool -> query.covers(pool.name()))
                .toList();
        pools.forEach(pool -> prices.putIfAbsent(pool.name(), Set.of(pool.pricePerHour())));
        return new Report(
                Micros.toInstant(period.from()),
                Micros.toInstant(period.to()),
                settings.currency(),
                prices.entrySet().stream()
                        .collect(toMap(
                                Map.Entry::getKey,
                                pool -> List.copyOf(pool.getValue()),
                                (one, same) -> one,
                                TreeMap::new)),
                whole.times().measures(Bill.of(whole.tally())),
                query.grouping().dimensions().isEmpty() ? List.of() : groups(shares),
                query.compare()
                        ? pools.stream()
                                .flatMap(pool -> replays.compare(state, pool, period).stream())
                                .toList()
                        : null);
    }

    /** The jobs that ended in the period, but for those that were cancelled before they ever ran. */
    static Stream<JobRecord> ran(State state, Period period) {
        return state.jobs()
                .ended(period.from(), period.to())
                .filter(job -> !job.attempts().isEmpty());
    }

    private void checkPool(State state, @Nullable String pool) {
        if (pool != null
                && !settings.pools().containsKey(pool)
                && state.ledger()
                        .between(0, Micros.NEVER)
                        .noneMatch(bucket -> bucket.account().pool().equals(pool))) {
            throw new InvalidInputException(
                    Refusal.UNKNOWN_POOL,
                    "there is no pool " + Text.quote(pool) + "; the pools are "
                            + String.join(", ", settings.pools().keySet()));
        }
    }

    private static Account accountOf(JobRecord job) {
        Submission submission = job.submission();
        return new Account(
                submission.pool(),
                BigDecimal.ZERO,
                submission.queue(),
                submission.user(),
                job.spec().labels());
    }

    private static List<Report.Group> groups(Map<Map<String, @Nullable String>, Share> shares) {
        Iterator<Bill> bills =
                Bill.split(shares.values().stream().map(Share::tally).toList()).iterator();
        List<Report.Group> groups = new ArrayList<>();
        shares.forEach(
                (key, share) -> groups.add(new Report.Group(key, share.times().measures(bills.next()))));
        return groups;
    }
}
