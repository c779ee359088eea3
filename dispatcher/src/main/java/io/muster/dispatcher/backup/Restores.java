package io.muster.dispatcher.backup;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Refusal;
import io.muster.api.backup.BackupHeader;
import io.muster.api.backup.BackupItem;
import io.muster.api.backup.BackupReader;
import io.muster.api.backup.RestoreResult;
import io.muster.dispatcher.admission.JobLimits;
import io.muster.dispatcher.failure.UnavailableException;
import io.muster.dispatcher.files.FileStore;
import io.muster.dispatcher.history.HistoryLog;
import io.muster.dispatcher.loop.Leadership;
import io.muster.dispatcher.output.OutputCopy;
import io.muster.dispatcher.state.FileRecord;
import io.muster.dispatcher.state.HistoryMark;
import io.muster.dispatcher.state.State;
import io.muster.settings.LiveSettings;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Restores a backup on the caller's thread, one at a time.
 *
 * <p>The backup's state waits on the heap, while its output, files and history go to their stores, where nothing refers to them
 * yet. Once the file has proved whole, one Kafka transaction writes the state. So a restore that is refused or cut off
 * leaves no job and no cost behind, only output, parts and records of the history, which expire by themselves.
 */
public final class Restores {
    private final Leadership leadership;
    private final LiveSettings settings;
    private final OutputCopy output;
    private final FileStore files;
    private final HistoryLog history;
    private final Clock clock;
    private final Semaphore running = new Semaphore(1);

    public Restores(
            Leadership leadership,
            LiveSettings settings,
            OutputCopy output,
            FileStore files,
            HistoryLog history,
            Clock clock) {
        this.history = history;
        this.leadership = leadership;
        this.settings = settings;
        this.output = output;
        this.files = files;
        this.clock = clock;
    }

    /** It may return or throw before it has read all of {@code source}. */
    public RestoreResult restore(InputStream source, boolean dryRun) throws IOException {
        if (!running.tryAcquire()) {
            throw new InvalidInputException(Refusal.FULL, "another restore is under way; try again when it has ended");
        }
        try (BackupReader reader = new BackupReader(source)) {
            return files.sweeperPause().during(() -> restore(reader, dryRun));
        } finally {
            running.release();
        }
    }

    private RestoreResult restore(BackupReader reader, boolean dryRun) throws IOException {
        BackupHeader header = reader.header();
        RestoreRules rules = new RestoreRules(settings.get(), header);
        if (rules.isRestoredIn(files.state())) {
            return new RestoreResult(RestoreResult.Status.ALREADY_RESTORED, header, 0, List.of());
        }
        rules.checkTarget(files.state(), leadership.election().oldestMember());
        StagedState staged = new StagedState(
                new JobLimits(settings.get().limits(), Runtime.getRuntime().maxMemory()));
        BackupItem item = reader.next();
        for (; item instanceof BackupItem.StateRecord record; item = reader.next()) {
            staged.add(record);
        }
        InterruptedState backup =
                InterruptedState.of(staged.state(), Micros.of(header.takenAt()), header.outputEnd(), settings.get());
        rules.checkJobs(backup.state());
        if (dryRun) {
            reader.skipItems();
        } else {
            storeAndCommit(item, reader, backup);
        }
        return new RestoreResult(
                dryRun ? RestoreResult.Status.DRY_RUN : RestoreResult.Status.RESTORED,
                header,
                backup.heldJobs(),
                rules.warnings(backup.state(), reader.trailer(), Micros.of(clock.instant())));
    }

    private void storeAndCommit(@Nullable BackupItem first, BackupReader reader, InterruptedState backup)
            throws IOException {
        OutputRelocation relocation = new OutputRelocation(backup.state());
        OutputCopy.Appender appender = output.newAppender();
        List<FileRecord.Name> parts = new ArrayList<>();
        HistoryCopy archived = new HistoryCopy(history, HistoryMark.of(backup.state()));
        for (BackupItem item = first; item != null; item = reader.next()) {
            if (item instanceof BackupItem.OutputChunk chunk) {
                relocation.chunkMoved(chunk.offset(), appender.next());
                appender.append(chunk);
            } else if (item instanceof BackupItem.FilePart part) {
                files.putPart(part.queue(), part.digest(), part.bytes());
                parts.add(new FileRecord.Name(part.queue(), part.digest()));
            } else if (item instanceof BackupItem.ArchivedJob job) {
                archived.add(job);
            }
        }
        appender.flush();
        HistoryMark mark = archived.finish(reader.trailer());
        relocation.finish(appender.next(), reader.trailer().outputStart());
        BackupHeader header = reader.header();
        leadership
                .eventQueue()
                .importState(target -> {
                    // A job, other settings or another leader's sweeper may have come since the first check.
                    RestoreRules rules = new RestoreRules(settings.get(), header);
                    rules.checkTarget(target, leadership.election().oldestMember());
                    rules.checkJobs(backup.state());
                    requireStored(parts, target);
                    return new RestoreCommits(header, backup, relocation, mark, target).commits();
                })
                .join();
    }

    private static void requireStored(List<FileRecord.Name> parts, State target) {
        if (parts.stream().anyMatch(part -> target.files().storedPart(part).isEmpty())) {
            throw new UnavailableException("some of the backup's files expired during the restore; send it again");
        }
    }
}
