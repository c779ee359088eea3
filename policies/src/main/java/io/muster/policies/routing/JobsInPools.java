package io.muster.policies.routing;

import io.muster.api.Text;
import io.muster.policies.facts.Routing;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.StartOrder;
import io.muster.policies.pool.Pool;
import io.muster.policies.queue.DeadlinePromotions;
import io.muster.policies.status.PendingStatus;
import io.muster.policies.status.PoolStatus;
import io.muster.settings.RouteSettings;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The waiting jobs that a route has put in its pools: those that it has sent, and the first blocked job. */
final class JobsInPools {
    private final RouteSettings settings;
    private final List<Pool> pools;
    private final SchedulingContext context;
    private final ChangeLog changes;
    private final Consumer<Job> onSent;

    /** The jobs that a pool has room for, and that wait there for workers. */
    private final Set<Job> sent = new LinkedHashSet<>();

    /** The sent jobs whose room is a gap. */
    private final Set<Job> backfilled = new HashSet<>();

    private @Nullable Job firstBlocked;
    private boolean overtaken;

    /** The first blocked job of the previous pass, until the present one has dealt with it. */
    private @Nullable Job formerlyBlocked;

    /** The pool that the first blocked job will be put in, once the jobs that were sent there have started. */
    private @Nullable Pool deferredIn;

    private boolean changedDuringPass;

    JobsInPools(
            RouteSettings settings,
            List<Pool> pools,
            SchedulingContext context,
            ChangeLog changes,
            Consumer<Job> onSent) {
        this.settings = settings;
        this.pools = pools;
        this.context = context;
        this.changes = changes;
        this.onSent = onSent;
    }

    void beginPass() {
        formerlyBlocked = firstBlocked;
        deferredIn = null;
        changedDuringPass = false;
    }

    /** Whether jobs have come or gone since {@link #beginPass}, other than those that were sent. */
    boolean changedDuringPass() {
        return changedDuringPass;
    }

    void queueChanged() {
        changedDuringPass = true;
    }

    @Nullable
    Job firstBlocked() {
        return firstBlocked;
    }

    int blockedTasks() {
        return firstBlocked == null ? 0 : firstBlocked.width();
    }

    /** The first blocked job, if a later job has been backfilled since it became the first. */
    @Nullable
    Job overtakenJob() {
        return overtaken ? firstBlocked : null;
    }

    /** {@code gapHolder} is the job ahead of which this one is backfilled, if it is. */
    void send(Job job, RoutingRule.Choice choice, @Nullable Job gapHolder) {
        forget(job);
        onSent.accept(job);
        sent.add(job);
        if (gapHolder != null) {
            backfilled.add(job);
            overtaken = true;
        }
        put(job, choice, gapHolder == null ? "" : "; it was backfilled ahead of job " + gapHolder.id());
    }

    /**
     * Makes this the first blocked job. A pool starts its oldest job first, which would undo the plan of a rule
     * that relies on another order. The job then stays out of the pool while those that must go first wait there.
     */
    void block(Job job, RoutingRule.Choice choice, boolean ruleReliesOnOrder) {
        overtaken &= job.equals(firstBlocked);
        firstBlocked = job;
        Pool pool = choice.candidate().pool();
        if (ruleReliesOnOrder && anyMustStartBefore(job, pool)) {
            deferredIn = pool;
            returnToRoute(job);
        } else if (!job.pool().equals(choice.candidate().name())) {
            put(job, choice, "");
        }
    }

    void noneBlocked() {
        firstBlocked = null;
        overtaken = false;
    }

    void takeBackFormerlyBlocked() {
        if (formerlyBlocked != null && !formerlyBlocked.equals(firstBlocked)) {
            returnToRoute(formerlyBlocked);
        }
        formerlyBlocked = null;
    }

    /** The sent jobs that must be routed again, because their room is gone or their gap has closed. */
    List<Job> stranded() {
        return sent.stream()
                .filter(job -> noLongerFits(job)
                        || (backfilled.contains(job)
                                && !poolOf(job).orElseThrow().hasAllocated(job)))
                .toList();
    }

    boolean mustDecideAgain() {
        return sent.stream().anyMatch(this::noLongerFits)
                || (deferredIn != null && firstBlocked != null && !anyMustStartBefore(firstBlocked, deferredIn));
    }

    void takeBack(Job job) {
        poolOf(job).ifPresent(pool -> {
            pool.remove(job);
            job.setRouting(null);
            changes.addRouting(job);
        });
    }

    void forget(Job job) {
        sent.remove(job);
        backfilled.remove(job);
        formerlyBlocked = job.equals(formerlyBlocked) ? null : formerlyBlocked;
        if (job.equals(firstBlocked)) {
            noneBlocked();
        }
    }

    void reportHeld(Job job) {
        changes.addHold(
                job,
                PoolStatus.Reason.ROUTING,
                "needs " + Text.count(job.width(), "worker") + " in one of "
                        + String.join(", ", settings.pools()) + "; route " + settings.name() + " ("
                        + settings.rule() + ") has jobs ahead of it, or no pool that could run it now"
                        + RoutingRule.whyJobsWait(settings.rule()));
    }

    Optional<Pool> poolOf(Job job) {
        return pools.stream()
                .filter(pool -> pool.settings().name().equals(job.pool()))
                .findFirst();
    }

    private void put(Job job, RoutingRule.Choice choice, String note) {
        PoolCandidate candidate = choice.candidate();
        if (!job.pool().equals(candidate.name())) {
            takeBack(job);
            changes.add(job, PendingStatus.onArrival(job.width()));
            candidate.pool().add(job);
        }
        job.setRouting(new Routing(
                candidate.name(),
                "route " + settings.name() + " (" + settings.rule() + ") chose pool " + candidate.name() + ": "
                        + choice.reason().get() + note));
        changes.addRouting(job);
    }

    private void returnToRoute(Job job) {
        if (poolOf(job).isPresent()) {
            takeBack(job);
            reportHeld(job);
        }
    }

    private boolean anyMustStartBefore(Job job, Pool pool) {
        return sent.stream()
                .anyMatch(other -> other.pool().equals(pool.settings().name())
                        && !backfilled.contains(other)
                        && isAheadOutOfTurn(other, job));
    }

    /** Whether the route put a sent job first for its deadline or by its rule, which the pool knows nothing of. */
    private boolean isAheadOutOfTurn(Job sentJob, Job job) {
        if (DeadlinePromotions.isEligible(sentJob, context)) {
            return sentJob.dueAt() <= job.dueAt() || !DeadlinePromotions.isEligible(job, context);
        }
        return !DeadlinePromotions.isEligible(job, context)
                && sentJob.priority() == job.priority()
                && sentJob.queue().equals(job.queue())
                && StartOrder.BY_EFFECTIVE_SUBMIT_TIME.compare(sentJob, job) > 0;
    }

    /** A sent job stops fitting if its pool is drained, loses machines, cannot lease, or starts other jobs instead. */
    private boolean noLongerFits(Job job) {
        Pool pool = poolOf(job).orElseThrow();
        // The gangs in the way of a job that has its turn are already stopping.
        return job.turns().hasTurn()
                ? PoolCandidate.capacity(pool, job) < job.width()
                : !PoolCandidate.fitsBesideRunningTasks(pool, job);
    }
}
