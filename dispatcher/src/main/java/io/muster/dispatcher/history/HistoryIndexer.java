package io.muster.dispatcher.history;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.dispatcher.state.HistoryMark;
import io.muster.dispatcher.state.State;
import io.muster.protocol.process.Folders;
import io.muster.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.common.KafkaException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link HistoryIndex} up to date with the history topic, on leaders and standbys alike. It builds the index again
 * whenever that is missing, damaged or made from another topic. Nothing is opened until there is a history.
 *
 * <p>It has a thread of its own. The scheduler thread only hands over the latest {@link HistoryMark}.
 */
public final class HistoryIndexer implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(HistoryIndexer.class);

    /** A transaction's rows must fit in the index's memory. */
    private static final int BATCH_JOBS = 50_000;

    /** A reader waits for the index if it lacks no more than this many jobs. */
    private static final int MAX_AWAITED_JOBS = 20_000;

    private static final Pattern DAMAGE = Pattern.compile("(?i)corrupt|checksum|serialization error|could not read");
    private static final Duration MAX_WAIT = Duration.ofSeconds(5);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(10);
    private static final Duration CHECK_INTERVAL = Duration.ofMinutes(1);

    /** Works with an index that is open and has been built this far. */
    interface Reading<T> {
        T from(Connection database, HistoryIndex.Progress progress) throws SQLException;
    }

    private final HistoryLog log;
    private final Path folder;
    private final Supplier<Settings> settings;
    private final InstantSource clock;

    /** Readers share this lock. Opening or closing the index takes it exclusively. */
    private final ReadWriteLock inUse = new ReentrantReadWriteLock();

    private final Semaphore wakeUps = new Semaphore(0);
    private volatile HistoryMark wanted = HistoryMark.of(State.EMPTY);
    private volatile @Nullable HistoryIndex index;

    /** The mark whose topic was found to be gone. */
    private volatile @Nullable HistoryMark lost;

    private volatile @Nullable String failure;
    private volatile boolean isDamaged;
    private volatile boolean mustReopen;
    private volatile boolean isClosed;
    private volatile CompletableFuture<Boolean> nextStep = new CompletableFuture<>();
    private Instant checkedAt = Instant.EPOCH;

    public HistoryIndexer(HistoryLog log, Path folder, Supplier<Settings> settings, InstantSource clock) {
        this.log = log;
        this.folder = folder;
        this.settings = settings;
        this.clock = clock;
    }

    /** Asks for the index to reach this state. It does not block. */
    public void follow(State state) {
        wanted = HistoryMark.of(state);
    }

    /** Starts the indexing thread, which ends with {@link #close}. */
    public HistoryIndexer start() {
        Thread thread = new Thread(this::run, "history-index");
        thread.setDaemon(true);
        thread.start();
        return this;
    }

    public boolean isFailing() {
        return failure != null;
    }

    /** How many of the history's jobs the index lacks. */
    public long lag() {
        return lagBehind(wanted);
    }

    @Override
    public void close() {
        isClosed = true;
        wakeUps.release();
        // A long batch is not waited for. The next start repeats it.
        if (inUse.writeLock().tryLock()) {
            try {
                closeIndex();
            } finally {
                inUse.writeLock().unlock();
            }
        }
    }

    boolean hasLost(HistoryMark mark) {
        HistoryMark gone = lost;
        return gone != null && gone.topic() == mark.topic() && gone.end() == mark.end();
    }

    /**
     * Reads the index, after a short wait if it has nearly reached the mark.
     *
     * @param otherwise the answer if there is no index to read
     */
    <T> HistoryAnswer<T> read(HistoryMark mark, Reading<T> reading, T otherwise) {
        awaitIfNearlyLevel(mark);
        inUse.readLock().lock();
        try {
            HistoryIndex open = index;
            String caveat = caveatFor(mark);
            if (open == null || open.progress().generation() != mark.generation()) {
                return new HistoryAnswer<>(otherwise, caveat);
            }
            try (Connection database = open.newReader()) {
                return new HistoryAnswer<>(reading.from(database, open.progress()), caveat);
            }
        } catch (SQLException | KafkaException e) {
            LOG.warnf("A query of the history failed: %s", diagnose(e));
            return new HistoryAnswer<>(
                    otherwise,
                    "the history could not be read, so older jobs are missing; the service's log has the cause");
        } finally {
            inUse.readLock().unlock();
        }
    }

    private @Nullable String caveatFor(HistoryMark mark) {
        long lag = lagBehind(mark);
        if (lag == 0) {
            return null;
        }
        String cause = failure;
        return cause != null
                ? "the history cannot be indexed, so older jobs are missing: " + cause
                : "the history is still being indexed (" + 100 * (mark.end() - lag) / mark.end()
                        + "%), so older jobs are missing";
    }

    private long lagBehind(HistoryMark mark) {
        HistoryIndex open = index;
        long next = open != null && open.progress().generation() == mark.generation()
                ? open.progress().next()
                : 0;
        return hasLost(mark) ? 0 : Math.max(0, mark.end() - next);
    }

    private void awaitIfNearlyLevel(HistoryMark mark) {
        long giveUpAt = System.nanoTime() + MAX_WAIT.toNanos();
        while (System.nanoTime() - giveUpAt < 0) {
            CompletableFuture<Boolean> step = nextStep;
            long lag = lagBehind(mark);
            // An index that is not open yet may well be complete.
            if (lag == 0 || failure != null || (lag > MAX_AWAITED_JOBS && index != null)) {
                return;
            }
            wakeUps.release();
            step.copy()
                    .completeOnTimeout(false, giveUpAt - System.nanoTime(), TimeUnit.NANOSECONDS)
                    .join();
        }
    }

    private void run() {
        try {
            while (!isClosed) {
                wakeUps.drainPermits();
                Duration pause = step() ? Duration.ofSeconds(1) : RETRY_DELAY;
                CompletableFuture<Boolean> done = nextStep;
                nextStep = new CompletableFuture<>();
                done.complete(true);
                if (failure != null || lag() < BATCH_JOBS) {
                    wakeUps.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS);
                }
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns whether it succeeded. A platform for which DuckDB has no library fails with a {@link LinkageError}. */
    private boolean step() {
        try {
            if (wanted.end() > 0) {
                catchUp(wanted);
            }
            failure = null;
        } catch (SQLException | IOException | RuntimeException | LinkageError e) {
            String cause = diagnose(e);
            if (failure == null && !isClosed) {
                LOG.warnf("The history cannot be indexed: %s", cause);
            }
            failure = cause;
        }
        return failure == null;
    }

    /** Returns the cause. A lack of memory or disk passes, so only damage is a reason to build the index again. */
    private String diagnose(Throwable failed) {
        String cause = Text.printable(Text.rootCauseMessage(failed));
        if (failed instanceof SQLException) {
            isDamaged |= DAMAGE.matcher(cause).find();
            mustReopen |= cause.contains("FATAL");
        }
        return cause;
    }

    private void catchUp(HistoryMark mark) throws SQLException, IOException {
        HistoryIndex open = index;
        boolean isCheckDue = Duration.between(checkedAt, clock.instant()).abs().compareTo(CHECK_INTERVAL) >= 0;
        boolean mustRebuild = isDamaged || (open != null && open.wasDeleted());
        if (lagBehind(mark) == 0 && !isCheckDue && !mustRebuild && !mustReopen) {
            return;
        }
        HistoryLog.Extent extent =
                log.extent().filter(found -> found.holds(mark)).orElse(null);
        lost = extent == null ? mark : null;
        if (open == null || mustRebuild || mustReopen || extent == null || !isBuiltFor(open, mark, extent)) {
            open = reopen(mark, extent, mustRebuild);
        }
        if (open != null && extent != null) {
            update(open, extent, mark, isCheckDue);
        }
        checkedAt = isCheckDue ? clock.instant() : checkedAt;
    }

    private void update(HistoryIndex open, HistoryLog.Extent extent, HistoryMark mark, boolean isCheckDue)
            throws SQLException {
        long to = Math.min(mark.end(), Math.max(open.progress().next(), extent.start()) + BATCH_JOBS);
        inUse.readLock().lock();
        try {
            if (open.progress().next() < to) {
                open.extend(log, mark, to);
            }
            if (isCheckDue) {
                open.removeOld(
                        Micros.of(clock.instant().minus(settings.get().limits().costAge())), extent.start());
                log.applyRetention();
            }
        } finally {
            inUse.readLock().unlock();
        }
    }

    private static boolean isBuiltFor(HistoryIndex open, HistoryMark mark, HistoryLog.Extent extent) {
        HistoryIndex.Progress built = open.progress();
        return built.next() == 0 || (built.generation() == mark.generation() && built.next() <= extent.end());
    }

    /** Opens the stored index if it is of use, and else an empty one. Without a topic, it opens none. */
    private @Nullable HistoryIndex reopen(HistoryMark mark, HistoryLog.@Nullable Extent extent, boolean isUseless)
            throws SQLException, IOException {
        inUse.writeLock().lock();
        try {
            closeIndex();
            isDamaged = false;
            mustReopen = false;
            if (extent == null || isClosed) {
                return null;
            }
            if (!isUseless && Files.exists(HistoryIndex.fileIn(folder))) {
                try {
                    HistoryIndex stored = HistoryIndex.open(folder);
                    index = stored;
                    if (isBuiltFor(stored, mark, extent)) {
                        return stored;
                    }
                    closeIndex();
                } catch (SQLException e) {
                    LOG.warnf(
                            "The history's index is built again, as it cannot be opened: %s",
                            Text.printable(Text.rootCauseMessage(e)));
                }
            }
            Folders.delete(folder);
            index = HistoryIndex.open(folder);
            return index;
        } finally {
            inUse.writeLock().unlock();
        }
    }

    private void closeIndex() {
        HistoryIndex open = index;
        index = null;
        try {
            if (open != null) {
                open.close();
            }
        } catch (SQLException e) {
            LOG.debug("The history's index did not close cleanly", e);
        }
    }
}
