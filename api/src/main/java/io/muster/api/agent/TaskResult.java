package io.muster.api.agent;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * How a task ended.
 *
 * @param endedAt by the agent's clock
 * @param detail what the task did, where its exit code does not say: "could not start: ..."
 */
public record TaskResult(
        Ending ending, int exitCode, long endedAt, @Nullable String detail) {
    public TaskResult {
        requireNonNull(ending);
    }

    /** Who ended it. */
    public enum Ending {
        /** The command itself, or its failure to start. */
        EXITED,
        TIMED_OUT,
        /** The agent, as ordered. */
        STOPPED
    }

    public static TaskResult exited(int exitCode, long endedAt) {
        return new TaskResult(Ending.EXITED, exitCode, endedAt, null);
    }

    public boolean succeeded() {
        return ending == Ending.EXITED && exitCode == 0;
    }

    /** The codes of a command that is not there, or cannot be run. */
    public boolean failedToLaunch() {
        return ending == Ending.EXITED && (exitCode == 126 || exitCode == 127);
    }
}
