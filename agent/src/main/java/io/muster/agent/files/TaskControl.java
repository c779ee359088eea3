package io.muster.agent.files;

import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * What a task's transfers need to know of the task.
 *
 * @param key the task's key
 * @param revision the revision at which it was assigned
 * @param stopping a stop ends a fetch, but what the task has written is still saved
 * @param abandoned nothing of an abandoned task is wanted
 * @param log adds a line to the task's output
 */
public record TaskControl(
        String key, long revision, BooleanSupplier stopping, BooleanSupplier abandoned, Consumer<String> log) {}
