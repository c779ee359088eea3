package io.muster.dispatcher.history;

import io.muster.api.Micros;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.ledger.Bill;
import io.muster.policies.ledger.Usage;
import io.muster.policies.ledger.UsageByPrice;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Adds up what retained and forgotten jobs cost in a period, in all and job by job. */
final class CostSums {
    /** What one job, or all the elements of one array, cost. The amount is a price per hour times microseconds. */
    record OwnerCost(long owner, long micros, double amount) {
        static final Comparator<OwnerCost> DEAREST_FIRST = Comparator.comparingDouble(OwnerCost::amount)
                .thenComparingLong(OwnerCost::owner)
                .reversed();

        OwnerCost plus(OwnerCost other) {
            return new OwnerCost(owner, micros + other.micros, amount + other.amount);
        }

        BigDecimal cost() {
            return BigDecimal.valueOf(amount / Micros.HOUR)
                    .setScale(9, RoundingMode.HALF_UP)
                    .stripTrailingZeros();
        }
    }

    private final CostQuery query;
    private final long to;
    private final Map<CostPart, UsageByPrice> totals = new EnumMap<>(CostPart.class);
    private final Map<Long, OwnerCost> byOwner = new HashMap<>();

    /** The owners whose elements may be both retained and forgotten. */
    private final Set<Long> arrays = new HashSet<>();

    private long unlisted;

    /** Adds the retained jobs. */
    CostSums(State state, long now, CostQuery query) {
        this.query = query;
        this.to = Math.min(now, query.to());
        Stream.concat(state.jobs().ended(query.from(), Micros.NEVER), state.jobs().started().stream())
                .filter(job -> job.startedAt() < to && query.matches(job.submission()))
                .forEach(this::add);
    }

    Map<CostPart, BigDecimal> totals() {
        Map<CostPart, BigDecimal> money = new EnumMap<>(CostPart.class);
        Stream.of(CostPart.values())
                .forEach(part -> money.put(part, Bill.of(totalOf(part)).busy()));
        return money;
    }

    long count() {
        return byOwner.size() + unlisted;
    }

    List<OwnerCost> dearest(int skip, int limit) {
        // Few jobs are wanted of very many, so only those that can be among them are sorted.
        double[] amounts = byOwner.values().stream()
                .mapToDouble(OwnerCost::amount)
                .sorted()
                .toArray();
        double least = amounts.length <= skip + limit ? 0 : amounts[amounts.length - Math.max(1, skip + limit)];
        return byOwner.values().stream()
                .filter(ownerCost -> ownerCost.amount() >= least)
                .sorted(OwnerCost.DEAREST_FIRST)
                .skip(skip)
                .limit(limit)
                .toList();
    }

    /** Adds the forgotten jobs to the totals. */
    void addTotals(ArchivedJobs archived) throws SQLException {
        record Sum(BigDecimal price, CostPart loss, long busy, long lost) {}
        Sql sums = chosen(
                archived, "price, loss, sum(" + microsOf(CostPart.BUSY) + "), sum(" + microsOf(CostPart.UNUSED) + ")");
        for (Sum sum : archived.list(
                sums.add("GROUP BY price, loss"),
                row -> new Sum(
                        new BigDecimal(row.getString(1)),
                        IndexRows.LOSSES.get(row.getInt(2)),
                        row.getLong(3),
                        row.getLong(4)))) {
            totalOf(CostPart.BUSY).add(sum.price(), Usage.busy(sum.busy()));
            if (sum.loss() != CostPart.BUSY) {
                totalOf(sum.loss()).add(sum.price(), Usage.busy(sum.lost()));
            }
        }
    }

    /** Adds the {@code wanted} dearest of the forgotten jobs and the forgotten parts of retained arrays, and counts the rest. */
    void addOwners(ArchivedJobs archived, int wanted) throws SQLException {
        Sql.RowReader<OwnerCost> reader = row -> new OwnerCost(row.getLong(1), row.getLong(2), row.getDouble(3));
        Map<Long, OwnerCost> found = new HashMap<>();
        archived.list(owners(archived, "*", "").add("ORDER BY amount DESC, owner DESC LIMIT " + wanted), reader)
                .forEach(ownerCost -> found.put(ownerCost.owner(), ownerCost));
        if (!arrays.isEmpty()) {
            archived.list(owners(archived, "*", "AND owner IN " + Sql.listOf(arrays)), reader)
                    .forEach(ownerCost -> found.put(ownerCost.owner(), ownerCost));
        }
        unlisted = archived.list(owners(archived, "count(*)", ""), row -> row.getLong(1))
                        .get(0)
                - found.size();
        found.forEach((owner, ownerCost) -> byOwner.merge(owner, ownerCost, OwnerCost::plus));
    }

    /** Most jobs have one row, and grouping those too would take much memory. */
    private Sql owners(ArchivedJobs archived, String columns, String condition) {
        String micros = microsOf(query.part());
        String part = (query.part() == CostPart.BUSY ? "" : "AND loss = " + IndexRows.LOSSES.indexOf(query.part()))
                + " AND " + micros + " > 0 " + condition;
        return new Sql("SELECT " + columns + " FROM (")
                .add(chosen(archived, "owner, " + micros + " AS micros, rate * " + micros + " AS amount"))
                .add(part + " AND is_alone UNION ALL")
                .add(chosen(archived, "owner, sum(" + micros + ")::BIGINT, sum(rate * " + micros + ")"))
                .add(part + " AND NOT is_alone GROUP BY owner)");
    }

    private Sql chosen(ArchivedJobs archived, String columns) {
        Sql chosen = archived.select(columns)
                .add("AND held_to > ? AND held_from < ?", query.from(), to)
                .and("pool = ?", query.pool())
                .and("shape = ?", query.shape())
                .and("queue = ?", query.queue())
                .and("user_name = ?", query.user())
                .andLabels(query.labels());
        query.absentLabels().forEach(key -> chosen.and("NOT contains(labels, ?)", IndexRows.labelPrefix(key)));
        return chosen;
    }

    /** As {@link JobCharge#micros}, for a row that is of this part. */
    private String microsOf(CostPart part) {
        String busy = "(greatest(0, least(held_to, " + to + ") - greatest(held_from, " + query.from() + ")) * workers)";
        return part == CostPart.BUSY ? busy : "floor(" + busy + " * lost_share)::BIGINT";
    }

    private void add(JobRecord job) {
        long owner = IndexRows.ownerOf(job.submission());
        for (JobCharge charge : JobCharge.of(job)) {
            if (!query.matches(charge)) {
                continue;
            }
            totalOf(CostPart.BUSY).add(charge.price(), Usage.busy(charge.micros(CostPart.BUSY, query.from(), to)));
            if (charge.loss() != CostPart.BUSY) {
                totalOf(charge.loss()).add(charge.price(), Usage.busy(charge.micros(charge.loss(), query.from(), to)));
            }
            long micros = charge.micros(query.part(), query.from(), to);
            if (micros > 0) {
                byOwner.merge(
                        owner, new OwnerCost(owner, micros, charge.price().doubleValue() * micros), OwnerCost::plus);
                if (job.submission().element() != null) {
                    arrays.add(owner);
                }
            }
        }
    }

    private UsageByPrice totalOf(CostPart part) {
        return totals.computeIfAbsent(part, none -> new UsageByPrice());
    }
}
