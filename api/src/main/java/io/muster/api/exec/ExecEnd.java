package io.muster.api.exec;

import io.muster.api.Text;
import org.jspecify.annotations.Nullable;

/**
 * How a session ended.
 *
 * @param exitCode the command's, or {@link #CUT_SHORT}
 * @param message why the command did not start, or did not run to its own end
 */
public record ExecEnd(int exitCode, @Nullable String message) {
    /** The exit code of a session that ended before its command did. It is the one that ssh uses. */
    public static final int CUT_SHORT = 255;

    public static final ExecEnd TASK_ENDED = cutShort("the task has ended");

    private static final int MAX_MESSAGE_LENGTH = 500;

    public ExecEnd {
        message = message == null ? null : Text.shorten(message, MAX_MESSAGE_LENGTH);
    }

    public static ExecEnd cutShort(String why) {
        return new ExecEnd(CUT_SHORT, why);
    }
}
