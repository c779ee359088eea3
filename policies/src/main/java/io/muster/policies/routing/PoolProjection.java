package io.muster.policies.routing;

import io.muster.policies.attempts.AvailabilityProfile;
import io.muster.policies.attempts.LimitProfiles;
import io.muster.policies.history.RuntimeEstimate;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.pool.Pool;
import io.muster.policies.workers.WorkerGroup;

/** When one pool's workers would come free, with its backlog and the jobs routed to it so far. */
final class PoolProjection {
    /** How many of a pool's waiting jobs are projected one by one. The rest are estimated together. */
    private static final int LOOK_AHEAD_DEPTH = 500;

    private final PoolCandidate candidate;
    private final SchedulingContext context;
    private final AvailabilityProfile profile;
    private final LimitProfiles limits;
    private final double slowdown;
    private final long notBefore;

    /** All the routed jobs are assumed to need the same kind of worker as the first of them. */
    PoolProjection(PoolCandidate candidate, Job firstJob, double slowdown, SchedulingContext context) {
        this.candidate = candidate;
        this.context = context;
        this.slowdown = slowdown;
        Pool pool = candidate.pool();
        long now = context.now();
        limits = new LimitProfiles(pool.workers(), pool.running().jobs(), context);
        profile = AvailabilityProfile.of(
                pool.running().jobs(), job -> now + estimate(job).remainingAfter(job.elapsed(now)));
        WorkerGroup group =
                pool.workers().find(pool.workers().kindsFor(firstJob).get(0));
        int warm = group == null ? 0 : group.ready().idle();
        profile.add(now, warm);
        profile.add(
                now + context.history().latency(candidate.name()).lease(),
                candidate.capacity(firstJob) - warm - pool.running().tasks());

        long tasksBehind = pool.tasks(null) - pool.running().tasks();
        for (Job job : pool.waiting().stream()
                .limit(LOOK_AHEAD_DEPTH)
                .filter(candidate::couldRun)
                .toList()) {
            tasksBehind -= job.width();
            if (!job.equals(candidate.blockedJob())) {
                reserve(job, 0);
            }
        }
        double bulk = (double) tasksBehind * context.history().typicalRunTime() / candidate.capacity(firstJob);
        notBefore = tasksBehind <= 0 ? 0 : profile.earliestStart(1) + Math.round(Math.min(1e18, bulk));
    }

    long endOf(Job job) {
        long start = candidate.wouldBackfill(job)
                ? candidate.backfilledStartOf(job)
                : Math.max(Math.max(notBefore, limits.earliestStart(job)), profile.earliestStart(job.width()));
        return AvailabilityProfile.endOf(start, runTimeOf(job));
    }

    long runTimeOf(Job job) {
        return estimate(job).runTime();
    }

    /** Whether the job's own estimate fits within its time limit, but not at this pool's speed. */
    boolean isTooSlowFor(Job job) {
        RuntimeEstimate estimate = context.estimate(job);
        return job.spec().estimate() != null
                && estimate.runTime() < estimate.limit()
                && estimate.runTime() * slowdown > estimate.limit();
    }

    /** A backfilled job uses workers that the projection already counts as waiting for another. */
    void append(Job job) {
        if (!candidate.wouldBackfill(job)) {
            reserve(job, notBefore);
        }
    }

    private void reserve(Job job, long earliest) {
        long runTime = runTimeOf(job);
        long start = profile.reserve(job.width(), Math.max(earliest, limits.earliestStart(job)), runTime);
        limits.reserve(job, start, runTime);
    }

    private RuntimeEstimate estimate(Job job) {
        // A job that names this pool has an estimate that was learnt here, so it needs no scaling.
        return context.estimate(job).scaledBy(job.submission().pool().equals(candidate.name()) ? 1 : slowdown);
    }
}
