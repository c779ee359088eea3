package io.muster.policies.backfill;

import io.muster.api.Micros;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Worker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The idle workers, by kind. Joined machines are used in order of preference, and among those the most recently busy, so that the
 * others stay idle long enough to be released.
 */
final class IdleWorkers {
    /** The comparisons are written out, because chained comparators took a tenth of a simulation's time. */
    private static final class Entry {
        final Worker worker;
        final long since;
        final long releaseAt;
        boolean isStale;

        Entry(Worker worker, long releaseAt) {
            this.worker = worker;
            this.since = worker.changedAt();
            this.releaseAt = releaseAt;
        }

        int compareBestLast(Entry other) {
            if (worker.preferenceKey() != other.worker.preferenceKey()) {
                return Long.compare(other.worker.preferenceKey(), worker.preferenceKey());
            }
            return since == other.since
                    ? Long.compare(other.worker.number(), worker.number())
                    : Long.compare(since, other.since);
        }

        int compareByReleaseTime(Entry other) {
            return releaseAt == other.releaseAt
                    ? Long.compare(other.worker.number(), worker.number())
                    : Long.compare(releaseAt, other.releaseAt);
        }
    }

    /** A worker that has just become idle usually comes last in both orders. */
    private record Index(WorkerKind kind, SortedEntries<Entry> bestLast, SortedEntries<Entry> byReleaseTime) {
        Index(WorkerKind kind) {
            this(
                    kind,
                    new SortedEntries<>(Entry::compareBestLast, entry -> entry.isStale),
                    new SortedEntries<>(Entry::compareByReleaseTime, entry -> entry.isStale));
        }
    }

    private final Map<Worker, Entry> entries = new HashMap<>();
    private final Map<WorkerKind, Index> byKind = new HashMap<>();
    private @Nullable Index lastUsed;

    void add(Worker worker, long releaseAt) {
        remove(worker);
        Entry entry = new Entry(worker, releaseAt);
        entries.put(worker, entry);
        Index index = indexOf(worker.kind());
        index.bestLast.add(entry);
        index.byReleaseTime.add(entry);
    }

    boolean contains(Worker worker) {
        return entries.containsKey(worker);
    }

    void remove(Worker worker) {
        Entry entry = entries.remove(worker);
        if (entry != null) {
            entry.isStale = true;
        }
    }

    /** Removes and returns the best suitable workers. There must be enough of them. */
    List<Worker> take(WorkerKind kind, int count, Predicate<Worker> suitable) {
        List<Entry> bestLast = indexOf(kind).bestLast.read();
        List<Worker> taken = new ArrayList<>(count);
        for (int next = bestLast.size() - 1; taken.size() < count; next--) {
            Entry entry = bestLast.get(next);
            if (!entry.isStale && suitable.test(entry.worker)) {
                remove(entry.worker);
                taken.add(entry.worker);
            }
        }
        return taken;
    }

    Stream<Worker> bestFirst(WorkerKind kind) {
        List<Entry> bestLast = indexOf(kind).bestLast.read();
        return IntStream.rangeClosed(1, bestLast.size())
                .mapToObj(fromEnd -> bestLast.get(bestLast.size() - fromEnd))
                .filter(entry -> !entry.isStale)
                .map(entry -> entry.worker);
    }

    long nextReleaseAt(WorkerKind kind) {
        List<Entry> byReleaseTime = byReleaseTime(kind);
        return byReleaseTime.isEmpty() ? Micros.NEVER : byReleaseTime.get(0).releaseAt;
    }

    Worker takeNextToRelease(WorkerKind kind) {
        return takeDue(kind, Micros.NEVER, 1).get(0);
    }

    /** Removes and returns at most so many of the workers whose release time has come, earliest first. */
    List<Worker> takeDue(WorkerKind kind, long now, int most) {
        List<Worker> due = new ArrayList<>();
        for (Entry entry : byReleaseTime(kind)) {
            if (due.size() >= most || entry.releaseAt > now) {
                break;
            }
            if (!entry.isStale) {
                remove(entry.worker);
                due.add(entry.worker);
            }
        }
        return due;
    }

    /** Every decision asks this for each kind, also for those that have no idle worker and so need no index. */
    private List<Entry> byReleaseTime(WorkerKind kind) {
        Index index = lastUsed != null && lastUsed.kind.equals(kind) ? lastUsed : byKind.get(kind);
        return index == null ? List.of() : index.byReleaseTime.read();
    }

    private Index indexOf(WorkerKind kind) {
        // Most pools have one kind, and hashing it for every worker slows the simulator measurably.
        if (lastUsed == null || !lastUsed.kind.equals(kind)) {
            if (!byKind.containsKey(kind)) {
                // Jobs can name any number of images, so the empty indexes must go.
                byKind.values().removeIf(index -> index.byReleaseTime.read().isEmpty());
            }
            lastUsed = byKind.computeIfAbsent(kind, Index::new);
        }
        return lastUsed;
    }
}
