package io.muster.policies.routing;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.StartOrder;
import io.muster.policies.queue.DeadlinePromotions;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Refuses late jobs at a route with the rule {@code cheapest}, the only rule that aims at deadlines. It tries the rule
 * on the jobs with a deadline, in their order, and sends none of them.
 *
 * @param candidates makes the route's pools afresh for each trial
 */
record RouteDeadlineCheck(String route, Supplier<List<PoolCandidate>> candidates, SchedulingContext context) {
    /** {@code waiting} has the route's unsent jobs that can still meet their deadline. */
    Optional<String> refusal(List<Job> submitted, List<Job> waiting) {
        List<Job> strict = submitted.stream().filter(this::mustNotBeLate).toList();
        if (strict.isEmpty()) {
            return Optional.empty();
        }
        if (waiting.size() + submitted.size() > CheapestPool.DEPTH) {
            return Optional.of("more than 1,000 jobs with a deadline would wait at route " + route
                    + ", and no more can be checked");
        }
        List<Job> others = submitted.stream()
                .filter(job -> !mustNotBeLate(job) && DeadlinePromotions.isEligible(job, context))
                .toList();
        // A waiting job that is being updated is judged against itself as it was.
        List<Job> unchanged = waiting.stream()
                .filter(job -> strict.stream().noneMatch(each -> each.arrival() == job.arrival()))
                .toList();
        Map<Job, Long> misses = lateEnds(Stream.of(unchanged, others, strict));
        for (Map.Entry<Job, Long> miss : misses.entrySet()) {
            if (strict.contains(miss.getKey())) {
                return Optional.of("job " + miss.getKey().id() + " cannot meet its deadline: " + describe(miss));
            }
        }
        misses.keySet().removeAll(lateEnds(Stream.of(waiting, others)).keySet());
        return misses.entrySet().stream()
                .findFirst()
                .map(miss -> "job " + strict.get(0).id() + " would make job "
                        + miss.getKey().id() + " miss its deadline: " + describe(miss));
    }

    private boolean mustNotBeLate(Job job) {
        return context.fairShare().queue(job.queue()).refusesLateJobs();
    }

    private Map<Job, Long> lateEnds(Stream<List<Job>> parts) {
        List<Job> jobs =
                parts.flatMap(Collection::stream).sorted(StartOrder.BY_DEADLINE).toList();
        List<PoolCandidate> pools = candidates.get();
        CheapestPool rule =
                new CheapestPool(pools, jobs.stream().mapToLong(Job::width).sum(), context);
        Map<Job, Long> misses = new LinkedHashMap<>();
        for (Job job : jobs) {
            List<PoolCandidate> able =
                    pools.stream().filter(pool -> pool.couldRun(job)).toList();
            long end = able.isEmpty()
                    ? Micros.NEVER
                    : endOf(job, rule.select(job, able).offer());
            if (end > job.dueAt()) {
                misses.put(job, end);
            }
        }
        return misses;
    }

    private long endOf(Job job, CheapestPool.Offer offer) {
        if (offer.startsNow()) {
            offer.pool().take(job);
        }
        long startsAfter = job.submission().startsAfter();
        return startsAfter > context.now()
                ? Math.max(offer.end(), startsAfter + context.estimate(job).runTime())
                : offer.end();
    }

    private String describe(Map.Entry<Job, Long> miss) {
        if (miss.getValue() == Micros.NEVER) {
            return "no pool of route " + route + " could run it now";
        }
        long dueAt = miss.getKey().dueAt();
        return "even in the soonest pool of route " + route + ", it is expected to end "
                + Durations.format(Duration.ofSeconds((miss.getValue() - dueAt) / Micros.SECOND + 1)) + " after "
                + Micros.toInstant(dueAt).truncatedTo(ChronoUnit.SECONDS);
    }
}
