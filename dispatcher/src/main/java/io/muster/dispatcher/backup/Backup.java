package io.muster.dispatcher.backup;

import static java.util.Objects.requireNonNull;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Refusal;
import io.muster.api.backup.BackupHeader;
import io.muster.api.backup.BackupItem;
import io.muster.api.backup.BackupTrailer;
import io.muster.api.backup.BackupWriter;
import io.muster.dispatcher.files.FileStore;
import io.muster.dispatcher.history.HistoryLog;
import io.muster.dispatcher.output.OutputCopy;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.FileRecord;
import io.muster.dispatcher.state.HistoryMark;
import io.muster.dispatcher.state.Snapshot;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.stored.EntryFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * One backup of one committed state. The state is immutable, so the scheduler goes on while it is written. The backup
 * holds the state as it is, and {@link InterruptedState} closes what was open when it is restored.
 */
final class Backup {
    private static final long MILLISECOND = 1000;

    private final State state;
    private final BackupHeader header;
    private final OutputCopy output;
    private final FileStore files;
    private final HistoryLog history;
    private long outputBytes;
    private long fileBytes;
    private long lostParts;
    private long archivedJobs;
    private long archiveStart;

    Backup(State state, BackupHeader header, OutputCopy output, FileStore files, HistoryLog history) {
        this.history = history;
        this.state = state;
        this.header = header;
        this.output = output;
        this.files = files;
    }

    static BackupHeader headerOf(State state, long now, String currency, Backups.Content content, long outputEnd) {
        return new BackupHeader(
                UUID.randomUUID().toString(),
                // JSON keeps milliseconds, and the moment must not come before anything that the state records.
                Micros.toInstant(now + Math.floorMod(-now, MILLISECOND)),
                state.featureLevel(),
                currency,
                state.jobs().finished().count() + state.jobs().unfinished().count(),
                state.jobs().unfinished().count(),
                content.output(),
                content.files(),
                outputEnd);
    }

    /** {@code lastCheck} may throw, which leaves the backup without its end. */
    void writeTo(OutputStream out, Runnable lastCheck) throws IOException {
        try (BackupWriter writer = new BackupWriter(out, header)) {
            Consumer<BackupItem> write = item -> {
                try {
                    writer.write(item);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            };
            writeState(write);
            long outputStart = header.withOutput() ? writeOutput(write) : header.outputEnd();
            if (header.withFiles()) {
                writeParts(write);
            }
            writeHistory(write);
            lastCheck.run();
            writer.finish(
                    new BackupTrailer(outputStart, outputBytes, fileBytes, lostParts, archivedJobs, archiveStart));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** The record of a part says where this service keeps it, which means nothing to another. */
    private void writeState(Consumer<BackupItem> write) {
        Snapshot.of(state)
                .filter(group -> group.stream().noneMatch(Backup::isPart))
                .forEach(group -> EntryFormat.write(
                        group, (key, value) -> write.accept(new BackupItem.StateRecord(key, requireNonNull(value)))));
    }

    private static boolean isPart(Entry entry) {
        return entry instanceof Entry.File file && file.record() instanceof FileRecord.Part;
    }

    /** Leaves out the output of forgotten jobs. Returns the offset before which output may have expired. */
    private long writeOutput(Consumer<BackupItem> write) {
        Set<String> attempts = new HashSet<>();
        long from = header.outputEnd();
        for (CommittedJob job : state.jobs().all()) {
            for (int number = 1; number <= job.outputs().size(); number++) {
                attempts.add(AssignedTask.keyPrefix(job.record().submission(), number));
                from = Math.min(from, job.outputs().get(number - 1).from());
            }
        }
        output.read(from, header.outputEnd(), chunk -> {
            if (attempts.contains(chunk.task().substring(0, chunk.task().lastIndexOf('.') + 1))) {
                write.accept(chunk);
                outputBytes += chunk.bytes().length;
            }
        });
        return output.start();
    }

    private void writeHistory(Consumer<BackupItem> write) {
        HistoryMark mark = HistoryMark.of(state);
        if (mark.end() > 0
                && history.extent().filter(extent -> extent.holds(mark)).isPresent()) {
            history.read(0, mark.end(), (offset, value) -> {
                if (value != null) {
                    write.accept(new BackupItem.ArchivedJob(value));
                    archiveStart = archivedJobs++ == 0 ? offset : archiveStart;
                }
            });
        }
    }

    /** A part that no folder lists belongs to an unfinished upload. */
    private void writeParts(Consumer<BackupItem> write) {
        Set<FileRecord.Name> unwritten = new HashSet<>();
        state.files()
                .folders()
                .forEach(folder -> folder.manifest()
                        .parts()
                        .forEach(part ->
                                unwritten.add(new FileRecord.Name(folder.key().queue(), part.digest()))));
        for (FileRecord.Part part : state.files().parts()) {
            if (part.phase() == FileRecord.Phase.STORED && unwritten.contains(part.name()) && writePart(part, write)) {
                unwritten.remove(part.name());
            }
        }
        lostParts = unwritten.size();
    }

    /** Returns false if the store has lost the part. */
    private boolean writePart(FileRecord.Part part, Consumer<BackupItem> write) {
        try {
            byte[] bytes = files.read(part);
            write.accept(new BackupItem.FilePart(part.queue(), part.content().digest(), bytes));
            fileBytes += bytes.length;
            return true;
        } catch (InvalidInputException e) {
            if (e.refusal() != Refusal.UNKNOWN_FILE) {
                throw e;
            }
            return false;
        }
    }
}
