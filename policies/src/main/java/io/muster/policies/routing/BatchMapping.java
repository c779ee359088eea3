package io.muster.policies.routing;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.policies.facts.GangRequest;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.queue.DeadlinePromotions;
import io.muster.policies.queue.FairShareQueue;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rules {@code min-min} and {@code max-min}. They repeatedly take the job whose earliest expected end is the
 * smallest, or the largest, and plan it in the pool that gives that end.
 *
 * <p>The route's order still decides whose turn it is, and the rule only decides which job of a {@link Batch} takes that
 * turn. So deadlines, priorities and fair share hold, and no job is passed by one that came an ageing period after it.
 */
final class BatchMapping implements RoutingRule {
    /** A job with its expected run time, or with its earliest expected end. */
    private record Timed(Job job, long time) {}

    private final boolean takesLargest;
    private final Comparator<Timed> mappingOrder;
    private final List<PoolCandidate> candidates;
    private final SchedulingContext context;
    private final Projections projections;
    private final EarliestFinish earliest;

    /** For each of the next turns, the batch whose turn it is. */
    private final Deque<Batch> turns = new ArrayDeque<>();

    private boolean gathered;
    private int latestBatchSize;

    BatchMapping(boolean takesLargest, List<PoolCandidate> candidates, long waitingTasks, SchedulingContext context) {
        this.takesLargest = takesLargest;
        this.mappingOrder = Comparator.<Timed>comparingLong(each -> takesLargest ? -each.time : each.time)
                .thenComparingLong(each -> each.job.arrival());
        this.candidates = candidates;
        this.context = context;
        this.projections = Projections.cautious(candidates, context);
        this.earliest = new EarliestFinish(projections, waitingTasks, context.now());
        this.latestBatchSize = 1;
    }

    @Override
    public boolean reliesOnOrder() {
        return true;
    }

    @Override
    public @Nullable Job next(FairShareQueue.FairShareIterator order, Predicate<Job> mayGoSomewhere) {
        if (!gathered) {
            gather(order, mayGoSomewhere);
        }
        while (!turns.isEmpty()) {
            Batch batch = turns.remove();
            Timed next = batch.takeNext(mayGoSomewhere);
            if (next != null) {
                latestBatchSize = batch.size--;
                return next.job;
            }
        }
        latestBatchSize = 0;
        return order.next(mayGoSomewhere);
    }

    @Override
    public Choice choose(Job job, List<PoolCandidate> able) {
        int size = latestBatchSize;
        if (size == 0) {
            return earliest.chooseBeyondDepth(job, able);
        }
        Choice choice = earliest.plan(job, able);
        return size == 1
                ? choice
                : choice.withReasonAfter(() -> "of " + Text.count(size, "job")
                        + " left to map, its earliest end was the " + (takesLargest ? "latest" : "soonest") + ", and ");
    }

    private void gather(FairShareQueue.FairShareIterator order, Predicate<Job> mayGoSomewhere) {
        gathered = true;
        Map<String, Batch> latestByQueue = new HashMap<>();
        while (turns.size() < EarliestFinish.DEPTH) {
            Job job = order.next(mayGoSomewhere);
            if (job == null) {
                return;
            }
            order.countAllocation(job, job.width());
            Batch batch = latestByQueue.get(job.queue());
            if (keepsItsOwnTurn(job)) {
                batch = new Batch(job);
                latestByQueue.remove(job.queue());
            } else if (batch == null || !batch.admits(job)) {
                batch = new Batch(job);
                latestByQueue.put(job.queue(), batch);
            }
            batch.add(job);
            turns.add(batch);
        }
    }

    /** These jobs may be ahead of other queues for a reason of their own, so their turn is not for their peers. */
    private boolean keepsItsOwnTurn(Job job) {
        return DeadlinePromotions.isEligible(job, context)
                || context.now() - job.submittedAt() >= FairShareQueue.STARVATION_PERIODS * context.ageing();
    }

    private long earliestEnd(Job job) {
        long end = Micros.NEVER;
        for (PoolCandidate candidate : candidates) {
            if (candidate.couldRun(job)) {
                end = Math.min(end, projections.of(candidate, job).endOf(job));
            }
        }
        return end;
    }

    /** Jobs that follow each other in one queue, with one priority, and that came within one ageing period. */
    private final class Batch {
        private final Job first;

        /** Of two jobs with the same request the shorter ends sooner in every pool, so only the heads are compared. */
        private final Map<GangRequest, Queue<Timed>> byRequest = new LinkedHashMap<>();

        private int size;

        Batch(Job first) {
            this.first = first;
        }

        boolean admits(Job job) {
            return job.priority() == first.priority()
                    && job.effectiveSubmitTime() - first.effectiveSubmitTime() < context.ageing();
        }

        void add(Job job) {
            byRequest
                    .computeIfAbsent(job.request(), request -> new PriorityQueue<>(mappingOrder))
                    .add(new Timed(job, context.estimate(job).runTime()));
            size++;
        }

        @Nullable
        Timed takeNext(Predicate<Job> mayGoSomewhere) {
            byRequest.values().removeIf(jobs -> jobs.isEmpty() || !mayGoSomewhere.test(jobs.element().job));
            Timed next = byRequest.values().stream()
                    .map(jobs -> new Timed(jobs.element().job, earliestEnd(jobs.element().job)))
                    .min(mappingOrder)
                    .orElse(null);
            if (next != null) {
                requireNonNull(byRequest.get(next.job.request())).remove();
            }
            return next;
        }
    }
}
