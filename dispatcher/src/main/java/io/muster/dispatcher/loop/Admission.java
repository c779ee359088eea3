package io.muster.dispatcher.loop;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.job.JobSpec;
import io.muster.api.settings.PoolSettings;
import io.muster.api.settings.QueueSettings;
import io.muster.api.settings.Settings;
import io.muster.dispatcher.FatalException;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.WorkerRecord;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Refuses what could never run here. It looks at settings alone, so it runs on the caller's thread. */
public record Admission(Settings settings) {
    /** Keeps the largest event, which lists the workers of every attempt, within the size of a Kafka record. */
    private static final long MAX_TASK_ATTEMPTS = 200_000;

    /** The job with its id, pool and queue filled in. */
    public JobSpec admit(JobSpec spec, Supplier<String> newId, String defaultQueue) {
        String queue = requireNonNullElse(spec.queue(), defaultQueue);
        QueueSettings allowed = settings.queue(queue);
        String poolName = requireNonNullElse(
                spec.pool(),
                Settings.defaultPool(
                        allowed.pools().isEmpty() ? settings.pools().keySet() : allowed.pools()));
        PoolSettings pool = pool(poolName);
        if (!settings.queues().isEmpty() && !settings.queues().containsKey(queue)) {
            throw new InvalidInputException(
                    Refusal.UNKNOWN_QUEUE,
                    "there is no queue '" + queue + "'; the queues are "
                            + String.join(", ", settings.queues().keySet()));
        }
        checkAllowed(spec, poolName, queue);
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

    public PoolSettings pool(String name) {
        PoolSettings pool = settings.pools().get(name);
        if (pool == null) {
            throw new InvalidInputException(
                    Refusal.UNKNOWN_POOL,
                    "there is no pool " + Text.quote(name) + "; the pools are "
                            + String.join(", ", settings.pools().keySet()));
        }
        return pool;
    }

    /** What has been admitted must still have its pool. */
    public void checkPoolsOf(State state) {
        Stream<String> inUse = Stream.concat(
                state.jobs()
                        .arrivedBefore(Long.MAX_VALUE)
                        .filter(job -> !job.state().isFinal())
                        .map(job -> job.submission().pool()),
                state.workers().leased().stream().map(WorkerRecord::pool));
        inUse.filter(pool -> !settings.pools().containsKey(pool)).findFirst().ifPresent(pool -> {
            throw new FatalException("pool " + pool
                    + " still has jobs or workers, but is not in the settings; put it back until they have ended");
        });
    }

    private void checkAllowed(JobSpec spec, String pool, String queue) {
        QueueSettings allowed = settings.queue(queue);
        if (!allowed.pools().isEmpty() && !allowed.pools().contains(pool)) {
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    "queue " + queue + " may not use pool " + pool + ", only " + String.join(", ", allowed.pools()));
        }
        if (!allowed.secrets().containsAll(spec.secrets())) {
            // The name is left out, as it may be the secret itself by mistake.
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    "the job names a secret that queue " + queue + " is not allowed; it is allowed "
                            + (allowed.secrets().isEmpty() ? "none" : String.join(", ", allowed.secrets())));
        }
    }
}
