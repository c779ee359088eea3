package io.muster.dispatcher.loop;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.job.JobSpec;
import io.muster.api.settings.PoolSettings;
import io.muster.api.settings.Settings;
import java.util.Objects;
import java.util.function.Supplier;

/** Refuses what could never run here. It looks at settings alone, so it runs on the caller's thread. */
public record Admission(Settings settings) {
    /** Keeps the largest event, which lists the workers of every attempt, within the size of a Kafka record. */
    private static final long MAX_TASK_ATTEMPTS = 200_000;

    /** The job with its id, pool and queue filled in. */
    public JobSpec admit(JobSpec spec, Supplier<String> newId, String defaultQueue) {
        String poolName = requireNonNullElse(
                spec.pool(), Settings.defaultPool(settings.pools().keySet()));
        String queue = requireNonNullElse(spec.queue(), defaultQueue);
        PoolSettings pool = settings.pools().get(poolName);
        if (pool == null) {
            throw new InvalidInputException(
                    Refusal.UNKNOWN_POOL,
                    "there is no pool '" + poolName + "'; the pools are "
                            + String.join(", ", settings.pools().keySet()));
        }
        if (!settings.queues().isEmpty() && !settings.queues().contains(queue)) {
            throw new InvalidInputException(
                    Refusal.UNKNOWN_QUEUE,
                    "there is no queue '" + queue + "'; the queues are " + String.join(", ", settings.queues()));
        }
        if (spec.tasks() > pool.maxWorkers()) {
            throw new InvalidInputException(
                    Refusal.TOO_WIDE,
                    "the job needs " + spec.tasks() + " workers, but maxWorkers of pool " + poolName + " is "
                            + pool.maxWorkers());
        }
        if ((long) spec.tasks() * spec.maxAttempts() > MAX_TASK_ATTEMPTS) {
            throw new InvalidInputException(Refusal.TOO_LARGE, "tasks times maxAttempts is past the limit of 200,000");
        }
        return spec.toBuilder()
                .id(Objects.requireNonNullElseGet(spec.id(), newId))
                .pool(poolName)
                .queue(queue)
                .build();
    }
}
