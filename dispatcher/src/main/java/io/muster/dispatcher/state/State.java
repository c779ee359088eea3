package io.muster.dispatcher.state;

import io.muster.api.Micros;
import io.muster.policies.facts.Counters;
import io.muster.policies.ledger.Ledger;
import java.time.Clock;
import java.util.Optional;
import org.pcollections.HashTreePMap;
import org.pcollections.HashTreePSet;
import org.pcollections.PMap;
import org.pcollections.PSet;

/** Everything as of one commit. Its parts share structure with the state before, so a commit copies almost nothing. */
public record State(
        Jobs jobs,
        Workers workers,
        Ledger ledger,
        PMap<String, Long> positions,
        PSet<String> drainedPools,
        Entry.Progress progress,
        Waiting waiting) {
    public static final State EMPTY = new State(
            Jobs.NONE,
            Workers.NONE,
            Ledger.EMPTY,
            HashTreePMap.empty(),
            HashTreePSet.empty(),
            new Entry.Progress(0, Counters.START, 0),
            Waiting.NONE);

    /** The next offset to read, if this partition has been read from. */
    public Optional<Long> position(String topicId, int partition) {
        return Optional.ofNullable(positions.get(topicId + "/" + partition));
    }

    /** The time by the clock, but never before anything that has been recorded. */
    public long now(Clock clock) {
        return Math.max(Micros.of(clock.instant()), progress.counters().time());
    }

    public State with(Waiting changed) {
        return new State(jobs, workers, ledger, positions, drainedPools, progress, changed);
    }

    State with(Jobs changed) {
        return new State(changed, workers, ledger, positions, drainedPools, progress, waiting);
    }

    State with(Workers changed) {
        return new State(jobs, changed, ledger, positions, drainedPools, progress, waiting);
    }

    State with(Ledger changed) {
        return new State(jobs, workers, changed, positions, drainedPools, progress, waiting);
    }

    State with(Entry.Position read) {
        return new State(
                jobs,
                workers,
                ledger,
                positions.plus(read.topicId() + "/" + read.partition(), read.next()),
                drainedPools,
                progress,
                waiting);
    }

    State with(Entry.Progress changed) {
        return new State(jobs, workers, ledger, positions, drainedPools, changed, waiting);
    }

    State with(Entry.Pool pool) {
        return new State(
                jobs,
                workers,
                ledger,
                positions,
                pool.drained() ? drainedPools.plus(pool.name()) : drainedPools.minus(pool.name()),
                progress,
                waiting);
    }
}
