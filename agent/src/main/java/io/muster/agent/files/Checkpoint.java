package io.muster.agent.files;

import io.muster.api.files.Manifest;
import io.muster.api.files.SavedFolder;
import io.muster.archive.ArchiveException;
import io.muster.archive.FolderScanner;
import io.muster.archive.PackedFolder;
import io.muster.archive.Selection;
import io.muster.archive.Snapshot;
import io.muster.archive.Unpacker;
import io.muster.protocol.AgentFileRoutes;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Carries one rank's checkpoint folder from attempt to attempt.
 *
 * <p>A rank gets what it saved last, or else what rank 0 did. A folder is saved only if it has changed. So where rank 0
 * alone writes, the others never save their copies, and always get its latest.
 */
final class Checkpoint {
    /** A folder that changed during a save is tried again after this share of the interval. */
    private static final int RETRY_DIVISOR = 10;

    private static final int CHANGES_BEFORE_WARNING = 10;

    private final TaskPaths paths;
    private final FileClient client;
    private final Consumer<String> log;
    private final CountDownLatch commandEnded = new CountDownLatch(1);
    private CompletableFuture<?> periodic = CompletableFuture.completedFuture(true);
    private String storedDigest = new Manifest(List.of(), 0, 0).digest();
    private long storedVersion;
    private String lastWarning = "";

    Checkpoint(TaskPaths paths, FileClient client, Consumer<String> log) {
        this.paths = paths;
        this.client = client;
        this.log = log;
    }

    void restore(FileClient source) throws IOException {
        Files.createDirectories(paths.checkpoint());
        int rank = paths.task().rank();
        Map<Integer, SavedFolder> candidates = new HashMap<>();
        source.forEachCheckpoint(saved -> {
            if (saved.rank() == rank || saved.rank() == 0) {
                candidates.put(saved.rank(), saved);
            }
        });
        SavedFolder chosen = candidates.getOrDefault(rank, candidates.get(0));
        if (chosen != null) {
            Unpacker.unpack(source.manifest(chosen.digest()), source, paths.checkpoint());
            storedDigest = chosen.digest();
        }
        storedVersion = scan().version();
    }

    void startSaving(Executor threads) {
        periodic = CompletableFuture.runAsync(this::savePeriodically, threads);
    }

    /** Waits for a periodic save that is under way, so that it cannot replace a later one. */
    void stopSaving() {
        commandEnded.countDown();
        periodic.join();
    }

    /** Saves the folder as it was at one moment, or throws {@link ArchiveException.FileChanged}. */
    void save() throws IOException {
        Snapshot snapshot = scan();
        if (snapshot.version() == storedVersion) {
            return;
        }
        PackedFolder packed = client.pack(snapshot, paths.files().maxBytes());
        if (scan().version() != snapshot.version()) {
            throw new ArchiveException.FileChanged("MUSTER_CHECKPOINT_DIR");
        }
        String digest = packed.manifest().digest();
        if (!digest.equals(storedDigest)) {
            // If the answer is lost, the store may hold either folder.
            storedDigest = "";
            client.save(AgentFileRoutes.CHECKPOINTS, packed);
        }
        storedDigest = digest;
        storedVersion = snapshot.version();
        try {
            snapshot.checkLinks();
        } catch (ArchiveException e) {
            warn("the checkpoint lacks a link: " + e.getMessage());
        }
    }

    private void savePeriodically() {
        long interval = paths.files().checkpointIntervalMicros();
        int changesInARow = 0;
        try {
            while (!commandEnded.await(
                    changesInARow == 0 ? interval : interval / RETRY_DIVISOR, TimeUnit.MICROSECONDS)) {
                try {
                    save();
                    changesInARow = 0;
                } catch (IOException e) {
                    changesInARow = e instanceof ArchiveException.FileChanged ? changesInARow + 1 : 0;
                    if (changesInARow == 0 || changesInARow == CHANGES_BEFORE_WARNING) {
                        warn("the checkpoint cannot be saved for now: " + ArchiveException.describe(e));
                    }
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Snapshot scan() throws IOException {
        return FolderScanner.scan(
                paths.checkpoint(), Selection.ALL, paths.files().maxFiles());
    }

    private void warn(String warning) {
        if (!warning.equals(lastWarning)) {
            log.accept(warning);
        }
        lastWarning = warning;
    }
}
