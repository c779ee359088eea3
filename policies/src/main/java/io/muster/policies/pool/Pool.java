package io.muster.policies.pool;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.attempts.AttemptLifecycle;
import io.muster.policies.attempts.AttemptListener;
import io.muster.policies.attempts.RunningGangs;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Attempt;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.Registry;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.reservations.Evictions;
import io.muster.policies.reservations.ReservationCalendar;
import io.muster.policies.status.GroupStatus;
import io.muster.policies.status.PoolStatus;
import io.muster.policies.workers.AgentLevels;
import io.muster.policies.workers.JoinedMachines;
import io.muster.policies.workers.WorkerGroup;
import io.muster.policies.workers.WorkerGroups;
import io.muster.protocol.TaskResult;
import io.muster.settings.PoolSettings;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A set of workers with one provider and one {@link Policy}, and the jobs that wait or run there.
 *
 * <p>The pool asks its policy for plans, and is the only class that carries them out. {@link AttemptLifecycle} makes
 * the changes to jobs, and {@link WorkerLifecycle} makes the changes to workers. Like the rest of the scheduler, a pool
 * is used by one thread only.
 *
 * <p>A pool that is closed or drained does not run its policy's steps, so it starts no gang and leases no worker.
 */
public final class Pool implements JobTarget {
    private final PoolContext poolContext;
    private final Policy policy;
    private final AttemptLifecycle attempts;
    private final WorkerLifecycle lifecycle;
    private final Set<Job> waiting = new LinkedHashSet<>();
    private boolean drained;

    public Pool(
            PoolSettings settings,
            SchedulingContext context,
            Registry registry,
            ChangeLog changes,
            AttemptListener listener,
            Runnable onWorkersChanged,
            Function<PoolContext, Policy> policyFactory) {
        WorkerGroups workers = new WorkerGroups(settings, context, registry, changes, this::workerReady);
        AgentLevels agents = new AgentLevels(settings, registry.lastWorkerNumber(), onWorkersChanged);
        RunningGangs running = new RunningGangs();
        this.poolContext = new PoolContext(
                settings,
                context,
                workers,
                running,
                agents,
                new JoinedMachines(settings, onWorkersChanged),
                new ReservationCalendar(settings, context, workers, running),
                (job, status) -> changes.add(job, status.waitingFor(job.kind())));
        this.policy = policyFactory.apply(poolContext);
        this.attempts = new AttemptLifecycle(
                context, registry, changes, workers, running, listener, policy::workerChanged, policy::attemptEnded);
        this.lifecycle = new WorkerLifecycle(poolContext, registry, changes, attempts, policy);
    }

    public PoolSettings settings() {
        return poolContext.settings();
    }

    public WorkerGroups workers() {
        return poolContext.workers();
    }

    public RunningGangs running() {
        return poolContext.running();
    }

    public JoinedMachines machines() {
        return poolContext.machines();
    }

    public ReservationCalendar calendar() {
        return poolContext.calendar();
    }

    /** How many workers the pool could give to this job now if it were empty, given its advance reservations. */
    public int workersOpenTo(Job job, WorkerKind kind) {
        return workers().capacity() - (calendar().isEmpty() ? 0 : calendar().keptFrom(job, kind));
    }

    public AttemptLifecycle attempts() {
        return attempts;
    }

    public WorkerLifecycle workerLifecycle() {
        return lifecycle;
    }

    /** Applies what the passing of time means for the workers. This runs in every decision, before jobs are routed. */
    public void maintainWorkers() {
        workers().dropUnused();
        if (isInService()) {
            lifecycle.maintain();
        } else {
            lifecycle.windDown();
        }
    }

    /** Runs the policy's steps and carries out their plans. Returns when to decide again if nothing else happens. */
    public long schedule() {
        if (!isInService()) {
            return lifecycle.isClosed() || calendar().isEmpty() ? Micros.NEVER : evictForMaintenance();
        }
        lifecycle.replaceOutdatedAgents();
        long wakeAt = workers().leasesPausedUntil();
        for (Policy.Step step : policy.steps()) {
            Plan plan = step.plan();
            for (Action action : plan.actions()) {
                carryOut(action);
            }
            wakeAt = Math.min(wakeAt, plan.wakeAt());
        }
        for (WorkerGroup group : workers().all()) {
            wakeAt = Math.min(wakeAt, group.wakeAt());
        }
        return wakeAt;
    }

    /** Whether neither the policy nor the upkeep of workers has anything to do before the wake time. */
    public boolean isSettled() {
        return isInService() && workers().areSettled() && policy.isSettled();
    }

    public boolean backfills() {
        return policy instanceof Backfilling && isInService();
    }

    /** Starts the waiting jobs that can start, and returns {@linkplain Backfilling#gapBefore the gap} that they leave. */
    public @Nullable Gap openGap(@Nullable Job waiter) {
        Backfilling backfilling = (Backfilling) policy;
        lifecycle.replaceOutdatedAgents();
        backfilling.planStarts().actions().forEach(this::carryOut);
        return backfilling.gapBefore(waiter);
    }

    public boolean hasAllocated(Job waitingJob) {
        return policy instanceof Backfilling backfilling && backfilling.hasAllocated(waitingJob);
    }

    private long evictForMaintenance() {
        Evictions evictions = Evictions.forMaintenance(calendar());
        evictions.due().forEach(attempts::evict);
        return evictions.wakeAt();
    }

    private void carryOut(Action action) {
        if (action instanceof Action.Start start) {
            requireFree(start.workers());
            attempts.start(start.job(), start.workers());
        } else if (action instanceof Action.Preempt preempt) {
            attempts.preempt(preempt.victim(), preempt.preemptor());
        } else if (action instanceof Action.Grow grow) {
            attempts.stopToGrow(grow.job(), grow.width());
        } else if (action instanceof Action.EndTurn turn) {
            attempts.endTurn(turn.job(), turn.outcome());
        } else if (action instanceof Action.Evict evict) {
            attempts.evict(evict.gang(), evict.reservation());
        } else if (action instanceof Action.Lease lease) {
            workers().of(lease.kind()).pending().request(lease.count(), lease.cause(), lease.listener());
        } else if (action instanceof Action.Release release) {
            requireFree(List.of(release.worker()));
            lifecycle.release(release.worker(), release.cause());
        } else {
            throw new IllegalArgumentException("unknown action: " + action);
        }
    }

    /** A policy's mistake must stop the decision before it is committed, because it would harm a running gang. */
    private static void requireFree(List<Worker> workers) {
        for (Worker worker : workers) {
            if (worker.running() != null) {
                throw new IllegalStateException("the policy planned an action on the busy worker " + worker.id());
            }
        }
    }

    @Override
    public void add(Job job) {
        job.setKind(workers().kindsFor(job).get(0));
        waiting.add(job);
        workers().addWaiting(job, 1);
        poolContext.agents().addWaiting(job, 1);
        policy.add(job);
    }

    @Override
    public void remove(Job job) {
        if (waiting.contains(job)) {
            policy.remove(job);
            stopCountingAsWaiting(job);
        }
    }

    @Override
    public void started(Job job) {
        stopCountingAsWaiting(job);
    }

    @Override
    public Optional<PoolStatus.Wait> shortageFor(Job job) {
        return poolContext.agents().shortageFor(job).or(() -> machines().shortageFor(job));
    }

    /** The waiting jobs, in the order in which they reached this pool. */
    public Set<Job> waiting() {
        return waiting;
    }

    /**
     * The tasks of the running jobs, and of the waiting jobs that are not too wide for the pool.
     * Those of {@code except} are left out, if it waits here.
     */
    public long tasks(@Nullable Job except) {
        long tasks = running().tasks();
        for (WorkerGroup group : workers().all()) {
            long waitingTasks = waitingTasksOf(group, workers().capacity(group), except);
            // The tasks that a full shape holds back leave the rest of the pool to others.
            tasks += group.limits().isEmpty()
                    ? waitingTasks
                    : Math.min(
                            waitingTasks,
                            Math.max(0, group.maxSize() - group.ready().running()));
        }
        return tasks;
    }

    /** The tasks of the jobs that wait for this group and are at most this wide, other than those of {@code except}. */
    public long waitingTasksOf(WorkerGroup group, int widest, @Nullable Job except) {
        boolean isCounted = except != null
                && waiting.contains(except)
                && except.kind().equals(group.kind())
                && except.width() <= widest;
        return group.waitingTasks(widest) - (except != null && isCounted ? except.width() : 0);
    }

    /** {@code routedJobWaits} says whether a job waits in a route that has this pool. */
    public WorkersForCopies workersForCopies(boolean routedJobWaits) {
        return new WorkersForCopies(this, policy, routedJobWaits);
    }

    public boolean isInService() {
        return !lifecycle.isClosed() && !drained;
    }

    /** From now on the pool starts nothing, stops its running gangs, and releases every worker. */
    public void close() {
        lifecycle.close();
    }

    public void setDrained(boolean value) {
        drained = value;
    }

    public Optional<String> deadlineRefusal(List<Job> submitted) {
        return policy.deadlineRefusal(submitted);
    }

    public void taskEnded(Job job, int rank, TaskResult result) {
        Attempt attempt = requireNonNull(job.attempt());
        if (!attempt.hasResultOf(rank)) {
            lifecycle.taskEnded(attempt.workerOf(rank), result);
            attempts.update(
                    job,
                    running -> running.taskEnded(
                            rank, result, poolContext.context().now()));
        }
    }

    public void allTasksEnded(Job job, TaskResult result) {
        Attempt attempt = requireNonNull(job.attempt());
        for (int rank = 0; !attempt.allTasksEnded(); rank++) {
            taskEnded(job, rank, result);
        }
    }

    /** Gives up a worker because of its image, and passes on each waiting job that has had its last try. */
    public void imageFailed(Worker worker, String cause, boolean mayPass, BiConsumer<Job, Outcome> fail) {
        lifecycle.lost(worker, cause);
        if (worker.record().contact() == null) {
            UnusableImages.count(poolContext, waiting, worker, cause, mayPass).forEach(fail);
        }
    }

    /** Null unless gangs can move to this pool. */
    public @Nullable SpareWorkers spareWorkers() {
        return policy.spareWorkers();
    }

    public long idleTimeout() {
        return policy.idleTimeout();
    }

    public PoolStatus status() {
        Map<WorkerKind, GroupStatus> groups = new LinkedHashMap<>();
        workers().all().forEach(group -> groups.put(group.kind(), policy.status(group)));
        return new PoolStatus(
                settings(),
                workers().load(),
                lifecycle.isClosed(),
                drained,
                policy.idleTimeout(),
                groups,
                poolContext.agents().counts(),
                poolContext.context().caches().countsOf(settings().name()));
    }

    private void stopCountingAsWaiting(Job job) {
        if (waiting.remove(job)) {
            workers().addWaiting(job, -1);
            poolContext.agents().addWaiting(job, -1);
        }
    }

    private void workerReady(Worker worker) {
        lifecycle.makeReady(worker);
    }
}
