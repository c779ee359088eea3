package io.muster.dispatcher.history;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.muster.api.Micros;
import io.muster.policies.ledger.JobTimes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The measures of one group of forgotten jobs, to be added to those of its retained jobs.
 *
 * @param key the value of each dimension, in the query's order
 * @param longestResponses enough of them for the 99th percentile of both kinds of job together
 * @param spans when the jobs waited and ran. It is empty if there are too many jobs, or if each group has one queue
 */
public record ArchivedTimes(
        List<@Nullable String> key, List<JobTimes.Sums> byQueue, List<Long> longestResponses, List<Span> spans) {
    /** Monotony cannot be summed in the index. Reading more rows than this for it would slow a report. */
    private static final int MAX_SPANS = 20_000;

    /** One job, and a time in which it held workers. */
    public record Span(String queue, long waitsFrom, long ended, long heldFrom, long heldTo) {}

    private static final String SUMS = """
            queue, count(*), sum(width), sum(waited) / 1e6, sum(waited / 1e6 * width), sum(responded) / 1e6,
            sum(responded / 1e6 * width), count(slowdown), sum(width) FILTER (slowdown IS NOT NULL), coalesce(sum(slowdown), 0),
            coalesce(sum(slowdown * width), 0), sum(bounded_slowdown), sum(work), count(*) FILTER (is_late),
            coalesce(sum(work) FILTER (is_late), 0),
            max(waited), min(waits_from), max(ended)
            """;

    private static final long DAY = 24 * Micros.HOUR;

    public long jobs() {
        return byQueue.stream().mapToLong(JobTimes.Sums::jobs).sum();
    }

    public void addTo(JobTimes times) {
        times.add(byQueue, longestResponses);
        if (spans.isEmpty()) {
            times.monotony().giveUp();
        }
        for (Span span : spans) {
            times.monotony().addJob(span.queue(), span.waitsFrom(), span.ended());
            times.monotony().addAttempt(span.queue(), span.heldFrom(), span.heldTo());
        }
    }

    /** @param retainedJobs the most jobs that may be added to any group */
    static List<ArchivedTimes> of(ArchivedJobs archived, TimesQuery query, long retainedJobs) throws SQLException {
        int dimensions = query.dimensions().size();
        String keys = IntStream.range(0, dimensions)
                .mapToObj(index -> "key" + index + ", ")
                .collect(joining());
        Map<List<@Nullable String>, ArchivedTimes> groups = new HashMap<>();
        Sql sums = new Sql("SELECT " + keys + SUMS + " FROM (")
                .add(rows(archived, query))
                .add(") GROUP BY ALL");
        archived.list(
                sums,
                row -> groups.computeIfAbsent(
                                keyIn(row, query),
                                key -> new ArchivedTimes(key, new ArrayList<>(), new ArrayList<>(), new ArrayList<>()))
                        .byQueue()
                        .add(sumsIn(row, dimensions)));
        if (groups.isEmpty()) {
            return List.of();
        }
        Sql longest = new Sql("SELECT " + keys + "responded FROM (")
                .add(rows(archived, query))
                .add(")");
        if (dimensions == 0) {
            long jobs = groups.values().iterator().next().jobs();
            longest.add("ORDER BY responded DESC LIMIT " + ((jobs + retainedJobs) / 100 + 1));
        } else {
            String group = "PARTITION BY " + keys.substring(0, keys.length() - 2);
            longest.add(
                    "QUALIFY row_number() OVER (" + group + " ORDER BY responded DESC) <= (count(*) OVER (" + group
                            + " ORDER BY responded DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) + ?) // 100 + 1",
                    retainedJobs);
        }
        archived.list(
                longest,
                row -> requireNonNull(groups.get(keyIn(row, query)))
                        .longestResponses()
                        .add(row.getLong(dimensions + 1)));
        if (!query.dimensions().contains("queue")
                && groups.values().stream().mapToLong(ArchivedTimes::jobs).sum() <= MAX_SPANS) {
            addSpans(archived, query, keys, groups);
        }
        return List.copyOf(groups.values());
    }

    private static void addSpans(
            ArchivedJobs archived, TimesQuery query, String keys, Map<List<@Nullable String>, ArchivedTimes> groups)
            throws SQLException {
        int at = query.dimensions().size();
        Sql spans = new Sql("SELECT " + keys + "queue, waits_from, ended, held_from, held_to FROM (")
                .add(charges(archived, query))
                .add(") LIMIT " + (MAX_SPANS + 1));
        List<Map.Entry<List<@Nullable String>, Span>> found = archived.list(
                spans,
                row -> Map.entry(
                        keyIn(row, query),
                        new Span(
                                row.getString(at + 1),
                                row.getLong(at + 2),
                                row.getLong(at + 3),
                                row.getLong(at + 4),
                                row.getLong(at + 5))));
        if (found.size() <= MAX_SPANS) {
            found.forEach(
                    span -> requireNonNull(groups.get(span.getKey())).spans().add(span.getValue()));
        }
    }

    /** One row for each job. */
    private static Sql rows(ArchivedJobs archived, TimesQuery query) {
        return charges(archived, query).add("AND is_first");
    }

    private static Sql charges(ArchivedJobs archived, TimesQuery query) {
        StringBuilder columns = new StringBuilder("*");
        List<Object> values = new ArrayList<>();
        for (int index = 0; index < query.dimensions().size(); index++) {
            String name = query.dimensions().get(index);
            String column = switch (name) {
                case "queue" -> "queue";
                case "user" -> "user_name";
                case "pool" -> "last_pool";
                case "shape" -> "last_shape";
                case "day" -> "(ended + " + offsetIn(query) + ") // " + DAY;
                default -> {
                    String prefix = IndexRows.labelPrefix(name.substring(name.indexOf(':') + 1));
                    values.addAll(List.of(prefix, prefix));
                    yield "CASE WHEN contains(labels, ?) THEN split_part(split_part(labels, ?, 2), '&', 1) END";
                }
            };
            columns.append(", ").append(column).append(" AS key").append(index);
        }
        return archived.select(columns.toString(), values.toArray())
                .add("AND width > 0 AND ended >= ? AND ended < ?", query.from(), query.to())
                .and("last_pool = ?", query.pool());
    }

    /** The zone's offset when a job ended, in microseconds. Java's rules decide, as they do for retained jobs. */
    private static String offsetIn(TimesQuery query) {
        ZoneRules rules = query.zone().getRules();
        StringBuilder offset = new StringBuilder("CASE");
        Instant time = Micros.toInstant(query.from());
        for (ZoneOffsetTransition next = rules.nextTransition(time);
                next != null && Micros.of(next.getInstant()) < query.to();
                next = rules.nextTransition(time)) {
            offset.append(" WHEN ended < " + Micros.of(next.getInstant()) + " THEN "
                    + next.getOffsetBefore().getTotalSeconds() * Micros.SECOND);
            time = next.getInstant();
        }
        return offset + " WHEN true THEN " + rules.getOffset(time).getTotalSeconds() * Micros.SECOND + " END";
    }

    private static List<@Nullable String> keyIn(ResultSet row, TimesQuery query) throws SQLException {
        List<@Nullable String> key = new ArrayList<>();
        for (String name : query.dimensions()) {
            String value = row.getString(key.size() + 1);
            if (value != null && name.equals("day")) {
                key.add(LocalDate.ofEpochDay(Long.parseLong(value)).toString());
            } else {
                key.add(value != null && name.startsWith("label:") ? IndexRows.labelValue(value) : value);
            }
        }
        return key;
    }

    private static JobTimes.Sums sumsIn(ResultSet row, int at) throws SQLException {
        long jobs = row.getLong(at + 2);
        long widths = row.getLong(at + 3);
        return new JobTimes.Sums(
                row.getString(at + 1),
                new JobTimes.Sum(jobs, widths, row.getDouble(at + 4), row.getDouble(at + 5)),
                new JobTimes.Sum(jobs, widths, row.getDouble(at + 6), row.getDouble(at + 7)),
                new JobTimes.Sum(
                        row.getLong(at + 8), row.getLong(at + 9), row.getDouble(at + 10), row.getDouble(at + 11)),
                row.getDouble(at + 12),
                row.getDouble(at + 13),
                row.getInt(at + 14),
                row.getDouble(at + 15),
                row.getLong(at + 16),
                row.getLong(at + 17),
                row.getLong(at + 18));
    }
}
