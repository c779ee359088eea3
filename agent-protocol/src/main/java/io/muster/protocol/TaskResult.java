package io.muster.protocol;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.job.ResourceUsage;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a task ended.
 *
 * @param endedAt by the agent's wall clock, which may be wrong
 * @param detail what the exit code does not tell, such as "could not start: ...". Unless the command failed, it is
 *     a warning
 * @param timing null from an agent of the first feature level
 * @param omissions null if the output is complete, and from an agent of the first feature level
 * @param usage null if the task never started, or if its agent cannot measure it
 */
public record TaskResult(
        Ending ending,
        int exitCode,
        long endedAt,
        @Nullable String detail,
        @Nullable Timing timing,
        @Nullable Omissions omissions,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ResourceUsage usage) {
    /** How long the processes that a command leaves running have before they get SIGTERM. */
    public static final Duration LEFTOVER_PROCESS_TIMEOUT = Duration.ofSeconds(5);

    /** The exit code of a task whose outputs were not kept. It is {@code EX_IOERR} of {@code sysexits.h}. */
    public static final int OUTPUTS_LOST = 74;

    public TaskResult {
        requireNonNull(ending);
        usage = ReportedUsage.checked(usage);
    }

    public TaskResult(
            Ending ending,
            int exitCode,
            long endedAt,
            @Nullable String detail,
            @Nullable Timing timing,
            @Nullable Omissions omissions) {
        this(ending, exitCode, endedAt, detail, timing, omissions, null);
    }

    public TaskResult(Ending ending, int exitCode, long endedAt, @Nullable String detail) {
        this(ending, exitCode, endedAt, detail, null, null);
    }

    /**
     * Durations by the agent's monotonic clock, so they stay right when its wall clock is changed.
     *
     * @param ranMicros from when the agent received the task to the task's end
     * @param ageMicros from the task's end to when this result was sent
     */
    public record Timing(long ranMicros, long ageMicros) {}

    /**
     * How the uploaded output differs from what the task wrote.
     *
     * @param droppedBytes the bytes that were over the limit or could not be stored
     * @param masked whether a secret was replaced
     * @param cutShort whether the command left a process running that did not finish in time
     */
    public record Omissions(long droppedBytes, boolean masked, boolean cutShort) {
        public static final Omissions NONE = new Omissions(0, false, false);
    }

    /** What ended the task. */
    public enum Ending {
        /** The command exited by itself, or could not start. */
        EXITED,
        TIMED_OUT,
        /** The agent stopped the task at the dispatcher's request. */
        STOPPED
    }

    public static TaskResult exited(int exitCode, long endedAt) {
        return new TaskResult(Ending.EXITED, exitCode, endedAt, null);
    }

    public boolean succeeded() {
        return ending == Ending.EXITED && exitCode == 0;
    }

    /** A task whose files cannot be fetched ends with 126, like any other that cannot be run. */
    public static boolean mayMeanFailedTransfer(int exitCode) {
        return exitCode == OUTPUTS_LOST || exitCode == 126;
    }

    /** A shell exits with 126 for a command that cannot be run, and with 127 for one that is not found. */
    public boolean failedToLaunch() {
        return ending == Ending.EXITED && (exitCode == 126 || exitCode == 127);
    }
}
