package io.muster.agent;

import static java.util.Objects.requireNonNull;

import io.muster.api.job.ResourceUsage;
import io.muster.protocol.AgentStatus;
import io.muster.protocol.Assignment;
import io.muster.protocol.DesiredState;
import io.muster.protocol.Incarnation;
import io.muster.protocol.TaskResult;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the agent's task match the state that the dispatcher wants, and reports the agent's status.
 *
 * <p>It has no I/O, threads or clock of its own, so the dispatcher's fault simulation runs this same class. One lock
 * guards every change. {@link #status} takes no lock, so a task's thread can report while the main thread waits for a
 * task to die.
 *
 * <p>The dispatcher's answers may come late or twice. A repeated answer changes nothing, and an answer with an older
 * revision is ignored. At most one task runs: the previous task's processes are ended before the next task starts.
 */
public final class AgentReconciler {
    /** Controls one task. */
    public interface TaskHandle {
        String key();

        /** Returns null until the task has ended and its output is uploaded. */
        @Nullable
        TaskResult result();

        /** Returns what the task has used so far, or null if that is not known. */
        default @Nullable ResourceUsage usage() {
            return null;
        }

        /** Returns how long the task has printed nothing, or null if that is not known. */
        default @Nullable Long silentMicros() {
            return null;
        }

        /** Returns the time limit in force, which is 0 for none, or null if it cannot be changed. */
        default @Nullable Long timeLimitMicros() {
            return null;
        }

        default void setTimeLimit(long micros) {}

        boolean isRunning();

        boolean isStopping();

        void stop();

        /** Stops the task without a result, and waits until its processes are gone. */
        void abandon();
    }

    /**
     * Creates tasks and starts them. These are two steps, because the reconciler must hold a task before that task can
     * report a result.
     */
    public interface TaskFactory<R extends TaskHandle> {
        R create(String key, Assignment assignment);

        void start(R task);
    }

    private final String incarnation;
    private final String address;
    private final IntSupplier freePort;
    private final TaskFactory<?> factory;
    private boolean stopped;
    private volatile long revision;
    private volatile @Nullable TaskHandle task;

    public AgentReconciler(String uniqueName, String address, IntSupplier freePort, TaskFactory<?> factory) {
        this.incarnation = Incarnation.of(uniqueName);
        this.address = address;
        this.freePort = freePort;
        this.factory = factory;
    }

    public AgentStatus status(boolean longPoll) {
        TaskHandle current = task;
        // The result is read before the port, because a task renews the port before it sets its result.
        TaskResult result = current == null ? null : current.result();
        return new AgentStatus(
                incarnation,
                address,
                freePort.getAsInt(),
                revision,
                current == null ? null : current.key(),
                current != null && current.isStopping(),
                result,
                longPoll,
                current == null || result != null ? null : current.usage(),
                current == null ? null : current.silentMicros(),
                current == null || result != null ? null : current.timeLimitMicros(),
                List.of(),
                null);
    }

    /**
     * Ignores an older revision, because a dispatcher that has lost the lead may still ask for a task that has already
     * run.
     */
    public synchronized void reconcile(DesiredState desired) {
        if (stopped || desired.revision() < revision) {
            return;
        }
        revision = desired.revision();
        TaskHandle current = task;
        if (current != null && !current.key().equals(desired.task())) {
            current.abandon();
            current = null;
            task = null;
        }
        if (current == null && desired.assignment() != null) {
            start(factory, desired);
        } else if (current != null && desired.stop()) {
            current.stop();
        } else if (current != null && desired.timeLimitMicros() != null) {
            current.setTimeLimit(desired.timeLimitMicros());
        }
    }

    long revision() {
        return revision;
    }

    @Nullable
    TaskHandle task() {
        return task;
    }

    boolean isBusy() {
        TaskHandle current = task;
        return current != null && current.isRunning();
    }

    /** Kills the current task without reporting a result, and starts no other. */
    synchronized void shutDown() {
        stopped = true;
        TaskHandle current = task;
        if (current != null) {
            current.abandon();
        }
    }

    private <R extends TaskHandle> void start(TaskFactory<R> taskFactory, DesiredState desired) {
        R next = taskFactory.create(requireNonNull(desired.task()), requireNonNull(desired.assignment()));
        if (desired.stop()) {
            next.stop();
        }
        task = next;
        taskFactory.start(next);
    }
}
