package io.muster.api.agent;

import org.jspecify.annotations.Nullable;

/**
 * What an agent should be doing.
 *
 * @param task the key of its task, if it has one
 * @param assignment that task, unless the agent has it already
 */
public record Orders(
        @Nullable String task, boolean stop, @Nullable Assignment assignment) {}
