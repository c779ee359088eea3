package io.muster.agent;

import io.muster.protocol.TaskResult;
import org.jspecify.annotations.Nullable;

/** How a task's command ended, and when by {@link System#nanoTime}. */
record Exit(TaskResult.Ending ending, int code, @Nullable String detail, long atNanos, boolean cutShort) {
    static Exit now(TaskResult.Ending ending, int code, @Nullable String detail) {
        return new Exit(ending, code, detail, System.nanoTime(), false);
    }

    boolean isFailure() {
        return ending == TaskResult.Ending.EXITED && code != 0;
    }

    boolean isSuccess() {
        return ending == TaskResult.Ending.EXITED && code == 0;
    }

    Exit withDetail(String cause) {
        return new Exit(ending, code, cause, atNanos, cutShort);
    }
}
