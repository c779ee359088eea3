package io.muster.dispatcher.state;

import io.muster.api.Micros;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.JobState;
import io.muster.policies.facts.Counters;
import io.muster.policies.ledger.Charge;
import io.muster.policies.ledger.Ledger;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/**
 * Everything that the service knows as of one commit.
 *
 * <p>The scheduler thread builds each state by applying {@link Entry} records to the previous one, in the same way
 * whether they were just committed or are being loaded. So a new leader reaches exactly the state that the old one had.
 * The exception is the {@link SoftState}, which is not stored.
 *
 * <p>A state is immutable, so any thread may read it without a lock. It shares structure with the previous state, so a
 * commit copies almost nothing.
 *
 * @param positions the next offset of each intake partition, and the few other numbers that are stored in the same form,
 *     such as the flag of {@link RemovedJobs}
 * @param commitLogPosition how far the commit log has been delivered to the topics
 * @param progress the latest commit's revision and counters
 */
public record State(
        Jobs jobs,
        Workers workers,
        Ledger ledger,
        PMap<String, Long> positions,
        Entry.@Nullable Delivered commitLogPosition,
        int featureLevel,
        DrainsAndBudgets drainsAndBudgets,
        Entry.Progress progress,
        SoftState softState,
        FileIndex files,
        ReservationIndex reservations) {
    public static final State EMPTY = new State(
            Jobs.NONE,
            Workers.NONE,
            Ledger.EMPTY,
            HashTreePMap.empty(),
            null,
            FeatureLevel.FIRST,
            DrainsAndBudgets.NONE,
            new Entry.Progress(0, Counters.START, 0, 0, List.of()),
            SoftState.NONE,
            FileIndex.EMPTY,
            ReservationIndex.EMPTY);

    /** The next offset to read. It is empty if the partition has never been read. */
    public Optional<Long> position(String topicId, int partition) {
        return Optional.ofNullable(positions.get(topicId + "/" + partition));
    }

    /** Counts the jobs of a pool or a route. A waiting job that a route has sent to a pool counts for that pool. */
    public long count(String pool, JobState state) {
        return jobs.count(pool, state)
                + (state == JobState.QUEUED ? softState.routedJobs().countAdjustmentOf(pool) : 0);
    }

    /** The clock's time, but never earlier than the latest recorded time. */
    public long now(Clock clock) {
        return Math.max(Micros.of(clock.instant()), progress.counters().time());
    }

    /** The charges of the leases, the attempts and the unused reserved time that have not ended. */
    public Stream<Charge> openCharges(List<String> costLabels) {
        Stream<List<Charge>> ofJobs = jobs.started().stream()
                .filter(job -> job.state() == JobState.RUNNING)
                .flatMap(job -> job.runningAttempts().stream()
                        .map(attempt -> Charge.of(job.submission(), attempt, costLabels)));
        return Stream.of(workers.leased().stream().map(Charge::of), ofJobs, reservations.openCharges())
                .flatMap(charges -> charges)
                .flatMap(List::stream);
    }

    public State with(SoftState changed) {
        return new State(
                jobs,
                workers,
                ledger,
                positions,
                commitLogPosition,
                featureLevel,
                drainsAndBudgets,
                progress,
                changed,
                files,
                reservations);
    }

    State with(Jobs changed) {
        return new State(
                changed,
                workers,
                ledger,
                positions,
                commitLogPosition,
                featureLevel,
                drainsAndBudgets,
                progress,
                softState,
                files,
                reservations);
    }

    State with(Workers changed) {
        return new State(
                jobs,
                changed,
                ledger,
                positions,
                commitLogPosition,
                featureLevel,
                drainsAndBudgets,
                progress,
                softState,
                files,
                reservations);
    }

    State with(Ledger changed) {
        return new State(
                jobs,
                workers,
                changed,
                positions,
                commitLogPosition,
                featureLevel,
                drainsAndBudgets,
                progress,
                softState,
                files,
                reservations);
    }

    State with(Entry.Position read) {
        return new State(
                jobs,
                workers,
                ledger,
                positions.plus(read.topicId() + "/" + read.partition(), read.next()),
                commitLogPosition,
                featureLevel,
                drainsAndBudgets,
                progress,
                softState,
                files,
                reservations);
    }

    State with(Entry.Delivered changed) {
        return new State(
                jobs,
                workers,
                ledger,
                positions,
                changed,
                featureLevel,
                drainsAndBudgets,
                progress,
                softState,
                files,
                reservations);
    }

    State with(Entry.Progress changed) {
        return new State(
                jobs,
                workers,
                ledger,
                positions,
                commitLogPosition,
                featureLevel,
                drainsAndBudgets,
                changed,
                softState,
                files,
                reservations);
    }

    State with(Entry.Level changed) {
        return new State(
                jobs,
                workers,
                ledger,
                positions,
                commitLogPosition,
                changed.level(),
                drainsAndBudgets,
                progress,
                softState,
                files,
                reservations);
    }

    State with(DrainsAndBudgets changed) {
        return new State(
                jobs,
                workers,
                ledger,
                positions,
                commitLogPosition,
                featureLevel,
                changed,
                progress,
                softState,
                files,
                reservations);
    }

    State with(FileIndex changed) {
        return new State(
                jobs,
                workers,
                ledger,
                positions,
                commitLogPosition,
                featureLevel,
                drainsAndBudgets,
                progress,
                softState,
                changed,
                reservations);
    }

    State with(ReservationIndex changed) {
        return new State(
                jobs,
                workers,
                ledger,
                positions,
                commitLogPosition,
                featureLevel,
                drainsAndBudgets,
                progress,
                softState,
                files,
                changed);
    }
}
