package io.muster.agent;

import static java.util.Objects.requireNonNull;

import io.muster.api.agent.AgentStatus;
import io.muster.api.agent.Assignment;
import io.muster.api.agent.Orders;
import io.muster.api.agent.TaskResult;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Tells the dispatcher what this worker is doing, and makes it do what the dispatcher answers. */
final class Agent {
    private static final Duration LONGEST_ALONE = Duration.ofHours(1);
    private static final long FIRST_RETRY_MILLIS = 50;
    private static final long LONGEST_RETRY_MILLIS = 1000;

    private final Dispatcher dispatcher;
    private final Workplace workplace;
    private final String address;
    private final String incarnation =
            Long.toHexString(ThreadLocalRandom.current().nextLong());
    private final PortReservation port = new PortReservation();
    private volatile @Nullable Task task;

    Agent(Dispatcher dispatcher, Workplace workplace, String address) {
        this.dispatcher = dispatcher;
        this.workplace = workplace;
        this.address = address;
    }

    /** Serves until it is no longer needed, and says why. */
    String run() throws IOException, InterruptedException {
        long retryMillis = FIRST_RETRY_MILLIS;
        long lastNeeded = System.nanoTime();
        while (System.nanoTime() - lastNeeded < LONGEST_ALONE.toNanos()) {
            workplace.markAlive();
            try {
                Optional<Orders> orders = dispatcher.sync(status(true));
                if (orders.isEmpty()) {
                    return "this worker is no longer leased";
                }
                obey(orders.get());
                retryMillis = FIRST_RETRY_MILLIS;
                lastNeeded = System.nanoTime();
            } catch (IOException e) {
                if (retryMillis == FIRST_RETRY_MILLIS) {
                    System.err.println("cannot reach the dispatcher: " + e.getMessage());
                }
                Task current = task;
                lastNeeded = current != null && current.isRunning() ? System.nanoTime() : lastNeeded;
                Thread.sleep(retryMillis);
                retryMillis = Math.min(2 * retryMillis, LONGEST_RETRY_MILLIS);
            }
        }
        return "the dispatcher has been unreachable for an hour";
    }

    /** Ends the task, if there is one, without reporting it. */
    synchronized void dropTask() {
        Task current = task;
        if (current != null) {
            current.abandon();
        }
    }

    private synchronized void obey(Orders orders) {
        Task current = task;
        if (current != null && !current.key().equals(orders.task())) {
            current.abandon();
            current = null;
            task = null;
        }
        Assignment assignment = orders.assignment();
        if (current == null && assignment != null) {
            Task next = new Task(
                    requireNonNull(orders.task()), assignment, workplace, dispatcher, port, this::reportAtOnce);
            task = next;
            next.start(orders.stop());
        } else if (current != null && orders.stop()) {
            current.stop();
        }
    }

    private void reportAtOnce() {
        try {
            dispatcher.sync(status(false));
        } catch (IOException e) {
            System.err.println("the result goes with the next call: " + e.getMessage());
        }
    }

    private AgentStatus status(boolean hold) {
        Task current = task;
        // The result comes first: a task has renewed the port by the time it has one.
        TaskResult result = current == null ? null : current.result();
        return new AgentStatus(
                incarnation,
                address,
                port.number(),
                current == null ? null : current.key(),
                current != null && current.isStopping(),
                result,
                hold);
    }
}
