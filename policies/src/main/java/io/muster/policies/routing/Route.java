package io.muster.policies.routing;

import io.muster.api.Micros;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.Lists;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.pool.JobTarget;
import io.muster.policies.pool.Pool;
import io.muster.policies.queue.DeadlinePromotions;
import io.muster.policies.queue.FairShareQueue;
import io.muster.policies.status.PoolStatus;
import io.muster.settings.RouteSettings;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Holds the jobs that name a route, and sends each to a pool only when that pool can start it, so that the choice is
 * made as late as possible.
 *
 * <p>The first blocked job is the exception. It is put in the pool that it waits for, where it gets its turn among that
 * pool's own jobs and may preempt. It is routed again in each decision. Later jobs may be backfilled
 * around it, in the pools whose policy backfills.
 */
public final class Route implements JobTarget {
    private final RouteSettings settings;
    private final List<Pool> pools;
    private final SchedulingContext context;

    /** The unsent jobs, including the first blocked job. */
    private final FairShareQueue queue;

    private final DeadlinePromotions promoted;

    private final Set<Job> unsent = new HashSet<>();

    private final JobsInPools routed;
    private long wakeAt = Micros.NEVER;

    public Route(RouteSettings settings, List<Pool> pools, SchedulingContext context, ChangeLog changes) {
        this.settings = settings;
        this.pools = pools;
        this.context = context;
        this.routed = new JobsInPools(settings, pools, context, changes, this::dequeue);
        // A pool's look-ahead cannot see the jobs held here, so every deadline that can still be met is promoted.
        this.promoted = new DeadlinePromotions(context);
        this.queue = new FairShareQueue(settings.pools(), Job::request, promoted::contains, context);
    }

    @Override
    public void add(Job job) {
        unsent.add(job);
        promoted.addIfEligible(job);
        queue.add(job);
        routed.reportHeld(job);
        routed.queueChanged();
    }

    @Override
    public void remove(Job job) {
        routed.takeBack(job);
        leave(job);
    }

    @Override
    public void started(Job job) {
        routed.poolOf(job).ifPresent(pool -> pool.started(job));
        leave(job);
    }

    /** There is a shortage only if each pool that could otherwise take the job has one. */
    @Override
    public Optional<PoolStatus.Wait> shortageFor(Job job) {
        List<Optional<PoolStatus.Wait>> shortages = pools.stream()
                .filter(pool ->
                        job.width() <= pool.settings().maxWidth(job.request().resources())
                                && pool.settings().whyUnsupported(job.spec()).isEmpty())
                .map(pool -> pool.shortageFor(job))
                .toList();
        return shortages.isEmpty() || shortages.contains(Optional.<PoolStatus.Wait>empty())
                ? Optional.empty()
                : shortages.get(0);
    }

    /** Says why these new jobs, which all have deadlines, should be refused. The jobs have not been added. */
    public Optional<String> deadlineRefusal(List<Job> submitted) {
        if (submitted.stream()
                .noneMatch(job -> context.fairShare().queue(job.queue()).refusesLateJobs())) {
            return Optional.empty();
        }
        return new RouteDeadlineCheck(settings.name(), this::candidates, context)
                .refusal(submitted, unsent.stream().filter(promoted::contains).toList());
    }

    /**
     * When to decide again. That is at once if, since {@link #dispatch}, a pool has started the first blocked job or has
     * lost the room for a sent one.
     */
    public long wakeAt() {
        return (routed.changedDuringPass() && !unsent.isEmpty()) || routed.mustDecideAgain() ? context.now() : wakeAt;
    }

    /** Whether a job waits here that might go to this pool. */
    public boolean hasJobsFor(Pool pool) {
        return !unsent.isEmpty() && pools.contains(pool);
    }

    public void dispatch() {
        for (Job job : promoted.expired()) {
            queue.remove(job);
            promoted.remove(job);
            queue.add(job);
        }
        for (Job job : routed.stranded()) {
            remove(job);
            add(job);
        }
        routed.beginPass();
        wakeAt = Micros.NEVER;
        if (!unsent.isEmpty()) {
            List<PoolCandidate> candidates = candidates();
            RoutingRule rule = RoutingRule.of(
                    settings, candidates, queue.tasks() + context.arrayBacklog().tasksFor(settings.name()), context);
            new RoutingPass(routed, candidates, rule, queue).run();
            routed.takeBackFormerlyBlocked();
            wakeAt = rule.wakeAt();
        }
    }

    private List<PoolCandidate> candidates() {
        return Lists.map(
                pools,
                pool -> new PoolCandidate(
                        pool,
                        context.history()
                                .throughput(settings.name(), pool.settings().name()),
                        routed.firstBlocked()));
    }

    private void leave(Job job) {
        if (unsent.contains(job)) {
            routed.queueChanged();
        }
        routed.forget(job);
        dequeue(job);
    }

    private void dequeue(Job job) {
        if (unsent.remove(job)) {
            queue.remove(job);
            promoted.remove(job);
        }
    }
}
