package io.muster.agent.files;

import io.muster.archive.ArchiveException;
import io.muster.archive.OutputLayout;
import io.muster.archive.PartSource;
import io.muster.archive.Unpacker;
import io.muster.protocol.TaskFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Stages one task's files in before its command starts, and out once its processes are gone. */
public final class FileStaging implements AutoCloseable {
    /** What could not be saved, each in words that follow "rank 2 exited with code 0, but". */
    public record Losses(Optional<String> outputs, Optional<String> checkpoint) {}

    private final WorkerFiles worker;
    private final TaskControl control;
    private final TaskPaths paths;
    private final TaskFiles files;
    private final Outputs outputs;
    private final Checkpoint checkpoint;
    private final Optional<GangLink> gangLink;

    public FileStaging(WorkerFiles worker, TaskControl control, TaskPaths paths) {
        this.worker = worker;
        this.control = control;
        this.paths = paths;
        files = paths.files();
        FileClient saver = new FileClient(new FileRequests(worker, control, control.abandoned()));
        outputs = new Outputs(paths, saver, control.log(), control.stopping());
        checkpoint = new Checkpoint(paths, saver, control.log());
        gangLink = paths.gangLink().map(link -> new GangLink(link, paths.scratch()));
    }

    /** A stop ends this early, with an exception. After any failure the files are incomplete and must not be saved. */
    public void stageIn() throws IOException {
        FileRequests requests = new FileRequests(worker, control, control.stopping());
        FileClient client = new FileClient(requests);
        PartSource cache = worker.cache().over(client, files.queue());
        PartSource parts = part -> {
            requests.checkInterrupted();
            return cache.get(part);
        };
        long cacheVersion = worker.cache().version();
        String upload = files.upload();
        if (upload != null) {
            step("fetch its upload", () -> Unpacker.unpack(client.manifest(upload), parts, paths.scratch()));
        }
        for (String job : files.inputs()) {
            step("fetch the outputs of " + job, () -> fetchInput(job, client, parts));
        }
        worker.fetched(cacheVersion);
        if (gangLink.isPresent()) {
            step(
                    "link its folder for MPI",
                    () -> gangLink.get().create(paths.task().rank()));
        }
        if (!files.outputs().isEmpty() && hasFetchedIntoWorkdir()) {
            outputs.noteFetchedFiles();
        }
        if (files.checkpoint()) {
            step("restore its checkpoint", () -> checkpoint.restore(client));
            checkpoint.startSaving(worker.threads());
        }
    }

    /** A stop does not end this, because a cancelled or preempted task's files are wanted too. */
    public Losses stageOut(boolean succeeded) {
        checkpoint.stopSaving();
        // Room and time may run out, so what matters more is saved first. Even a task that has succeeded may run again:
        // another rank may fail, or the job may have been requeued.
        Optional<String> lostOutputs = succeeded ? saveOutputs() : Optional.empty();
        Optional<String> lostCheckpoint = files.checkpoint() ? saveCheckpoint() : Optional.empty();
        Losses losses = new Losses(succeeded ? lostOutputs : saveOutputs(), lostCheckpoint);
        losses.checkpoint().ifPresent(this::logLoss);
        losses.outputs().ifPresent(this::logLoss);
        return losses;
    }

    @Override
    public void close() {
        gangLink.ifPresent(GangLink::delete);
    }

    private void fetchInput(String job, FileClient client, PartSource parts) throws IOException {
        Path folder = Unpacker.createFolders(paths.scratch(), Path.of(TaskPaths.INPUTS, job));
        boolean[] any = {false};
        client.forEachOutputOf(job, saved -> {
            if (saved.files() > 0) {
                Path place = Unpacker.createFolders(folder, OutputLayout.folderOf(saved, job, saved.width() > 1));
                Unpacker.unpack(client.manifest(saved.digest()), parts, place);
                any[0] = true;
            }
        });
        if (!any[0]) {
            control.log().accept("job " + job + " has no outputs, so its folder in inputs is empty");
        }
    }

    private boolean hasFetchedIntoWorkdir() {
        return (files.upload() != null || !files.inputs().isEmpty())
                && paths.workdir().startsWith(paths.scratch());
    }

    private Optional<String> saveOutputs() {
        return files.outputs().isEmpty() ? Optional.empty() : outputs.save();
    }

    private Optional<String> saveCheckpoint() {
        try {
            checkpoint.save();
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of("its last checkpoint was not kept: " + ArchiveException.describe(e));
        }
    }

    private void logLoss(String loss) {
        control.log().accept("the task has ended, but " + loss);
    }

    private interface Step {
        void run() throws IOException;
    }

    private static void step(String what, Step step) throws IOException {
        try {
            step.run();
        } catch (IOException e) {
            throw new IOException("cannot " + what + ": " + ArchiveException.describe(e), e);
        }
    }
}
