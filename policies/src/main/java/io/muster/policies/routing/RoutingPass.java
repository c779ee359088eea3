package io.muster.policies.routing;

import io.muster.policies.model.Job;
import io.muster.policies.queue.FairShareQueue;
import java.util.List;

/**
 * One pass over a route's waiting jobs. It sends each job that a pool can start. Once a job is blocked, later ones get
 * the pools that no job waits for, and the gaps that the other pools would backfill.
 */
final class RoutingPass {
    /** How many of the jobs that are narrow enough for a gap are turned down before the search ends. */
    private static final int GAP_SEARCH_DEPTH = 200;

    private final JobsInPools routed;
    private final List<PoolCandidate> candidates;
    private final RoutingRule rule;
    private final FairShareQueue queue;
    private final FairShareQueue.FairShareIterator order;
    private boolean anyBlocked;
    private int turnedDown;

    RoutingPass(JobsInPools routed, List<PoolCandidate> candidates, RoutingRule rule, FairShareQueue queue) {
        this.routed = routed;
        this.candidates = candidates;
        this.rule = rule;
        this.queue = queue;
        this.order = queue.iterator(Integer.MAX_VALUE);
    }

    void run() {
        if (!keepJobThatHasItsTurn()) {
            serveOvertakenJob();
        }
        while (!anyBlocked || (openGaps() && !candidates.stream().allMatch(PoolCandidate::isExhausted))) {
            Job job = rule.next(order, this::mayGoSomewhere);
            if (job == null) {
                break;
            }
            serve(job);
        }
        if (!anyBlocked) {
            routed.noneBlocked();
        }
    }

    /** Gangs have been stopped for this job at the end of their time slices, so it stays where they were. */
    private boolean keepJobThatHasItsTurn() {
        Job job = routed.firstBlocked();
        PoolCandidate present = candidates.stream()
                .filter(candidate -> job != null
                        && job.turns().hasTurn()
                        && candidate.name().equals(job.pool())
                        && candidate.couldRun(job))
                .findFirst()
                .orElse(null);
        if (job != null && present != null) {
            order.skip(job);
            present.reserveFor(job);
            anyBlocked = true;
        }
        return anyBlocked;
    }

    /** Like a pool's firm reservation: a job that has been backfilled around stays first, unless one outranks it. */
    private void serveOvertakenJob() {
        Job job = routed.overtakenJob();
        if (job == null || !mayGoSomewhere(job)) {
            return;
        }
        Job first = queue.iterator(Integer.MAX_VALUE).next(this::mayGoSomewhere);
        if (first == null || !queue.outranks(first, job)) {
            order.skip(job);
            serve(job);
        }
    }

    private boolean mayGoSomewhere(Job job) {
        for (PoolCandidate candidate : candidates) {
            if (anyBlocked ? candidate.isOpenTo(job) : candidate.couldRun(job)) {
                return true;
            }
        }
        // The search now skips all jobs with this request, although a shorter one might end before a reservation.
        candidates.forEach(candidate -> candidate.pool().calendar().postpone(job));
        return false;
    }

    private void serve(Job job) {
        List<PoolCandidate> able =
                candidates.stream().filter(candidate -> candidate.couldRun(job)).toList();
        RoutingRule.Choice choice = choose(job, able);
        PoolCandidate chosen = choice.candidate();
        boolean shorterJobMightFit =
                able.stream().anyMatch(candidate -> candidate.mayHaveGap() || candidate.couldBackfill(job));
        if (choice.appliesToSameRequest() && !shorterJobMightFit) {
            order.skipAllLike(job);
        }
        if (chosen.canStart(job)) {
            Job holder = chosen.gapHolder();
            chosen.take(job);
            order.countAllocation(job, job.width());
            routed.send(job, choice, holder);
        } else if (!anyBlocked) {
            anyBlocked = true;
            block(job, choice, able);
        } else if (shorterJobMightFit && ++turnedDown >= GAP_SEARCH_DEPTH) {
            candidates.forEach(PoolCandidate::closeGap);
        }
    }

    private RoutingRule.Choice choose(Job job, List<PoolCandidate> able) {
        for (PoolCandidate candidate : able) {
            if (candidate.name().equals(job.nextStart().growsIn()) && candidate.canStart(job)) {
                return new RoutingRule.Choice(candidate, () -> "it has the workers for which the gang was restarted");
            }
        }
        return rule.choose(job, able);
    }

    /**
     * An overtaken job keeps its place in its pool, because the bound on its wait rests on its reservation there. If it
     * moved with each change of the estimates, every pool could fill up again behind it.
     */
    private void block(Job job, RoutingRule.Choice choice, List<PoolCandidate> able) {
        PoolCandidate present = able.stream()
                .filter(candidate ->
                        job.equals(routed.overtakenJob()) && candidate.name().equals(job.pool()))
                .findFirst()
                .orElse(null);
        if (present == null) {
            routed.block(job, choice, rule.reliesOnOrder());
        } else {
            present.reserveFor(job);
        }
    }

    /** Returns false if that has changed the route's queue, so that this pass cannot go on. */
    private boolean openGaps() {
        for (PoolCandidate candidate : candidates) {
            if (queue.tasks() > routed.blockedTasks() && candidate.mayHaveGap()) {
                routed.takeBackFormerlyBlocked();
                candidate.openGap();
                if (routed.changedDuringPass()) {
                    return false;
                }
            }
        }
        return true;
    }
}
