package io.muster.dispatcher.history;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.report.JobCostList.JobCost;
import io.muster.dispatcher.failure.UnavailableException;
import io.muster.dispatcher.state.HistoryMark;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.settings.Settings;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers questions about all jobs: those that the state retains, and those that it has forgotten within the last
 * {@code limits.costAge}.
 *
 * <p>A job is written to the history topic before the commit that forgets it, and Kafka is the only truth. Each
 * dispatcher keeps an index of that topic on its disk, which says where the wanted jobs are and adds up their figures.
 * While the index lacks jobs, an answer says so in its caveat.
 *
 * <p>Calls may block for some seconds, so neither the scheduler thread nor an event loop may make them.
 */
public final class JobHistory {
    /** The queries share the index's memory. */
    private static final int MAX_QUERIES = 2;

    private static final Duration MAX_WAIT_FOR_TURN = Duration.ofSeconds(20);

    /** The most heap that the forgotten jobs of one replay may take. */
    private static final long REPLAY_BYTES = Runtime.getRuntime().maxMemory() / 16;

    private interface Query<T> {
        T of(ArchivedJobs archived) throws SQLException;
    }

    private record Store(HistoryLog log, HistoryIndexer indexer, Supplier<Settings> settings) {}

    private final @Nullable Store store;
    private final Semaphore turns = new Semaphore(MAX_QUERIES, true);

    public JobHistory(HistoryLog log, HistoryIndexer indexer, Supplier<Settings> settings) {
        this(new Store(log, indexer, settings));
    }

    private JobHistory(@Nullable Store store) {
        this.store = store;
    }

    /** Knows only the retained jobs, like a scheduler loop without an archive. */
    public static JobHistory ofRetainedJobs() {
        return new JobHistory(null);
    }

    /** At most {@code limit} jobs, newest first. There may be fewer once they take {@code maxBytes} of the heap. */
    public HistoryAnswer<List<FoundJob>> search(State state, JobSearch search, int limit, long maxBytes) {
        List<FoundJob> retained = search.in(state.jobs())
                .limit(limit)
                .map(job -> retained(job, state))
                .toList();
        // A job that was submitted after the last forgotten one ended is newer than them all.
        boolean isFull = retained.size() == limit
                && retained.get(limit - 1).record().submission().at()
                        > HistoryMark.of(state).lastEnd();
        if (isFull || !search.withArchived() || !search.canMatchFinishedJobs()) {
            return new HistoryAnswer<>(retained, null);
        }
        return ask(state, search.from(), archived -> archived.search(search, limit, maxBytes), List.<FoundJob>of())
                .map(older -> {
                    // An element that ran again after it was forgotten is listed once.
                    NavigableMap<Long, FoundJob> all = new TreeMap<>();
                    Stream.concat(retained.stream(), older.stream())
                            .forEach(job -> all.putIfAbsent(job.arrival(), job));
                    return all.descendingMap().values().stream().limit(limit).toList();
                });
    }

    /** The latest forgotten job with this id. */
    public HistoryAnswer<Optional<FoundJob>> findArchived(State state, String id) {
        HistoryAnswer<Optional<FoundJob>> found =
                ask(state, 0, archived -> archived.withId(id).stream().findFirst(), Optional.empty());
        // A job that is missing matters only if it could be a later one with this id.
        return found.caveat() == null || found.value().isEmpty()
                ? found
                : ask(state, found.value().get().record().endedAt(), archived -> found.value(), found.value());
    }

    /** The forgotten jobs with these arrival numbers, of which none ended before {@code from}. */
    public HistoryAnswer<Map<Long, FoundJob>> findArchived(State state, Collection<Long> arrivals, long from) {
        return ask(state, from, archived -> archived.withArrivals(arrivals), Map.of());
    }

    /** The latest jobs that ran in the pool and ended in [from, to), earliest first. */
    public HistoryAnswer<List<JobRecord>> ran(State state, long from, long to, String pool, int limit) {
        List<JobRecord> retained = state.jobs().ran(from, to, pool::equals).toList();
        if (retained.size() >= limit) {
            return new HistoryAnswer<>(retained.subList(retained.size() - limit, retained.size()), null);
        }
        int wanted = limit - retained.size();
        HistoryAnswer<List<FoundJob>> older =
                ask(state, from, archived -> archived.ran(from, to, pool, wanted, REPLAY_BYTES), List.of());
        boolean isCutShort = older.value().size() < wanted
                && older.value().stream()
                                .mapToLong(job -> job.job().heapBytes())
                                .sum()
                        >= REPLAY_BYTES;
        return new HistoryAnswer<>(
                Stream.concat(older.value().stream().map(FoundJob::record), retained.stream())
                        .sorted(Comparator.comparingLong(JobRecord::endedAt)
                                .thenComparingLong(job -> job.submission().arrival()))
                        .toList(),
                isCutShort ? "only the latest jobs fit in the service's memory" : older.caveat());
    }

    /** The measures of the forgotten jobs alone. */
    public HistoryAnswer<List<ArchivedTimes>> times(State state, TimesQuery query) {
        long retained = state.jobs().ended(query.from(), query.to()).count();
        long lastEnd = HistoryMark.of(state).lastEnd();
        TimesQuery past = new TimesQuery(
                query.from(), Math.min(query.to(), lastEnd + 1), query.pool(), query.dimensions(), query.zone());
        return ask(state, query.from(), archived -> ArchivedTimes.of(archived, past, retained), List.of());
    }

    /** What the query's jobs cost, for every part. */
    public HistoryAnswer<Map<CostPart, BigDecimal>> totals(State state, long now, CostQuery query) {
        CostSums sums = new CostSums(state, now, query);
        return ask(
                        state,
                        query.from(),
                        archived -> {
                            sums.addTotals(archived);
                            return true;
                        },
                        false)
                .map(added -> sums.totals());
    }

    /** One page of the jobs behind the query's part. */
    public HistoryAnswer<JobCosts> costs(State state, long now, CostQuery query, int skip, int limit) {
        CostSums sums = new CostSums(state, now, query);
        Query<Map<Long, FoundJob>> forgotten = archived -> {
            sums.addTotals(archived);
            sums.addOwners(archived, skip + limit);
            return archived.withArrivals(sums.dearest(skip, limit).stream()
                    .map(CostSums.OwnerCost::owner)
                    .filter(owner -> state.jobs().withArrival(owner).isEmpty())
                    .toList());
        };
        return ask(state, query.from(), forgotten, Map.of())
                .map(older -> new JobCosts(
                        sums.dearest(skip, limit).stream()
                                .flatMap(ownerCost -> state
                                        .jobs()
                                        .withArrival(ownerCost.owner())
                                        .map(job -> new FoundJob(job, state, false))
                                        .or(() -> Optional.ofNullable(older.get(ownerCost.owner())))
                                        .map(job -> itemOf(job, ownerCost))
                                        .stream())
                                .toList(),
                        sums.count(),
                        requireNonNull(sums.totals().get(query.part())),
                        sums.totals()));
    }

    /** Asks about the forgotten jobs, of which only those that ended at {@code from} or later can matter. */
    private <T> HistoryAnswer<T> ask(State state, long from, Query<T> query, T otherwise) {
        HistoryMark mark = HistoryMark.of(state);
        if (store == null) {
            return new HistoryAnswer<>(otherwise, missing(mark.missingUntil(), from, ZoneOffset.UTC));
        }
        Settings settings = store.settings().get();
        long keptFrom =
                state.progress().counters().time() - Micros.of(settings.limits().costAge());
        AtomicLong missingUntil = new AtomicLong(mark.missingUntil());
        HistoryAnswer<T> found = new HistoryAnswer<>(otherwise, null);
        if (mark.end() > 0 && from <= mark.lastEnd()) {
            HistoryIndexer.Reading<T> reading = (database, progress) -> {
                ArchivedJobs archived = new ArchivedJobs(database, store.log(), state, keptFrom);
                T answer = query.of(archived);
                missingUntil.accumulateAndGet(
                        archived.lackedRecords() ? mark.lastEnd() : progress.missingUntil(), Math::max);
                return answer;
            };
            found = inTurn(() -> store.indexer().read(mark, reading, otherwise), otherwise);
            missingUntil.accumulateAndGet(store.indexer().hasLost(mark) ? mark.lastEnd() : 0, Math::max);
        }
        return found.caveat() != null
                ? found
                : new HistoryAnswer<>(
                        found.value(), missing(missingUntil.get(), Math.max(from, keptFrom), settings.timeZone()));
    }

    /** A report must give its bill even while the index is busy. */
    private <T> HistoryAnswer<T> inTurn(Supplier<HistoryAnswer<T>> query, T otherwise) {
        try {
            if (!turns.tryAcquire(MAX_WAIT_FOR_TURN.toMillis(), TimeUnit.MILLISECONDS)) {
                return new HistoryAnswer<>(
                        otherwise, "the history is busy with other requests, so older jobs are missing; try again");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UnavailableException("the service is stopping");
        }
        try {
            return query.get();
        } finally {
            turns.release();
        }
    }

    private static @Nullable String missing(long until, long from, ZoneId zone) {
        return until == 0 || until < from
                ? null
                : "the history may lack jobs that ended by "
                        + DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm", Locale.ROOT)
                                .format(Micros.toInstant(until).plusSeconds(60).atZone(zone))
                        + " " + Text.zoneName(zone);
    }

    private static FoundJob retained(JobRecord job, State state) {
        return new FoundJob(state.jobs().withArrival(job.submission().arrival()).orElseThrow(), state, false);
    }

    private static JobCost itemOf(FoundJob found, CostSums.OwnerCost ownerCost) {
        JobRecord job = found.record();
        return new JobCost(
                job.id(),
                job.spec().name(),
                Micros.toInstant(job.submission().at()),
                job.submission().queue(),
                job.submission().user(),
                job.spec().tasks(),
                found.state().jobs().stateOf(job),
                Micros.toSeconds(ownerCost.micros()),
                ownerCost.cost());
    }
}
