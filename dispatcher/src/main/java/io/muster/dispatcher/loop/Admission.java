package io.muster.dispatcher.loop;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.settings.PoolSettings;
import io.muster.api.settings.QueueSettings;
import io.muster.api.settings.Settings;
import io.muster.dispatcher.FatalException;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Refuses what could never run here. It looks at settings alone, so it runs on the caller's thread. */
public record Admission(Settings settings) {
    /** Keeps the largest event, which lists the workers of every attempt, within the size of a Kafka record. */
    private static final long MAX_TASK_ATTEMPTS = 200_000;

    /** The job with its id, pool and queue filled in. */
    public JobSpec admit(JobSpec spec, Supplier<String> newId, String defaultQueue) {
        String queue = requireNonNullElse(spec.queue(), defaultQueue);
        QueueSettings allowed = settings.queue(queue);
        String pool = requireNonNullElse(
                spec.pool(),
                Settings.defaultPool(allowed.pools().isEmpty() ? settings.site().names() : allowed.pools()));
        List<PoolSettings> pools = settings.site().poolsBehind(pool);
        if (!settings.queues().isEmpty() && !settings.queues().containsKey(queue)) {
            throw new InvalidInputException(
                    Refusal.UNKNOWN_QUEUE,
                    "there is no queue '" + queue + "'; the queues are "
                            + String.join(", ", settings.queues().keySet()));
        }
        checkAllowed(spec, pool, queue);
        checkFits(spec, pools);
        checkSharing(spec, pool, queue);
        if ((long) spec.tasks() * spec.maxAttempts() > MAX_TASK_ATTEMPTS) {
            throw new InvalidInputException(Refusal.TOO_LARGE, "tasks times maxAttempts is past the limit of 200,000");
        }
        return spec.toBuilder()
                .id(Objects.requireNonNullElseGet(spec.id(), newId))
                .pool(pool)
                .queue(queue)
                .build();
    }

    public PoolSettings pool(String name) {
        return settings.site().pool(name);
    }

    /** What has been admitted must still have its pool, and one that honours it. */
    public void checkPoolsOf(State state) {
        Map<String, List<PoolSettings>> poolsBehind =
                settings.site().names().stream().collect(toMap(name -> name, settings.site()::poolsBehind));
        Consumer<JobRecord> check = job -> {
            List<PoolSettings> pools = poolsBehind.get(job.submission().pool());
            if (pools == null) {
                throw missing(job.submission().pool());
            }
            if (job.state() == JobState.QUEUED) {
                whyNone(job.spec(), pools).ifPresent(why -> {
                    throw new FatalException("job " + job.id() + " still waits, and " + why
                            + "; keep the old setting until it has ended");
                });
            }
        };
        state.jobs().begun().forEach(check);
        state.jobs().queued().forEach(check);
        state.workers().leased().forEach(this::checkPoolOf);
    }

    private void checkPoolOf(WorkerRecord worker) {
        PoolSettings pool = settings.pools().get(worker.pool());
        if (pool == null) {
            throw missing(worker.pool());
        }
        if (pool.isExternal() == (worker.machine() == null)) {
            throw new FatalException(
                    "pool " + worker.pool() + " still has workers of another provider; drain it before changing that");
        }
    }

    private static FatalException missing(String pool) {
        return new FatalException("pool " + pool
                + " still has jobs or workers, but is not in the settings; put it back until they have ended");
    }

    private static Optional<String> whyNone(JobSpec spec, List<PoolSettings> pools) {
        List<String> reasons = new ArrayList<>();
        for (PoolSettings pool : pools) {
            pool.cannotHonour(spec).ifPresent(reasons::add);
        }
        return reasons.size() == pools.size() ? Optional.of(String.join("; ", reasons)) : Optional.empty();
    }

    /** On a route, one pool that can run it is enough. */
    private static void checkFits(JobSpec spec, List<PoolSettings> pools) {
        PoolSettings largest = pools.stream()
                .filter(pool -> pool.cannotHonour(spec).isEmpty())
                .max(Comparator.comparingInt(PoolSettings::maxWorkers))
                .orElseThrow(() -> new InvalidInputException(
                        Refusal.UNSUPPORTED, whyNone(spec, pools).orElseThrow()));
        checkWidth(spec, "pool " + largest.name(), largest.maxWorkers());
    }

    private static void checkWidth(JobSpec spec, String owner, int maxWorkers) {
        if (spec.tasks() > maxWorkers) {
            throw new InvalidInputException(
                    Refusal.TOO_WIDE,
                    "the job needs " + spec.tasks() + " workers, but maxWorkers of " + owner + " is " + maxWorkers);
        }
    }

    private void checkSharing(JobSpec spec, String pool, String queue) {
        QueueSettings allowed = settings.queue(queue);
        checkWidth(spec, "queue " + queue, allowed.maxWorkers());
        if (spec.priority() > allowed.maxPriority()) {
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    "priority is " + spec.priority() + ", but maxPriority of queue " + queue + " is "
                            + allowed.maxPriority());
        }
        if (allowed.refusesLateJobs() && spec.deadline() != null) {
            String rule = "queue " + queue + " refuses jobs that would be late, so a deadline needs ";
            if (settings.site().routes().containsKey(pool)) {
                throw new InvalidInputException(Refusal.UNSUPPORTED, rule + "a pool, not a route");
            }
            if (spec.estimate() == null && spec.timeLimit() == null) {
                throw new InvalidInputException(Refusal.DEADLINE, rule + "an estimate or a timeLimit");
            }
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
