package io.muster.policies.pool;

import io.muster.api.Durations;
import io.muster.api.pool.WorkerState;
import io.muster.policies.attempts.AttemptLifecycle;
import io.muster.policies.facts.AgentContact;
import io.muster.policies.facts.WorkerCause;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.Registry;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.status.Change;
import io.muster.policies.workers.AgentLevels;
import io.muster.policies.workers.JoinedMachines;
import io.muster.policies.workers.PendingWorkers;
import io.muster.policies.workers.ProvisioningRequest;
import io.muster.policies.workers.ReadyWorkers;
import io.muster.policies.workers.WorkerGroup;
import io.muster.policies.workers.WorkerGroups;
import io.muster.protocol.TaskResult;
import io.muster.settings.PoolSettings;

/**
 * Moves one pool's workers through their states: leasing, ready, releasing and gone.
 *
 * <p>Each move updates the pool's indexes, tells the policy, and is added to the change log. The methods that take news
 * of a worker expect one that is leasing or ready. Only {@link #gone} also takes a worker that is being released.
 */
public final class WorkerLifecycle {
    private static final String STOPPED = "the service was stopped";
    private static final int MAX_FAILED_LAUNCHES = 3;
    private static final WorkerCause SHUTDOWN = new WorkerCause(WorkerCause.Reason.SHUTDOWN, STOPPED);
    private static final WorkerCause DRAINED = new WorkerCause(WorkerCause.Reason.DRAINED, "its pool was drained");
    private static final WorkerCause LEFT = new WorkerCause(WorkerCause.Reason.LEFT, "its machine left the pool");
    private static final WorkerCause FAULTY = new WorkerCause(
            WorkerCause.Reason.FAULTY, "it could not launch " + MAX_FAILED_LAUNCHES + " tasks in a row");
    private static final WorkerCause OLD_AGENT =
            new WorkerCause(WorkerCause.Reason.OUTDATED, "its agent is too old for a waiting job");
    private static final WorkerCause OLD_TEMPLATE =
            new WorkerCause(WorkerCause.Reason.OUTDATED, "its template has changed");

    private static final WorkerCause OLD_SHAPE = new WorkerCause(WorkerCause.Reason.OUTDATED, "its shape has changed");

    private final PoolSettings settings;
    private final SchedulingContext context;
    private final WorkerGroups workers;
    private final AgentLevels agents;
    private final JoinedMachines machines;
    private final StalledLeases stalledLeases;
    private final RestingMachines resting;
    private final Registry registry;
    private final ChangeLog changes;
    private final AttemptLifecycle attempts;
    private final Policy policy;
    private boolean closed;

    WorkerLifecycle(PoolContext pool, Registry registry, ChangeLog changes, AttemptLifecycle attempts, Policy policy) {
        this.settings = pool.settings();
        this.context = pool.context();
        this.workers = pool.workers();
        this.agents = pool.agents();
        this.machines = pool.machines();
        this.stalledLeases = new StalledLeases(pool);
        this.resting = new RestingMachines(pool);
        this.registry = registry;
        this.changes = changes;
        this.attempts = attempts;
        this.policy = policy;
    }

    /** Takes over a worker that an earlier leader leased. */
    public void adopt(Worker worker) {
        registry.add(worker);
        switch (worker.state()) {
            case LEASING -> pendingWorkersOf(worker).adopt(worker);
            case READY -> addToIndexes(worker);
            case RELEASING -> {}
        }
    }

    /** Gives an adopted worker what an earlier scheduler knew of it. Idle workers must come longest idle first. */
    public void continueFrom(WorkerLifecycle previous, Worker earlier, Worker worker) {
        if (earlier.state() == WorkerState.LEASING) {
            previous.pendingWorkersOf(earlier).ownDelayCause(earlier).ifPresent(cause -> delayed(worker, cause));
        } else if (previous.readyWorkersOf(earlier).isDraining(earlier)) {
            replace(worker, previous.readyWorkersOf(earlier).drainCause(earlier));
        } else if (worker.isIdle() && !readyWorkersOf(worker).isDraining(worker)) {
            readyWorkersOf(worker).setIdleSince(worker, earlier.isIdle() ? earlier.changedAt() : context.now());
            policy.workerChanged(worker);
        }
    }

    public void agentConnected(Worker worker, AgentContact contact) {
        worker.confirm();
        AgentContact known = worker.record().contact();
        if (known != null && !known.incarnation().equals(contact.incarnation())) {
            lost(worker, "its agent was restarted");
        } else if (!contact.equals(known)) {
            worker.setContact(contact, context.now());
            if (known == null) {
                worker.setChangedAt(context.now());
                pendingWorkersOf(worker).workerUp(worker);
            }
            if (known != null && worker.running() != null) {
                // The new port is not needed until the gang ends, so it shares that commit.
                worker.setUnsaved(true);
            } else if (known != null || worker.state() == WorkerState.LEASING) {
                changes.add(Change.WorkerStep.UPDATED, worker);
            }
        }
    }

    public void machineLeft(Worker worker) {
        if (!settings.isExternal()) {
            return;
        }
        worker.confirm();
        if (worker.state() == WorkerState.READY && worker.running() == null) {
            release(worker, LEFT);
        } else {
            lose(worker, LEFT, context.now());
        }
    }

    public void delayed(Worker worker, String cause) {
        if (worker.record().contact() == null) {
            pendingWorkersOf(worker).workerDelayed(worker, cause);
        }
    }

    public void refused(Worker worker, String cause) {
        lose(worker, new WorkerCause(WorkerCause.Reason.LEASE_REFUSED, cause), context.now());
    }

    public void lost(Worker worker, String cause) {
        lose(worker, lossOf(worker, cause), lastSeenAt(worker));
    }

    public void terminating(Worker worker, String cause) {
        Job running = worker.running();
        if (running == null) {
            lost(worker, cause);
        } else {
            replace(worker, lossOf(worker, cause));
            attempts.update(running, attempt -> attempt.workerTerminating(worker, cause));
        }
    }

    public void exhausted(Worker worker, String cause) {
        Job running = worker.running();
        if (running != null) {
            attempts.update(running, attempt -> attempt.workerExhausted(worker, cause, lastSeenAt(worker)));
        }
        lost(worker, "it " + cause);
    }

    public void outdated(Worker worker) {
        replace(worker, OLD_TEMPLATE);
    }

    /** A new leader calls this once the worker's task has been adopted. */
    public void replaceIfShapeChanged(Worker worker) {
        if (worker.state() != WorkerState.RELEASING && !worker.kind().isOfferedBy(settings)) {
            replace(worker, OLD_SHAPE);
        }
    }

    public void gone(Worker worker, String cause, long at) {
        long goneAt = worker.endOfLease(at, context.now());
        if (worker.state() != WorkerState.RELEASING) {
            lose(worker, lossOf(worker, cause), goneAt);
        }
        worker.setGone(goneAt);
        context.history().workerGone(worker.record());
        changes.add(Change.WorkerStep.GONE, worker);
        registry.remove(worker);
    }

    void makeReady(Worker worker) {
        worker.update(worker.record().ready(context.now()));
        context.history().workerReady(worker.record());
        addToIndexes(worker);
        changes.add(Change.WorkerStep.READY, worker);
    }

    void release(Worker worker, WorkerCause cause) {
        removeFromIndexes(worker);
        markReleased(worker, Change.WorkerStep.RELEASING, cause, context.now());
    }

    /** A worker that cannot launch anything is always the first to come free, so it would fail job after job. */
    void taskEnded(Worker worker, TaskResult result) {
        worker.confirm();
        if (worker.countFailedLaunches(result) >= MAX_FAILED_LAUNCHES) {
            replace(worker, FAULTY);
        }
    }

    /** Gives up leases that have timed out, releases draining workers that are free, and leases up to the minimum. */
    void maintain() {
        resting.workersToDrain().forEach(worker -> replace(worker, WorkerCause.OUTVOTED));
        for (WorkerGroup group : workers.all()) {
            giveUpTimedOutLeases(group.pending());
            ReadyWorkers ready = group.ready();
            ready.drained().forEach(worker -> release(worker, ready.drainCause(worker)));
        }
        stalledLeases.sparesToRelease().forEach(worker -> release(worker, WorkerCause.MADE_WAY));
        stalledLeases.groupsToGiveWay().forEach(this::giveWay);
        leaseMinimum();
    }

    /** Releases every worker that runs nothing. A closed pool also stops its gangs; a drained one lets them finish. */
    void windDown() {
        WorkerCause cause = closed ? SHUTDOWN : DRAINED;
        for (WorkerGroup group : workers.all()) {
            for (Worker worker : group.pending().abandon()) {
                markReleased(worker, Change.WorkerStep.RELEASING, cause, context.now());
            }
            for (Worker worker : group.ready().workers()) {
                Job running = worker.running();
                if (running == null) {
                    release(worker, cause);
                } else if (closed) {
                    attempts.update(running, attempt -> attempt.interrupt(STOPPED));
                }
            }
        }
    }

    void replaceOutdatedAgents() {
        for (Worker worker : agents.outdated()) {
            replace(worker, OLD_AGENT);
            if (worker.isIdle()) {
                release(worker, OLD_AGENT);
            }
        }
    }

    void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    /** Takes out a worker that never became ready, or that failed afterwards. */
    private void lose(Worker worker, WorkerCause cause, long at) {
        if (worker.state() == WorkerState.LEASING) {
            pendingWorkersOf(worker).giveUp(worker, cause.message());
            markReleased(worker, Change.WorkerStep.LOST, cause, at);
            return;
        }
        Job running = worker.running();
        removeFromIndexes(worker);
        markReleased(worker, Change.WorkerStep.LOST, cause, at);
        if (running != null) {
            // A closing pool gives up its workers itself, so their loss cannot be why a task failed earlier.
            attempts.update(running, attempt -> attempt.workerLost(worker, cause.message(), at, !closed));
        }
    }

    /** Drains the worker: it takes no more tasks, and is released as soon as it is free. */
    private void replace(Worker worker, WorkerCause cause) {
        if (worker.state() == WorkerState.LEASING) {
            lose(worker, cause, context.now());
        } else if (!readyWorkersOf(worker).isDraining(worker)) {
            policy.workerLeft(worker);
            readyWorkersOf(worker).drain(worker, cause);
            agents.drain(worker);
            machines.remove(worker);
        }
    }

    private void giveUpTimedOutLeases(PendingWorkers pending) {
        for (Worker late = pending.firstTimedOut(); late != null; late = pending.firstTimedOut()) {
            String cause = "a worker was not ready after " + Durations.format(pending.timeout())
                    + pending.delayCause(late).map(delay -> ": " + delay).orElse("");
            lose(late, new WorkerCause(WorkerCause.Reason.LEASE_FAILED, cause), context.now());
        }
    }

    private void giveWay(WorkerGroup group) {
        for (Worker worker : group.pending().abandon()) {
            markReleased(worker, Change.WorkerStep.RELEASING, WorkerCause.MADE_WAY, context.now());
        }
        group.ready().idleInReleaseOrder().toList().forEach(worker -> release(worker, WorkerCause.MADE_WAY));
    }

    private void leaseMinimum() {
        int lacking = settings.minWorkers() - workers.size();
        if (lacking <= 0) {
            return;
        }
        WorkerGroup group = workers.of(workers.plainKind());
        int count = Math.min(lacking, new ScalingPlan(workers).roomFor(group, other -> 0));
        if (count > 0 && !group.isBackingOff()) {
            WorkerCause cause =
                    new WorkerCause(WorkerCause.Reason.MIN_WORKERS, "the pool keeps at least " + settings.minWorkers());
            group.pending().request(count, cause, ProvisioningRequest.Listener.NONE);
        }
    }

    private void addToIndexes(Worker worker) {
        readyWorkersOf(worker).add(worker);
        agents.add(worker);
        machines.add(worker);
        policy.workerReady(worker);
    }

    private void removeFromIndexes(Worker worker) {
        if (!readyWorkersOf(worker).isDraining(worker)) {
            policy.workerLeft(worker);
        }
        readyWorkersOf(worker).remove(worker);
        agents.remove(worker);
        machines.remove(worker);
    }

    private void markReleased(Worker worker, Change.WorkerStep step, WorkerCause cause, long at) {
        worker.update(worker.record().released(cause, at));
        worker.setChangedAt(at);
        changes.add(step, worker);
    }

    private long lastSeenAt(Worker worker) {
        return Math.min(worker.unconfirmedSince(), context.now());
    }

    private PendingWorkers pendingWorkersOf(Worker worker) {
        return workers.of(worker.kind()).pending();
    }

    private ReadyWorkers readyWorkersOf(Worker worker) {
        return workers.of(worker.kind()).ready();
    }

    private static WorkerCause lossOf(Worker worker, String cause) {
        return new WorkerCause(
                worker.state() == WorkerState.LEASING ? WorkerCause.Reason.LEASE_FAILED : WorkerCause.Reason.LOST,
                cause);
    }
}
