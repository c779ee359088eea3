package io.muster.policies.backfill;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Worker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The idle workers, by kind. Joined machines are used in order of preference, and among those the most recently busy, so that the
 * others stay idle long enough to be released.
 */
final class IdleWorkers {
    /** The comparisons are written out, because chained comparators took a tenth of a simulation's time. */
    private record Entry(Worker worker, long since, long releaseAt, Index index) {
        int compareBestFirst(Entry other) {
            if (worker.preferenceKey() != other.worker.preferenceKey()) {
                return Long.compare(worker.preferenceKey(), other.worker.preferenceKey());
            }
            return since == other.since
                    ? Long.compare(worker.number(), other.worker.number())
                    : Long.compare(other.since, since);
        }

        int compareByReleaseTime(Entry other) {
            return releaseAt == other.releaseAt
                    ? Long.compare(other.worker.number(), worker.number())
                    : Long.compare(releaseAt, other.releaseAt);
        }
    }

    private record Index(NavigableSet<Entry> bestFirst, NavigableSet<Entry> byReleaseTime) {}

    private final Map<Worker, Entry> entries = new HashMap<>();
    private final Map<WorkerKind, Index> byKind = new HashMap<>();

    void add(Worker worker, long releaseAt) {
        remove(worker);
        Index index = byKind.computeIfAbsent(
                worker.kind(),
                kind -> new Index(new TreeSet<>(Entry::compareBestFirst), new TreeSet<>(Entry::compareByReleaseTime)));
        Entry entry = new Entry(worker, worker.changedAt(), releaseAt, index);
        entries.put(worker, entry);
        index.bestFirst.add(entry);
        index.byReleaseTime.add(entry);
    }

    boolean contains(Worker worker) {
        return entries.containsKey(worker);
    }

    void remove(Worker worker) {
        Entry entry = entries.remove(worker);
        if (entry != null) {
            Index index = entry.index;
            index.bestFirst.remove(entry);
            index.byReleaseTime.remove(entry);
            if (index.byReleaseTime.isEmpty()) {
                byKind.remove(worker.kind());
            }
        }
    }

    /** Removes and returns the best suitable workers. There must be enough of them. */
    List<Worker> take(WorkerKind kind, int count, Predicate<Worker> suitable) {
        List<Worker> taken = new ArrayList<>(count);
        for (Iterator<Entry> best = indexOf(kind).bestFirst.iterator(); taken.size() < count; ) {
            Worker worker = best.next().worker;
            if (suitable.test(worker)) {
                taken.add(worker);
            }
        }
        taken.forEach(this::remove);
        return taken;
    }

    Stream<Worker> bestFirst(WorkerKind kind) {
        Index index = byKind.get(kind);
        return index == null ? Stream.empty() : index.bestFirst.stream().map(Entry::worker);
    }

    long nextReleaseAt(WorkerKind kind) {
        Index index = byKind.get(kind);
        return index == null ? Micros.NEVER : index.byReleaseTime.first().releaseAt;
    }

    Worker takeNextToRelease(WorkerKind kind) {
        Worker worker = indexOf(kind).byReleaseTime.first().worker;
        remove(worker);
        return worker;
    }

    /** Removes and returns at most so many of the workers whose release time has come, earliest first. */
    List<Worker> takeDue(WorkerKind kind, long now, int most) {
        List<Worker> due = new ArrayList<>();
        Index index = byKind.get(kind);
        while (index != null
                && due.size() < most
                && !index.byReleaseTime.isEmpty()
                && index.byReleaseTime.first().releaseAt <= now) {
            Worker worker = index.byReleaseTime.first().worker;
            remove(worker);
            due.add(worker);
        }
        return due;
    }

    private Index indexOf(WorkerKind kind) {
        return requireNonNull(byKind.get(kind));
    }
}
