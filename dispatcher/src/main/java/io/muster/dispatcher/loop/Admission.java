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
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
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
        checkSharing(spec, pool, queue);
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

    /** What has been admitted must still have its pool, and a policy that honours it. */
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
        state.jobs()
                .queued()
                .forEach(job -> unsupported(job.spec(), pool(job.submission().pool()))
                        .ifPresent(field -> {
                            throw new FatalException("job " + job.id() + " waits in pool "
                                    + job.submission().pool() + " and has the field " + field
                                    + ", which needs policy backfill; keep that policy until it has ended");
                        }));
    }

    /** The first of the job's fields that the pool's policy cannot honour. */
    private static Optional<String> unsupported(JobSpec spec, PoolSettings pool) {
        Map<String, Boolean> given = Map.of(
                "priority",
                spec.priority() != 0,
                "preemptible",
                spec.preemptible(),
                "deadline",
                spec.deadline() != null);
        return pool.policy().isPublished()
                ? given.keySet().stream().filter(given::get).sorted().findFirst()
                : Optional.empty();
    }

    private void checkSharing(JobSpec spec, PoolSettings pool, String queue) {
        QueueSettings allowed = settings.queue(queue);
        unsupported(spec, pool).ifPresent(field -> {
            throw new InvalidInputException(
                    Refusal.UNSUPPORTED,
                    field + " needs policy backfill, but pool " + pool.name() + " has " + pool.policy());
        });
        if (spec.tasks() > allowed.maxWorkers()) {
            throw new InvalidInputException(
                    Refusal.TOO_WIDE,
                    "the job needs " + spec.tasks() + " workers, but maxWorkers of queue " + queue + " is "
                            + allowed.maxWorkers());
        }
        if (spec.priority() > allowed.maxPriority()) {
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    "priority is " + spec.priority() + ", but maxPriority of queue " + queue + " is "
                            + allowed.maxPriority());
        }
        if (allowed.refusesLateJobs()
                && spec.deadline() != null
                && spec.estimate() == null
                && spec.timeLimit() == null) {
            throw new InvalidInputException(
                    Refusal.DEADLINE,
                    "queue " + queue
                            + " refuses jobs that would be late, so a deadline needs an estimate or a timeLimit");
        }
    }

    private void checkAllowed(JobSpec spec, String pool, String queue) {
        QueueSettings allowed = settings.queue(queue);
        if (!allowed.mayUse(pool)) {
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
