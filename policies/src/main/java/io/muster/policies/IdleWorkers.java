package io.muster.policies;

import io.muster.api.Micros;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Empty workers: the most recently busy are used first, so that the others reach the time of their release. */
final class IdleWorkers {
    private record Rest(Worker worker, long since, long until) {}

    private static final Comparator<Rest> BY_NUMBER = Comparator.comparingLong(rest -> rest.worker.number());

    private final Map<Worker, Rest> rests = new HashMap<>();
    private final NavigableSet<Rest> warmestFirst =
            new TreeSet<>(Comparator.<Rest>comparingLong(rest -> -rest.since).thenComparing(BY_NUMBER));
    private final NavigableSet<Rest> dueFirst =
            new TreeSet<>(Comparator.comparingLong(Rest::until).thenComparing(BY_NUMBER.reversed()));

    int size() {
        return rests.size();
    }

    void add(Worker worker, long releaseAt) {
        remove(worker);
        Rest rest = new Rest(worker, worker.changedAt(), releaseAt);
        rests.put(worker, rest);
        warmestFirst.add(rest);
        dueFirst.add(rest);
    }

    void remove(Worker worker) {
        Rest rest = rests.remove(worker);
        if (rest != null) {
            warmestFirst.remove(rest);
            dueFirst.remove(rest);
        }
    }

    List<Worker> take(int count) {
        List<Worker> taken = new ArrayList<>(count);
        while (taken.size() < count) {
            Worker worker = warmestFirst.first().worker;
            remove(worker);
            taken.add(worker);
        }
        return taken;
    }

    long nextDueAt() {
        return dueFirst.isEmpty() ? Micros.NEVER : dueFirst.first().until;
    }

    Worker nextDue() {
        return dueFirst.first().worker;
    }
}
