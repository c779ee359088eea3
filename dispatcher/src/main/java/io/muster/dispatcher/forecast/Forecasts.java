package io.muster.dispatcher.forecast;

import io.muster.api.Micros;
import io.muster.api.event.Rejection;
import io.muster.api.job.JobState;
import io.muster.dispatcher.failure.UnavailableException;
import io.muster.dispatcher.loop.CommitListener;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.status.Change;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the expected start times of waiting jobs. A thread of its own makes a forecast after each commit, as often as
 * its share of the processor allows. A reader gets the latest finished forecast, and never waits.
 */
public final class Forecasts implements CommitListener, AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Forecasts.class);

    /** A job that outlasts its estimate changes the forecast without any commit. */
    private static final Duration MAX_INTERVAL = Duration.ofSeconds(10);

    private static final double CORE_SHARE = 0.05;
    private static final Duration BURST = Duration.ofSeconds(1);

    /** The smaller share while nobody reads the forecast. It delays the next one by at most {@link #MAX_INTERVAL}. */
    private static final double UNREAD_CORE_SHARE = 0.005;

    private static final Duration UNREAD_BURST = Duration.ofMillis(500);

    private final Supplier<Map<String, Long>> forecast;
    private final BlockingQueue<Boolean> wasRead = new ArrayBlockingQueue<>(1);
    private final Semaphore commits = new Semaphore(0);
    private final Thread thread = new Thread(this::run, "forecast");
    private volatile Map<String, Long> starts = Map.of();

    /** {@code forecast} gives the expected starts in the latest state, by job id. */
    public Forecasts(Supplier<Map<String, Long>> forecast) {
        this.forecast = forecast;
    }

    public void start() {
        thread.start();
    }

    public @Nullable Instant expectedStart(JobRecord job, long now) {
        if (job.state() != JobState.QUEUED) {
            return null;
        }
        wasRead.offer(true);
        Long start = starts.get(job.id());
        return start == null ? null : Micros.toInstant(Math.max(now, start));
    }

    @Override
    public void committed(State state, List<Change> changes, List<Rejection> rejections) {
        if (state.jobs().queued().findAny().isPresent() || !starts.isEmpty()) {
            commits.release();
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void run() {
        CpuThrottle throttle = new CpuThrottle(CORE_SHARE, BURST, System.nanoTime());
        CpuThrottle whileUnread = new CpuThrottle(UNREAD_CORE_SHARE, UNREAD_BURST, System.nanoTime());
        try {
            while (!Thread.interrupted()) {
                commits.tryAcquire(MAX_INTERVAL.toSeconds(), TimeUnit.SECONDS);
                commits.drainPermits();
                long before = CpuThrottle.usedByThisThread();
                starts = latest();
                long used = CpuThrottle.usedByThisThread() - before;
                TimeUnit.NANOSECONDS.sleep(throttle.pauseAfter(used, System.nanoTime()));
                long pause = whileUnread.pauseAfter(used, System.nanoTime());
                wasRead.poll(Math.min(pause, MAX_INTERVAL.toNanos()), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private Map<String, Long> latest() {
        try {
            return forecast.get();
        } catch (UnavailableException standingBy) {
            return Map.of();
        } catch (RuntimeException e) {
            LOG.error("A forecast failed", e);
            return Map.of();
        }
    }
}
