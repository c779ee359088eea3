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
    /** How many jobs are planned. This bounds the work of a decision. */
    static final int DEPTH = 1000;

    private final Projections projections;
    private final long waitingTasks;
    private final long now;
    private int leftWaiting;
    private long plannedTasks;
    private long plannedUntil;

    EarliestFinish(Projections projections, long waitingTasks, long now) {
        this.projections = projections;
        this.waitingTasks = waitingTasks;
        this.now = now;
        this.plannedUntil = now;
    }

    @Override
    public Choice choose(Job job, List<PoolCandidate> able) {
        if (leftWaiting >= DEPTH) {
            return chooseBeyondDepth(job, able);
        }
        Choice choice = plan(job, able);
        leftWaiting += choice.candidate().canStart(job) ? 0 : 1;
        return choice;
    }

    /** Chooses for a job within the depth. */
    Choice plan(Job job, List<PoolCandidate> able) {
        Map<PoolCandidate, Long> ends = endsOf(job, able);
        plannedTasks += job.width();
        plannedUntil = Math.max(plannedUntil, Collections.min(ends.values()));
        return soonest(job, ends);
    }

    /**
     * A backlog that is too deep to plan must not leave a slow pool idle. So a job behind the planned ones takes any
     * room in which it would end before the whole backlog does, at the pace of the planned jobs.
     */
    Choice chooseBeyondDepth(Job job, List<PoolCandidate> able) {
        double length = (double) (plannedUntil - now) * waitingTasks / Math.max(1, plannedTasks);
        long backlogEnd = now + Math.round(Math.min(1e18, length));
        List<PoolCandidate> withRoom = able.stream()
                .filter(pool -> pool.canStart(job) && projections.of(pool, job).endOf(job) <= backlogEnd)
                .toList();
        if (withRoom.isEmpty()) {
            Choice choice = soonest(job, endsOf(job, able));
            return new Choice(
                    choice.candidate(), choice.reason(), !choice.candidate().canStart(job));
        }
        return soonest(job, endsOf(job, withRoom))
                .withReasonAfter(() -> "the route's backlog was expected to take "
                        + projections.formatTimeUntil(backlogEnd) + ", and of the pools with room, ");
    }

    private Map<PoolCandidate, Long> endsOf(Job job, List<PoolCandidate> candidates) {
        Map<PoolCandidate, Long> ends = new LinkedHashMap<>();
        candidates.forEach(
                candidate -> ends.put(candidate, projections.of(candidate, job).endOf(job)));
        return ends;
    }

    private Choice soonest(Job job, Map<PoolCandidate, Long> ends) {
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
