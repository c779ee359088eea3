package io.muster.api.agent;

import org.jspecify.annotations.Nullable;

/**
 * What an agent is doing.
 *
 * @param incarnation new with each start of the agent program
 * @param freePort a port that it keeps free for the next gang that it leads
 * @param task the key of the task that it has taken on
 * @param result how that task ended; repeated until the task is taken away
 * @param hold whether the dispatcher should keep back its answer until it has news
 */
public record AgentStatus(
        String incarnation,
        String address,
        int freePort,
        @Nullable String task,
        boolean stopping,
        @Nullable TaskResult result,
        boolean hold) {}
