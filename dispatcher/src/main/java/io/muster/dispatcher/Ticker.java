package io.muster.dispatcher;

import io.muster.dispatcher.agents.Heartbeats;
import io.muster.dispatcher.failure.UnavailableException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** Repeats a piece of work on a thread of its own, and goes on after a failure. */
final class Ticker {
    private static final Logger LOG = Logger.getLogger(Ticker.class);

    private Ticker() {}

    @SuppressWarnings("FutureReturnValueIgnored") // The task runs until the executor is shut down.
    static AutoCloseable start(String name, Runnable work) {
        ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, name));
        thread.scheduleWithFixedDelay(
                () -> {
                    try {
                        work.run();
                    } catch (UnavailableException standingBy) {
                        // There is no state to work on until this dispatcher leads.
                    } catch (RuntimeException e) {
                        LOG.error("The " + name + " tick failed", e);
                    }
                },
                0,
                Heartbeats.TICK.toMillis(),
                TimeUnit.MILLISECONDS);
        return thread::shutdownNow;
    }
}
