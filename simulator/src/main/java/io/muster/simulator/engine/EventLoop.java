package io.muster.simulator.engine;

import io.muster.api.Micros;
import io.muster.policies.Scheduler;
import io.muster.policies.facts.AgentContact;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.status.Change;
import io.muster.policies.status.Decisions;
import io.muster.protocol.Incarnation;
import io.muster.protocol.TaskResult;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A discrete-event loop that drives a {@link Scheduler} in virtual time. Events stand in for providers and agents: they
 * report that a worker is up or gone, or that a task has ended.
 *
 * <p>It is not thread-safe. One thread owns the loop and its scheduler, and nothing here reads a real clock.
 *
 * <p>Time never goes back. The events of one instant run in the order in which they were scheduled, and the scheduler
 * then decides once, so the same events always give the same schedule. Each released worker is gone at an instant of its
 * own, and the decision at such an instant is skipped if the scheduler knows that it would change nothing.
 */
final class EventLoop {
    static final String RIGHT_OUTPUTS = "right";

    private static final AgentContact SIMULATED_AGENT = new AgentContact(Incarnation.of("simulated"), "", 0);

    private record Event(long at, long sequence, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return at == other.at ? Long.compare(sequence, other.sequence) : Long.compare(at, other.at);
        }
    }

    private interface TaskEnds extends Runnable {}

    private interface WorkerGone extends Runnable {}

    /** Workers that come up at one instant, with no other event scheduled between them. A lease is thus one event. */
    private final class WorkersUp implements Runnable {
        final List<String> ids = new ArrayList<>();

        @Override
        public void run() {
            ids.forEach(id -> scheduler.workerUp(id, SIMULATED_AGENT));
        }
    }

    private final Scheduler scheduler;
    private final PriorityQueue<Event> events = new PriorityQueue<>();

    /**
     * Worker losses. They are kept apart from other events, so that a pending loss alone does not keep the loop
     * running.
     */
    private final PriorityQueue<Event> faults = new PriorityQueue<>();

    private @Nullable Event latestScheduled;
    private boolean skipsDecision;
    private long now;
    private long eventCount;
    private long wakeAt = Micros.NEVER;

    EventLoop(Scheduler scheduler) {
        this.scheduler = scheduler;
        this.now = scheduler.counters().time();
    }

    long now() {
        return now;
    }

    boolean isIdle() {
        return events.isEmpty() && wakeAt == Micros.NEVER;
    }

    /**
     * Advances to the next event or scheduler wake-up, runs the events that are due, and returns what the scheduler
     * decides.
     */
    List<Change> step() {
        now = Math.min(
                wakeAt, events.isEmpty() ? Micros.NEVER : events.element().at());
        if (!faults.isEmpty() && faults.element().at() <= now) {
            events.add(faults.remove());
            now = events.element().at();
        }
        // A skipped decision leaves the scheduler settled, so it is asked only once.
        skipsDecision = now < wakeAt
                && events.element().action() instanceof WorkerGone
                && (skipsDecision || scheduler.isSettled());
        scheduler.advanceTo(now);
        while (!events.isEmpty() && events.element().at() == now) {
            Runnable action = events.remove().action();
            skipsDecision &= action instanceof WorkerGone;
            action.run();
        }
        latestScheduled = null;
        if (skipsDecision) {
            return scheduler.skipDecision();
        }
        Decisions decisions = scheduler.decide();
        wakeAt = decisions.wakeAt();
        return decisions.changes();
    }

    /** An action whose time has passed runs at the current instant. */
    void schedule(long time, Runnable action) {
        latestScheduled = new Event(Math.max(now, time), eventCount++, action);
        events.add(latestScheduled);
    }

    void scheduleWorkerLoss(WorkerRecord worker, long time) {
        latestScheduled = null;
        faults.add(new Event(time, eventCount++, () -> scheduler.workerLost(worker.id(), "it was taken away")));
    }

    void cancelFaults() {
        faults.clear();
    }

    /** An attempt that was stopped leaves its planned end behind, which would keep a pool's minimum leased until then. */
    void cancelTaskEnds() {
        events.removeIf(event -> event.action() instanceof TaskEnds);
    }

    void scheduleWorkerUp(WorkerRecord worker, long time) {
        if (latestScheduled != null
                && latestScheduled.at() == Math.max(now, time)
                && latestScheduled.action() instanceof WorkersUp together) {
            together.ids.add(worker.id());
        } else {
            WorkersUp first = new WorkersUp();
            first.ids.add(worker.id());
            schedule(time, first);
        }
    }

    void scheduleWorkerGone(WorkerRecord worker, long time) {
        schedule(time, (WorkerGone) () -> scheduler.workerGone(worker.id(), "", now));
    }

    void scheduleCompletion(JobRecord job, AttemptRecord attempt, long time) {
        scheduleTaskEnds(job, attempt, time, TaskResult.Ending.EXITED);
    }

    /** Simulated tasks stop as soon as they are told to. */
    void stopTasks(JobRecord job) {
        stopTasks(job, attempt -> 0);
    }

    void stopTasks(JobRecord job, ToLongFunction<AttemptRecord> delay) {
        for (AttemptRecord attempt : job.runningAttempts()) {
            if (attempt.outcome() != null) {
                scheduleTaskEnds(job, attempt, now + delay.applyAsLong(attempt), TaskResult.Ending.STOPPED);
            }
        }
    }

    private void scheduleTaskEnds(JobRecord job, AttemptRecord attempt, long time, TaskResult.Ending ending) {
        schedule(time, (TaskEnds) () -> {
            if (attempt.replica() != null && ending == TaskResult.Ending.EXITED) {
                // A liar has saved its own outputs just before. A forecast has no liars, and expects every check.
                scheduler.replicas().outputsSaved(job.id(), attempt.number(), RIGHT_OUTPUTS, 0);
            }
            scheduler.allTasksEnded(job.id(), attempt.number(), new TaskResult(ending, 0, now, null));
        });
    }
}
