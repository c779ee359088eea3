package io.muster.agent.files;

import io.muster.api.Text;
import io.muster.archive.ArchiveException;
import io.muster.archive.Entry;
import io.muster.archive.FolderScanner;
import io.muster.archive.OutputPatterns;
import io.muster.archive.Snapshot;
import io.muster.protocol.AgentFileRoutes;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Saves the files that a job's {@code outputs} name in one task's working folder. */
final class Outputs {
    private static final int TRIES = 3;

    private final TaskPaths paths;
    private final FileClient client;
    private final Consumer<String> log;
    private final BooleanSupplier stopping;

    /** The sorted fingerprints of the matching entries that came with the upload or the inputs. */
    private long[] fetched = new long[0];

    Outputs(TaskPaths paths, FileClient client, Consumer<String> log, BooleanSupplier stopping) {
        this.paths = paths;
        this.client = client;
        this.log = log;
        this.stopping = stopping;
    }

    /** Notes what is there before the command starts, so that an earlier run's results do not pass for this task's. */
    void noteFetchedFiles() {
        try {
            fetched = scan(new OutputPatterns(paths.files().outputs())).entries().stream()
                    .mapToLong(Entry::fingerprint)
                    .sorted()
                    .toArray();
        } catch (IOException e) {
            // A missing workdir fails the start, and a folder that is past a limit fails the saving.
            System.err.println("cannot list a task's files: " + e);
        }
    }

    /** Keeps as much as can be kept. Returns what is lost and why, if anything is. */
    Optional<String> save() {
        Snapshot saved;
        try {
            saved = saveOnceUnchanged();
        } catch (IOException e) {
            hideEarlierAttempt();
            return Optional.of("its outputs were not kept: " + ArchiveException.describe(e));
        }
        try {
            saved.warnings().forEach(warning -> log.accept("in the outputs, " + warning));
            saved.checkLinks();
            return paths.files().compared() && saved.fileCount() == 0
                    ? Optional.of("its outputs match no file, so its replicas have nothing to compare")
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.of("not all its outputs were kept: " + ArchiveException.describe(e));
        }
    }

    /** On a shared volume, other ranks may still be writing. */
    private Snapshot saveOnceUnchanged() throws IOException {
        for (int tries = 1; ; tries++) {
            try {
                return saveMatches();
            } catch (ArchiveException.FileChanged e) {
                if (tries == TRIES) {
                    throw e;
                }
            }
        }
    }

    private Snapshot saveMatches() throws IOException {
        OutputPatterns patterns = new OutputPatterns(paths.files().outputs());
        Snapshot matches = scan(patterns);
        Snapshot written = matches.without(entry -> Arrays.binarySearch(fetched, entry.fingerprint()) >= 0);
        Snapshot packed = paths.files().compared() ? written.withUsualPermissions() : written;
        client.save(AgentFileRoutes.OUTPUTS, client.pack(packed, paths.files().maxBytes()));
        // A task that was told to stop, as when its copy has won, is not expected to have written its outputs.
        if (!stopping.getAsBoolean()) {
            patterns.unmatched().forEach(pattern -> log.accept("outputs " + Text.quote(pattern) + " matches nothing"));
        }
        long unchanged = matches.fileCount() - written.fileCount();
        if (unchanged > 0) {
            log.accept("the outputs leave out " + Text.count(unchanged, "file")
                    + " that the task started with and did not change");
        }
        return written;
    }

    private void hideEarlierAttempt() {
        try {
            if (paths.task().attempt() > 1 && !paths.files().compared()) {
                client.saveNothing(AgentFileRoutes.OUTPUTS);
            }
        } catch (IOException e) {
            log.accept("a download would give an earlier attempt's outputs: " + e.getMessage());
        }
    }

    private Snapshot scan(OutputPatterns patterns) throws IOException {
        return FolderScanner.scan(paths.workdir(), patterns, paths.files().maxFiles());
    }
}
