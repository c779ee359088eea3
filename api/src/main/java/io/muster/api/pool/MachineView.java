package io.muster.api.pool;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The record of a machine that has joined a pool.
 *
 * @param workers those that it provides now
 * @param failures the times that it vanished, fell silent or could not launch tasks
 * @param availability the fraction of the time since it first joined in which it was ready
 * @param restsUntil set while it may not join, after failures in a row
 */
public record MachineView(
        String name,
        String pool,
        List<String> workers,
        Instant firstJoinedAt,
        int failures,
        double availability,
        @Nullable Instant restsUntil) {}
