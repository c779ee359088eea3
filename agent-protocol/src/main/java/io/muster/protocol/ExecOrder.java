package io.muster.protocol;

import io.muster.api.exec.ExecRequest;

/**
 * A session of {@code muster exec} that an agent should have. The agent ends a session that is no longer listed.
 *
 * <p>The agent posts to {@link #PATH}, followed by the session's id and one of the three calls. Each answers 410 once
 * the session has ended.
 *
 * @param task the key of the task in which the command runs
 */
public record ExecOrder(String id, String task, ExecRequest request) {
    public static final String PATH = "/exec/";

    /** Waits for the frames of input from the query parameter {@code position} on. */
    public static final String INPUT = "input";

    /** Writes frames of output at the query parameter {@code position}, and answers with an {@code ExecPosition}. */
    public static final String OUTPUT = "output";

    /** Sends the {@code ExecEnd}, after the last output. */
    public static final String END = "end";
}
