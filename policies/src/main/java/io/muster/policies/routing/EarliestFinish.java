package io.muster.policies.routing;

import static java.util.stream.Collectors.joining;

import io.muster.policies.model.Job;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The rule {@code earliest}. It projects each pool's backlog at the pool's measured speed, and chooses the pool in
 * which the job would end first.
 */
final class EarliestFinish implements RoutingRule {
    private final Projections projections;

    EarliestFinish(Projections projections) {
        this.projections = projections;
    }

    @Override
    public Choice choose(Job job, List<PoolCandidate> candidates) {
        Map<PoolCandidate, Long> ends = new LinkedHashMap<>();
        candidates.forEach(
                candidate -> ends.put(candidate, projections.of(candidate, job).endOf(job)));
        PoolCandidate best =
                Collections.min(ends.entrySet(), Map.Entry.comparingByValue()).getKey();
        projections.assign(job, best);
        return new Choice(
                best,
                () -> "it was expected to end soonest there: after "
                        + ends.entrySet().stream()
                                .map(end -> projections.formatTimeUntil(end.getValue()) + " in "
                                        + end.getKey().name())
                                .collect(joining(", ")));
    }
}
