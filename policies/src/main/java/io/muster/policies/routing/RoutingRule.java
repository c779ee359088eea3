package io.muster.policies.routing;

import io.muster.api.Micros;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.queue.FairShareQueue;
import io.muster.settings.RouteRule;
import io.muster.settings.RouteSettings;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chooses a pool for each waiting job of a route, in turn. An instance serves one decision. */
interface RoutingRule {
    /**
     * The chosen pool. The job is sent there if the pool can start it, and otherwise waits for it.
     *
     * @param appliesToSameRequest whether later jobs with the same request must wait too, so that the rule need not be
     *     asked about them
     */
    record Choice(PoolCandidate candidate, Supplier<String> reason, boolean appliesToSameRequest) {
        Choice(PoolCandidate candidate, Supplier<String> reason) {
            this(candidate, reason, false);
        }

        Choice withReasonAfter(Supplier<String> opening) {
            return new Choice(candidate, () -> opening.get() + reason.get(), appliesToSameRequest);
        }
    }

    static RoutingRule of(
            RouteSettings route, List<PoolCandidate> candidates, long waitingTasks, SchedulingContext context) {
        return switch (route.rule()) {
            case FIRST_FREE -> RoutingRule::firstFree;
            case STALL -> new StallingBuffer(route.buffer(), waitingTasks);
            case EARLIEST -> new EarliestFinish(Projections.cautious(candidates, context), waitingTasks, context.now());
            case MIN_MIN -> new BatchMapping(false, candidates, waitingTasks, context);
            case MAX_MIN -> new BatchMapping(true, candidates, waitingTasks, context);
            case CHEAPEST -> new CheapestPool(candidates, waitingTasks, context);
        };
    }

    /** What else than the jobs ahead of it may keep a job at the route, as the end of a sentence. */
    static String whyJobsWait(RouteRule rule) {
        return switch (rule) {
            case FIRST_FREE, STALL, EARLIEST -> "";
            case MIN_MIN -> "; the jobs that would end soonest go first";
            case MAX_MIN -> "; the jobs that would end last go first";
            case CHEAPEST -> "; it waits for the cheapest pool unless a deadline forbids that";
        };
    }

    /** The job to choose for next. The test gives the same answer for all jobs with the same request. */
    default @Nullable Job next(FairShareQueue.FairShareIterator order, Predicate<Job> mayGoSomewhere) {
        return order.next(mayGoSomewhere);
    }

    /** Whether the rule's plan needs the jobs to start in the order in which it was asked about them. */
    default boolean reliesOnOrder() {
        return false;
    }

    /** When a job that this decision left waiting must be looked at again, even if nothing happens. */
    default long wakeAt() {
        return Micros.NEVER;
    }

    /** The candidates are the pools that could run the job, in order of preference. There is at least one. */
    Choice choose(Job job, List<PoolCandidate> candidates);

    private static Choice firstFree(Job job, List<PoolCandidate> candidates) {
        for (PoolCandidate candidate : candidates) {
            if (candidate.canStart(job)) {
                return new Choice(candidate, () -> "it is the first pool that had room");
            }
        }
        candidates.forEach(candidate -> candidate.reserveFor(job));
        return new Choice(candidates.get(0), () -> "no pool had room, so it waits here until one has", true);
    }
}
