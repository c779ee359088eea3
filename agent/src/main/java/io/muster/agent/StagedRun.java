package io.muster.agent;

import static java.util.Objects.requireNonNullElse;

import io.muster.agent.files.FileStaging;
import io.muster.agent.files.TaskControl;
import io.muster.agent.files.TaskPaths;
import io.muster.agent.files.WorkerFiles;
import io.muster.agent.output.OutputSpool;
import io.muster.protocol.Assignment;
import io.muster.protocol.TaskResult;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;

/** Runs a task's command between the staging of its files, and decides what a failed transfer means for its result. */
record StagedRun(WorkerFiles files, String key, long revision, Assignment task) {
    /** Returns once the command's processes are gone. */
    interface Command {
        Exit run() throws IOException, InterruptedException, ExecutionException;
    }

    Exit run(TaskFolder folder, OutputSpool spool, BooleanSupplier stopping, BooleanSupplier abandoned, Command command)
            throws IOException, InterruptedException, ExecutionException {
        if (task.files() == null) {
            return command.run();
        }
        TaskControl control = new TaskControl(key, revision, stopping, abandoned, spool::note);
        try (FileStaging staging = new FileStaging(files, control, new TaskPaths(task, folder.scratch()))) {
            try {
                staging.stageIn();
            } catch (IOException e) {
                return stopping.getAsBoolean()
                        ? Exit.now(TaskResult.Ending.STOPPED, Task.NO_EXIT_CODE, null)
                        : Exit.now(
                                TaskResult.Ending.EXITED,
                                CannotStartException.CANNOT_RUN,
                                "could not start: " + e.getMessage());
            }
            spool.restartSilence();
            Exit exit = command.run();
            FileStaging.Losses losses = staging.stageOut(exit.isSuccess());
            spool.restartSilence();
            return afterSaving(exit, losses);
        }
    }

    /** A failure keeps its time, since a gang's first failure is its cause. Any other end includes the saving. */
    private Exit afterSaving(Exit exit, FileStaging.Losses losses) {
        Optional<String> loss = losses.outputs().or(losses::checkpoint);
        if (exit.isFailure()) {
            String failure = requireNonNullElse(exit.detail(), "exited with code " + exit.code());
            return loss.map(lost -> exit.withDetail(failure + ", and " + lost)).orElse(exit);
        }
        if (exit.isSuccess() && losses.outputs().isPresent()) {
            String failure = "exited with code 0, but " + losses.outputs().get();
            return new Exit(exit.ending(), TaskResult.OUTPUTS_LOST, failure, System.nanoTime(), exit.cutShort());
        }
        String warning = loss.map(lost -> "rank " + task.rank() + " has ended, but " + lost)
                .orElse(exit.detail());
        return new Exit(exit.ending(), exit.code(), warning, System.nanoTime(), exit.cutShort());
    }
}
