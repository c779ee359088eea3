package io.muster.policies.gates;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.model.Worker;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;

/** The run times and workers of an array's latest successful elements, which identify stragglers and slow workers. */
final class ElementRunTimes {
    static final int MAX_KEPT = 1000;

    /** One element would be no measure for the others. */
    private static final int MIN_KEPT = 2;

    /** {@code beaten} are the tasks of the original, if its copy won. */
    private record Success(long runTime, List<TaskPlacement> tasks, List<TaskPlacement> beaten) {}

    private final Map<Long, Success> byArrival = new LinkedHashMap<>();
    private long median = Micros.NEVER;

    /** Ignores an element that has not succeeded. */
    void add(JobRecord element) {
        element.winner().ifPresent(winner -> {
            AttemptRecord original = element.latestAttempts().get(0);
            byArrival.put(
                    element.submission().arrival(),
                    new Success(
                            winner.endedAt() - winner.startedAt(),
                            winner.placements(),
                            winner.isCopy() ? original.placements() : List.of()));
            if (byArrival.size() > MAX_KEPT) {
                byArrival.remove(byArrival.keySet().iterator().next());
            }
            median = Micros.NEVER;
        });
    }

    boolean areEnough() {
        return byArrival.size() >= MIN_KEPT;
    }

    long median() {
        if (median == Micros.NEVER) {
            long[] sorted = byArrival.values().stream()
                    .mapToLong(Success::runTime)
                    .sorted()
                    .toArray();
            median = (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
        }
        return median;
    }

    /** An element that has run this long is a straggler. */
    long stragglerTime() {
        return median() + median() / 2;
    }

    /** Last come the workers that were slow, before them the others on their machines, and then those beside the straggler. */
    Comparator<Worker> bestFirstFor(AttemptRecord straggler) {
        Set<String> slowWorkers = new HashSet<>();
        Set<String> slowHosts = new HashSet<>();
        for (Success success : byArrival.values()) {
            for (TaskPlacement task : success.runTime() >= stragglerTime() ? success.tasks() : success.beaten()) {
                slowWorkers.add(task.worker());
                slowHosts.add(task.address());
            }
        }
        Set<String> ownHosts = new HashSet<>();
        straggler.placements().forEach(task -> ownHosts.add(task.address()));
        ToIntFunction<Worker> doubt = worker -> {
            String host = requireNonNull(worker.record().contact()).address();
            return (slowWorkers.contains(worker.id()) ? 4 : 0)
                    + (slowHosts.contains(host) ? 2 : 0)
                    + (ownHosts.contains(host) ? 1 : 0);
        };
        return Comparator.comparingInt(doubt)
                .thenComparingLong(Worker::preferenceKey)
                .thenComparingLong(Worker::number);
    }
}
