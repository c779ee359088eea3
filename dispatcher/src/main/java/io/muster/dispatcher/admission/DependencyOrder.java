package io.muster.dispatcher.admission;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.job.ArrayElement;
import io.muster.api.job.JobSpec;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Sorts jobs that are submitted together, so that each comes after the jobs that it depends on. */
public final class DependencyOrder {
    private static final int MAX_JOBS_SHOWN = 8;

    private DependencyOrder() {}

    /** Keeps the given order where it can. {@code isKnown} tests whether an id belongs to a job accepted earlier. */
    public static Collection<JobSpec> sort(Map<String, JobSpec> byId, Predicate<String> isKnown) {
        Map<String, JobSpec> ordered = new LinkedHashMap<>();
        for (String root : byId.keySet()) {
            JobSpec first = requireNonNull(byId.get(root));
            // Most jobs have no dependencies, and need no traversal.
            if (first.dependencies().isEmpty()) {
                ordered.putIfAbsent(root, first);
                continue;
            }
            // The traversal has its own stack, because a chain may be too long for recursion.
            Deque<String> path = new ArrayDeque<>(List.of(root));
            Map<String, Iterator<String>> unvisitedDependencies = new HashMap<>();
            while (!path.isEmpty()) {
                String id = path.getLast();
                JobSpec job = requireNonNull(byId.get(id));
                Iterator<String> rest = unvisitedDependencies.computeIfAbsent(
                        id, same -> job.dependencies().iterator());
                String next = rest.hasNext() ? jobOrItsArray(rest.next(), byId) : null;
                if (next == null) {
                    ordered.putIfAbsent(path.removeLast(), job);
                    unvisitedDependencies.remove(id);
                } else if (unvisitedDependencies.containsKey(next)) {
                    throw cycle(path, next);
                } else if (!byId.containsKey(next) && !isKnown.test(next)) {
                    throw new InvalidInputException(
                            Refusal.UNKNOWN_DEPENDENCY,
                            "job " + id + " waits for '" + next
                                    + "', but there is no job with that id, or it has been forgotten");
                } else if (byId.containsKey(next) && !ordered.containsKey(next)) {
                    path.addLast(next);
                }
            }
        }
        return ordered.values();
    }

    private static String jobOrItsArray(String id, Map<String, JobSpec> byId) {
        return ElementIds.find(id, byId).isPresent()
                ? requireNonNull(ArrayElement.parse(id)).array()
                : id;
    }

    private static InvalidInputException cycle(Deque<String> path, String start) {
        List<String> cycle = path.stream().dropWhile(id -> !id.equals(start)).toList();
        String shown = cycle.stream().limit(MAX_JOBS_SHOWN).collect(joining(" -> "));
        return new InvalidInputException(
                Refusal.DEPENDENCY_CYCLE,
                "jobs wait for each other in a cycle: " + shown
                        + (cycle.size() > MAX_JOBS_SHOWN ? " -> ... -> " : " -> ") + start);
    }
}
