package io.muster.dispatcher.agents;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.Micros;
import io.muster.api.agent.AgentStatus;
import io.muster.api.agent.Assignment;
import io.muster.api.agent.Orders;
import io.muster.api.agent.TaskResult;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.loop.Inbox;
import io.muster.dispatcher.output.OutputTopic;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.Duty;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Contact;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Seat;
import io.muster.policies.facts.WorkerRecord;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Hears what agents are doing, and tells them what the committed state says that they should do. */
public final class AgentDesk {
    private final Inbox inbox;
    private final CommittedState committed;
    private final Heartbeats heartbeats;
    private final OutputTopic output;
    private final long outputLimit;
    private final WorkerCredentials credentials;

    public AgentDesk(
            Inbox inbox,
            CommittedState committed,
            Heartbeats heartbeats,
            OutputTopic output,
            long outputLimit,
            WorkerCredentials credentials) {
        this.credentials = credentials;
        this.inbox = inbox;
        this.committed = committed;
        this.heartbeats = heartbeats;
        this.output = output;
        this.outputLimit = outputLimit;
    }

    /** The agent's orders; none once it is no longer wanted. */
    CompletableFuture<Optional<Orders>> sync(String worker, AgentStatus status) {
        State state = committed.get();
        state.workers().wanted(worker).ifPresent(record -> passOn(status, record, state));
        return committed
                .whenWorker(
                        worker, latest -> !status.hold() || hasNews(latest, worker, status), heartbeats.longestHold())
                .thenApply(latest -> orders(latest, worker, status));
    }

    /** Says whether the task is still this worker's. */
    CompletableFuture<Boolean> upload(String worker, String task, long position, byte[] chunk) {
        return committed
                .get()
                .jobs()
                .dutyOf(worker)
                .filter(duty -> duty.key().equals(task))
                .map(duty -> output.append(task, position, chunk).thenApply(end -> {
                    committed.recheckJob(duty.job().id());
                    return true;
                }))
                .orElse(CompletableFuture.completedFuture(false));
    }

    private void passOn(AgentStatus status, WorkerRecord worker, State state) {
        heartbeats.heard(worker.id());
        Contact contact = new Contact(status.incarnation(), status.address(), status.freePort());
        Optional<Duty> reported =
                state.jobs().dutyOf(worker.id()).filter(duty -> duty.key().equals(status.task()));
        TaskResult result = status.result();
        if (worker.contact() == null || isStranger(worker, status)) {
            inbox.tell(scheduler -> scheduler.workerUp(worker.id(), contact));
        } else if (result != null && reported.isPresent()) {
            JobRecord job = reported.get().job();
            inbox.tell(scheduler -> {
                // The new port must be known before the worker comes free.
                scheduler.workerUp(worker.id(), contact);
                scheduler.taskEnded(
                        job.id(), job.lastAttempt().number(), reported.get().rank(), result);
            });
        }
    }

    private boolean hasNews(State state, String worker, AgentStatus status) {
        return orders(state, worker, status)
                .map(orders -> !Objects.equals(orders.task(), status.task()) || (orders.stop() && !status.stopping()))
                .orElse(true);
    }

    private Optional<Orders> orders(State state, String worker, AgentStatus status) {
        return state.workers()
                .wanted(worker)
                .filter(record -> !isStranger(record, status))
                .map(record -> state.jobs()
                        .dutyOf(worker)
                        .map(duty -> new Orders(
                                duty.key(),
                                duty.job().lastAttempt().outcome() != null,
                                duty.key().equals(status.task()) ? null : assignment(duty)))
                        .orElse(new Orders(null, false, null)));
    }

    private Assignment assignment(Duty duty) {
        JobSpec spec = duty.job().spec();
        AttemptRecord attempt = duty.job().lastAttempt();
        return new Assignment(
                duty.job().id(),
                attempt.number(),
                duty.rank(),
                attempt.seats().stream().map(Seat::address).toList(),
                attempt.masterPort(),
                spec.command().argv(),
                spec.env(),
                spec.workdir(),
                Micros.of(requireNonNullElse(spec.timeLimit(), Duration.ZERO)),
                Micros.of(spec.gracePeriod()),
                outputLimit,
                spec.mpi() ? credentials.ofAttempt(duty.job().submission().arrival(), attempt.number()) : null);
    }

    private static boolean isStranger(WorkerRecord worker, AgentStatus status) {
        Contact known = worker.contact();
        return known != null && !known.incarnation().equals(status.incarnation());
    }
}
