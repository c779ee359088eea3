package io.muster.policies.routing;

import io.muster.api.Text;
import io.muster.policies.facts.Routing;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.Lists;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.pool.JobTarget;
import io.muster.policies.pool.Pool;
import io.muster.policies.queue.DeadlinePromotions;
import io.muster.policies.queue.FairShareQueue;
import io.muster.policies.status.PendingStatus;
import io.muster.policies.status.PoolStatus;
import io.muster.settings.RouteSettings;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Holds the jobs that name a route, and sends each to a pool only when that pool can start it, so that the choice is
 * made as late as possible.
 *
 * <p>The first blocked job is the exception. It is put in the pool that it waits for, where it gets its turn among that
 * pool's own jobs and may preempt. It is routed again in each decision.
 */
public final class Route implements JobTarget {
    private final RouteSettings settings;
    private final List<Pool> pools;
    private final SchedulingContext context;
    private final ChangeLog changes;

    /** The unsent jobs, including the first blocked job. */
    private final FairShareQueue queue;

    private final DeadlinePromotions promoted;

    private final Set<Job> unsent = new HashSet<>();

    /** The jobs that a pool has room for, and that wait there for workers. */
    private final Set<Job> sent = new LinkedHashSet<>();

    private @Nullable Job firstBlocked;
    private boolean blockedJobStarted;

    public Route(RouteSettings settings, List<Pool> pools, SchedulingContext context, ChangeLog changes) {
        this.settings = settings;
        this.pools = pools;
        this.context = context;
        this.changes = changes;
        // A pool's look-ahead cannot see the jobs held here, so every deadline that can still be met is promoted.
        this.promoted = new DeadlinePromotions(context);
        this.queue = new FairShareQueue(settings.pools(), Job::request, promoted::contains, context);
    }

    @Override
    public void add(Job job) {
        unsent.add(job);
        promoted.addIfEligible(job);
        queue.add(job);
        reportHeld(job);
    }

    @Override
    public void remove(Job job) {
        takeBack(job);
        dequeue(job);
    }

    @Override
    public void started(Job job) {
        blockedJobStarted |= job.equals(firstBlocked);
        poolOf(job).ifPresent(pool -> pool.started(job));
        dequeue(job);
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

    /**
     * Whether, since {@link #dispatch}, a pool has started the first blocked job or has lost the room for a sent one.
     */
    public boolean mustDecideAgain() {
        return (blockedJobStarted && !unsent.isEmpty()) || sent.stream().anyMatch(this::noLongerFits);
    }

    public void dispatch() {
        blockedJobStarted = false;
        for (Job job : promoted.expired()) {
            queue.remove(job);
            promoted.remove(job);
            queue.add(job);
        }
        for (Job job : List.copyOf(sent)) {
            if (noLongerFits(job)) {
                remove(job);
                add(job);
            }
        }
        if (!unsent.isEmpty()) {
            Job before = firstBlocked;
            firstBlocked = sendInOrder();
            if (before != null && !before.equals(firstBlocked) && unsent.contains(before)) {
                takeBack(before);
                reportHeld(before);
            }
        }
    }

    /** Sends every job that a pool can start, and returns the first job that is blocked. */
    private @Nullable Job sendInOrder() {
        List<PoolCandidate> candidates = Lists.map(
                pools,
                pool -> new PoolCandidate(
                        pool,
                        context.history()
                                .throughput(settings.name(), pool.settings().name()),
                        firstBlocked));
        RoutingRule rule = RoutingRule.of(
                settings, candidates, queue.tasks() + context.arrayBacklog().tasksFor(settings.name()), context);
        FairShareQueue.FairShareIterator order = queue.iterator(Integer.MAX_VALUE);
        Job firstToWait = null;
        while (firstToWait == null || !candidates.stream().allMatch(PoolCandidate::isExhausted)) {
            boolean anyPool = firstToWait == null;
            Job job = order.next(each -> candidates.stream()
                    .anyMatch(candidate -> candidate.couldRun(each) && (anyPool || !candidate.isExhausted())));
            if (job == null) {
                break;
            }
            RoutingRule.Choice choice = choose(job, candidates, rule);
            if (choice.appliesToSameRequest()) {
                order.skipAllLike(job);
            }
            if (choice.candidate().canStart(job)) {
                choice.candidate().take(job);
                order.countAllocation(job, job.width());
                dequeue(job);
                sent.add(job);
                send(job, choice);
            } else if (firstToWait == null) {
                firstToWait = job;
                if (!job.pool().equals(choice.candidate().name())) {
                    send(job, choice);
                }
            }
        }
        return firstToWait;
    }

    private static RoutingRule.Choice choose(Job job, List<PoolCandidate> candidates, RoutingRule rule) {
        List<PoolCandidate> able =
                candidates.stream().filter(candidate -> candidate.couldRun(job)).toList();
        for (PoolCandidate candidate : able) {
            if (candidate.name().equals(job.growsIn()) && candidate.canStart(job)) {
                return new RoutingRule.Choice(candidate, () -> "it has the workers for which the gang was restarted");
            }
        }
        return rule.choose(job, able);
    }

    private void send(Job job, RoutingRule.Choice choice) {
        PoolCandidate candidate = choice.candidate();
        if (!job.pool().equals(candidate.name())) {
            takeBack(job);
            changes.add(job, PendingStatus.onArrival(job.width()));
            candidate.pool().add(job);
        }
        job.setRouting(new Routing(
                candidate.name(),
                "route " + settings.name() + " (" + settings.rule() + ") chose pool " + candidate.name() + ": "
                        + choice.reason().get()));
        changes.addRouting(job);
    }

    /** A sent job stops fitting if its pool is drained, loses machines, cannot lease, or starts other jobs instead. */
    private boolean noLongerFits(Job job) {
        Pool pool = poolOf(job).orElseThrow();
        return PoolCandidate.capacity(pool, job) < job.width() + pool.running().tasks()
                || !PoolCandidate.hasAShapeWithRoom(pool, job);
    }

    private void takeBack(Job job) {
        poolOf(job).ifPresent(pool -> {
            pool.remove(job);
            job.setRouting(null);
            changes.addRouting(job);
        });
    }

    private void dequeue(Job job) {
        sent.remove(job);
        firstBlocked = job.equals(firstBlocked) ? null : firstBlocked;
        if (unsent.remove(job)) {
            queue.remove(job);
            promoted.remove(job);
        }
    }

    private void reportHeld(Job job) {
        changes.addHold(
                job,
                PoolStatus.Reason.ROUTING,
                "needs " + Text.count(job.width(), "worker") + " in one of "
                        + String.join(", ", settings.pools()) + "; route " + settings.name() + " ("
                        + settings.rule() + ") has jobs ahead of it, or no pool that could run it now");
    }

    private Optional<Pool> poolOf(Job job) {
        return pools.stream()
                .filter(pool -> pool.settings().name().equals(job.pool()))
                .findFirst();
    }
}
