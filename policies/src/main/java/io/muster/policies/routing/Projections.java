package io.muster.policies.routing;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.policies.history.PoolThroughput;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/**
 * A {@link PoolProjection} for each pool of a route, at the pool's measured speed. Until a pool has finished a task, its
 * speed is judged by how far its running jobs have got: each has so far run for some multiple of its estimate.
 */
final class Projections {
    private final SchedulingContext context;
    private final PoolThroughput overall;
    private final ToDoubleFunction<DoubleStream> unmeasuredSlowdown;
    private final Map<PoolCandidate, PoolProjection> projections = new HashMap<>();

    private Projections(
            List<PoolCandidate> candidates,
            SchedulingContext context,
            ToDoubleFunction<DoubleStream> unmeasuredSlowdown) {
        this.context = context;
        this.unmeasuredSlowdown = unmeasuredSlowdown;
        this.overall =
                candidates.stream().map(PoolCandidate::throughput).reduce(PoolThroughput.UNKNOWN, PoolThroughput::plus);
    }

    /** An unmeasured pool counts as slower with each job that it has not finished, so that few jobs are risked there. */
    static Projections cautious(List<PoolCandidate> candidates, SchedulingContext context) {
        return new Projections(candidates, context, runsSoFar -> 1 + runsSoFar.sum());
    }

    /** An unmeasured pool counts as being of average speed until a job has overrun its estimate there. */
    static Projections optimistic(List<PoolCandidate> candidates, SchedulingContext context) {
        return new Projections(candidates, context, runsSoFar -> runsSoFar.reduce(1, Math::max));
    }

    PoolProjection of(PoolCandidate candidate, Job job) {
        return projections.computeIfAbsent(
                candidate, same -> new PoolProjection(candidate, job, slowdownOf(candidate, job), context));
    }

    /** Plans the job in this pool, and keeps later jobs from passing it there if it must wait. */
    void assign(Job job, PoolCandidate candidate) {
        of(candidate, job).append(job);
        if (!candidate.canStart(job)) {
            candidate.reserveFor(job);
        }
    }

    String formatTimeUntil(long until) {
        long length = Math.min(until - context.now(), 100_000 * Micros.HOUR);
        long unit = length < Micros.SECOND ? 1000 : Micros.SECOND;
        return Durations.format(Micros.toDuration((length + unit / 2) / unit * unit));
    }

    private double slowdownOf(PoolCandidate candidate, Job routedJob) {
        if (candidate.throughput().isMeasured()) {
            return candidate.throughput().slowdownAgainst(overall);
        }
        DoubleStream runsSoFar = candidate.pool().running().jobs().stream()
                .filter(job ->
                        job.submission().pool().equals(routedJob.submission().pool()))
                .mapToDouble(job -> (double) job.elapsed(context.now())
                        / context.estimate(job).runTime());
        return overall.isMeasured() ? unmeasuredSlowdown.applyAsDouble(runsSoFar) : 1;
    }
}
