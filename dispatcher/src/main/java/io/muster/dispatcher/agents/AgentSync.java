package io.muster.dispatcher.agents;

import io.muster.dispatcher.exec.ExecSessions;
import io.muster.dispatcher.failure.UnavailableException;
import io.muster.dispatcher.files.ReplicaFiles;
import io.muster.dispatcher.loop.Leadership;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.state.UnconfirmedWorkers;
import io.muster.policies.Scheduler;
import io.muster.policies.facts.AgentContact;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.protocol.AgentStatus;
import io.muster.protocol.DesiredState;
import io.muster.protocol.TaskResult;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Serves the agents' long polls. It reports each agent's status to the scheduler, and answers with the orders that
 * follow from the committed state.
 */
public final class AgentSync {
    private final Leadership leadership;
    private final CommittedState committed;
    private final Heartbeats heartbeats;
    private final AssignmentFactory assignments;
    private final TaskReports taskReports;
    private final CacheReports cacheReports;
    private final ExecSessions execs;

    public AgentSync(
            Leadership leadership,
            CommittedState committed,
            Heartbeats heartbeats,
            AssignmentFactory assignments,
            ExecSessions execs) {
        this.execs = execs;
        this.leadership = leadership;
        this.committed = committed;
        this.heartbeats = heartbeats;
        this.assignments = assignments;
        this.taskReports = new TaskReports(leadership, committed);
        this.cacheReports = new CacheReports(leadership.eventQueue(), committed, assignments.settings());
    }

    public TaskReports taskReports() {
        return taskReports;
    }

    /** Returns the agent's orders, or empty if its worker is no longer wanted. */
    public CompletableFuture<Optional<DesiredState>> sync(String worker, AgentStatus status) {
        State state = stateFor(worker, status.revision());
        Optional<WorkerRecord> active = state.workers().findActive(worker);
        active.ifPresent(record -> reportToScheduler(status, record, state));
        boolean wantsCache = active.filter(cacheReports::areWantedFrom).isPresent();
        return committed
                .whenWorker(
                        worker, latest -> !status.hold() || hasNewOrders(latest, worker, status), heartbeats.maxHold())
                .thenCompose(latest -> orders(latest, worker, status))
                .thenApply(orders -> orders.map(desired -> desired.withExecs(execs.ordersFor(worker))))
                .thenApply(orders -> wantsCache ? orders.map(DesiredState::askingForCache) : orders);
    }

    public void leave(String worker) {
        leadership.requireActive();
        leadership.eventQueue().post("machine-left", scheduler -> scheduler.machineLeft(worker));
    }

    /** Returns the job's id if this task is still assigned to the worker. */
    Optional<String> jobOf(String worker, String task, long revision) {
        return taskOf(worker, task, revision).map(assigned -> assigned.job().id());
    }

    /** Returns the task with this key if it is still assigned to the worker. */
    public Optional<AssignedTask> taskOf(String worker, String task, long revision) {
        return stateFor(worker, revision)
                .jobs()
                .taskOn(worker)
                .filter(assigned -> assigned.key().equals(task));
    }

    /** A dispatcher with an older state than the agent has seen would wrongly stop the agent or its task. */
    private State stateFor(String worker, long revision) {
        leadership.requireActive();
        State state = committed.get();
        if (revision > state.progress().revision()
                || WorkerRecord.numberOf(worker) > state.progress().counters().workers()) {
            throw new UnavailableException("the agent has heard from a later leader");
        }
        return state;
    }

    private void reportToScheduler(AgentStatus status, WorkerRecord worker, State state) {
        heartbeats.recordHeartbeat(worker.id());
        if (UnconfirmedWorkers.areIn(state)) {
            leadership
                    .eventQueue()
                    .post(
                            "worker-confirmed",
                            scheduler -> scheduler.leaseTimes().confirmed(worker.id()));
        }
        // The scheduler must know what a worker holds before the worker becomes free.
        if (status.cache() != null && !isOtherIncarnation(worker, status)) {
            cacheReports.record(worker.id(), status.cache(), state);
        }
        AgentContact contact = new AgentContact(status.incarnation(), status.address(), status.freePort());
        Optional<AssignedTask> reported = state.jobs()
                .taskOn(worker.id())
                .filter(assigned -> assigned.key().equals(status.task()));
        reported.ifPresent(task -> taskReports.record(worker.id(), task, status));
        TaskResult result = status.result();
        if (worker.contact() == null || isOtherIncarnation(worker, status)) {
            leadership.eventQueue().post("worker-up", scheduler -> scheduler.workerUp(worker.id(), contact));
        } else if (result != null && reported.isPresent()) {
            JobRecord job = reported.get().job();
            Consumer<Scheduler> outputs = newsOfOutputs(reported.get(), state);
            leadership.eventQueue().post("task-ended", scheduler -> {
                // The scheduler must know the new port before the worker becomes free.
                scheduler.workerUp(worker.id(), contact);
                outputs.accept(scheduler);
                scheduler.taskEnded(
                        job.id(),
                        reported.get().attempt().number(),
                        reported.get().rank(),
                        result);
            });
        }
    }

    /** A replica's digest comes from the store, and never from its agent, which saves before it reports. */
    private Consumer<Scheduler> newsOfOutputs(AssignedTask task, State state) {
        String digest = task.attempt().replica() == null
                ? null
                : ReplicaFiles.digestOf(task, state).orElse(null);
        if (digest == null) {
            return scheduler -> {};
        }
        double draw = assignments.credentials().spotCheckDrawOf(task);
        return scheduler -> scheduler
                .replicas()
                .outputsSaved(task.job().id(), task.attempt().number(), digest, draw);
    }

    private boolean hasNewOrders(State state, String worker, AgentStatus status) {
        Optional<AssignedTask> assigned = state.jobs().taskOn(worker);
        return !isWanted(state, worker, status)
                || !execs.areKnownTo(worker, status.execs())
                || !assigned.map(AssignedTask::key).equals(Optional.ofNullable(status.task()))
                || (assigned.filter(AssignedTask::mustStop).isPresent() && !status.stopping())
                || newTimeLimit(assigned.orElse(null), status) != null;
    }

    private static @Nullable Long newTimeLimit(@Nullable AssignedTask assigned, AgentStatus status) {
        Long enforced = status.timeLimitMicros();
        return assigned == null || assigned.mustStop() || enforced == null || enforced == assigned.timeLimitMicros()
                ? null
                : Long.valueOf(assigned.timeLimitMicros());
    }

    private CompletableFuture<Optional<DesiredState>> orders(State state, String worker, AgentStatus status) {
        if (!isWanted(state, worker, status)) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        long revision = state.progress().revision();
        AssignedTask assigned = state.jobs().taskOn(worker).orElse(null);
        if (assigned == null || assigned.key().equals(status.task())) {
            return CompletableFuture.completedFuture(Optional.of(new DesiredState(
                    revision,
                    assigned == null ? null : assigned.key(),
                    assigned != null && assigned.mustStop(),
                    null,
                    newTimeLimit(assigned, status),
                    List.of())));
        }
        return assignments
                .create(
                        assigned,
                        state.workers().findActive(worker).orElseThrow().resources(),
                        state)
                .thenApply(assignment ->
                        Optional.of(new DesiredState(revision, assigned.key(), assigned.mustStop(), assignment)));
    }

    private static boolean isWanted(State state, String worker, AgentStatus status) {
        return state.workers()
                .findActive(worker)
                .filter(record -> !isOtherIncarnation(record, status))
                .isPresent();
    }

    private static boolean isOtherIncarnation(WorkerRecord worker, AgentStatus status) {
        AgentContact known = worker.contact();
        return known != null && !known.incarnation().equals(status.incarnation());
    }
}
