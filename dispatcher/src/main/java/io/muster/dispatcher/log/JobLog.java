package io.muster.dispatcher.log;

import io.muster.api.event.Rejection;
import io.muster.dispatcher.loop.CommitListener;
import io.muster.dispatcher.state.State;
import io.muster.policies.status.Change;
import io.muster.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Logs each committed start and end of a job. A thread of its own writes the lines, so a slow reader of the log never
 * holds up the scheduler. Once too many lines wait, further ones are counted and dropped.
 */
public final class JobLog implements CommitListener, AutoCloseable {
    private static final Logger LOG = Logger.getLogger(JobLog.class);
    private static final int MAX_WAITING = 200_000;
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(2);

    private final AtomicLong dropped = new AtomicLong();
    private final BiConsumer<Logger.Level, String> log;
    private final ExecutorService thread;

    private boolean isOn = true;

    public JobLog(Settings settings) {
        this(MAX_WAITING, LOG::log);
        isOn = settings.log().jobs();
    }

    JobLog(int maxWaiting, BiConsumer<Logger.Level, String> log) {
        this.log = log;
        this.thread = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(maxWaiting),
                work -> new Thread(work, "job-log"),
                (line, full) -> dropped.incrementAndGet());
    }

    @Override
    public void committed(State state, List<Change> changes, List<Rejection> rejections) {
        for (Change change : isOn ? changes : List.<Change>of()) {
            JobLine.of(change).ifPresent(line -> thread.execute(() -> write(line)));
        }
    }

    @Override
    public void reloaded(Settings before, Settings after, @Nullable State state) {
        isOn = after.log().jobs();
    }

    /** Waits a moment for the lines that are not yet written. */
    @Override
    public void close() {
        thread.shutdown();
        try {
            thread.awaitTermination(STOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void write(JobLine line) {
        LogFields.write("Job", line.fields(), text -> log.accept(Logger.Level.INFO, text));
        long lost = dropped.getAndSet(0);
        if (lost > 0) {
            log.accept(
                    Logger.Level.WARN,
                    "The log is read too slowly, so " + lost + " starts and ends of jobs are left out of it");
        }
    }
}
