package io.muster.dispatcher.admission;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Replication;
import io.muster.api.job.Resources;
import io.muster.api.job.SpeculationShare;
import io.muster.policies.facts.Submission;
import io.muster.settings.PoolSettings;
import io.muster.settings.PoolVolume;
import io.muster.settings.QueueSettings;
import io.muster.settings.RouteRule;
import io.muster.settings.RouteSettings;
import io.muster.settings.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Refuses jobs that could never run here. It reads only the settings, so it runs on the caller's thread. */
public final class Admission {
    private final Supplier<Settings> source;

    public Admission(Settings fixed) {
        this(() -> fixed);
    }

    public Admission(Supplier<Settings> source) {
        this.source = source;
    }

    public Settings settings() {
        return source.get();
    }

    /**
     * Returns the job with its id, pool and queue filled in. A job that names only a reservation gets its pool, and is
     * checked, on the scheduler thread, which knows the reservations.
     */
    public JobSpec admit(JobSpec spec, Supplier<String> newId, String defaultQueue) {
        Settings settings = settings();
        String queue = requireNonNullElse(spec.queue(), defaultQueue);
        String pool = spec.pool() == null && spec.reservation() == null ? settings.defaultPoolOf(queue) : spec.pool();
        if (pool != null) {
            check(settings, spec, pool, queue);
        }
        return spec.toBuilder()
                .id(Objects.requireNonNullElseGet(spec.id(), newId))
                .pool(pool)
                .queue(queue)
                .build();
    }

    /** Refuses the fields that act in the name of the job's user, for a job whose sender has shown no token. */
    public static void checkUnauthenticated(JobSpec spec) {
        if (spec.sealedEnv() != null || spec.apiToken()) {
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    (spec.apiToken() ? "apiToken" : "sealedEnv")
                            + " is accepted only over HTTP, where a token proves who the job's user is");
        }
    }

    /** Checks a job that has been admitted, perhaps under earlier settings. */
    public void checkAgain(JobSpec admitted) {
        check(settings(), admitted, Objects.requireNonNull(admitted.pool()), Objects.requireNonNull(admitted.queue()));
    }

    /** Empty if jobs may name any queue. */
    public Set<String> queues() {
        return settings().queues().keySet();
    }

    public void checkQueue(String queue) {
        checkQueue(settings(), queue);
    }

    private static void check(Settings settings, JobSpec spec, String pool, String queue) {
        List<PoolSettings> pools = settings.scheduler().poolsOf(pool);
        checkQueue(settings, queue);
        checkAllowed(settings, spec, pool, queue);
        checkMounts(spec, pools, queue);
        if (spec.speculate() != null) {
            SpeculationShare.conflictIn(spec).ifPresent(conflict -> {
                throw new InvalidInputException(Refusal.UNSUPPORTED, "speculate cannot go with " + conflict);
            });
        }
        checkReplication(settings, spec, pool);
        checkFits(spec.mounts().isEmpty() ? spec : spec.toBuilder().queue(queue).buildUnchecked(), pools);
        checkQuota(settings, spec, pool, queue);
        checkQueueLimits(settings, spec, pool, queue);
        if ((long) spec.tasks() * spec.maxAttempts() > Submission.MAX_TASK_ATTEMPTS) {
            throw new InvalidInputException(Refusal.TOO_LARGE, "tasks times maxAttempts is past the limit of 200,000");
        }
    }

    private static void checkQueue(Settings settings, String queue) {
        if (!settings.queues().isEmpty() && !settings.queues().containsKey(queue)) {
            throw new InvalidInputException(
                    Refusal.UNKNOWN_QUEUE,
                    "there is no queue '" + queue + "'; the queues are "
                            + String.join(", ", settings.queues().keySet()));
        }
    }

    public PoolSettings pool(String name) {
        return settings().scheduler().pool(name);
    }

    public void checkPool(String name) {
        pool(name);
    }

    public void checkJoinable(String name) {
        PoolSettings pool = pool(name);
        if (!pool.isExternal()) {
            throw new InvalidInputException(
                    Refusal.UNSUPPORTED,
                    "only a pool with provider external can be joined, but pool " + name + " has " + pool.provider());
        }
    }

    static Optional<String> whyNoPoolCanRun(JobSpec spec, List<PoolSettings> pools) {
        List<String> reasons = new ArrayList<>();
        for (PoolSettings pool : pools) {
            pool.whyUnsupported(spec).ifPresent(reasons::add);
        }
        return reasons.size() == pools.size() ? Optional.of(String.join("; ", reasons)) : Optional.empty();
    }

    /** A job for a route is accepted if any one of its pools can run it. */
    private static void checkFits(JobSpec spec, List<PoolSettings> pools) {
        Resources asked = spec.taskResources();
        List<PoolSettings> suitable = new ArrayList<>();
        for (PoolSettings pool : pools) {
            if (pool.whyUnsupported(spec).isEmpty()) {
                suitable.add(pool);
            }
        }
        if (suitable.isEmpty()) {
            throw new InvalidInputException(
                    Refusal.UNSUPPORTED, whyNoPoolCanRun(spec, pools).orElseThrow());
        }
        PoolSettings largest = Collections.max(suitable, Comparator.comparingInt(pool -> pool.maxWidth(asked)));
        checkWidth(spec, largest.maxWidth(asked), () -> largest.describeMaxWidth(asked));
    }

    /** A volume that no pool has is left to {@link #checkFits}. */
    private static void checkMounts(JobSpec spec, List<PoolSettings> pools, String queue) {
        for (String name : spec.mounts()) {
            List<PoolVolume> offered = pools.stream()
                    .flatMap(pool -> Stream.ofNullable(pool.template()))
                    .flatMap(template -> Stream.ofNullable(template.volumes().get(name)))
                    .toList();
            if (!offered.isEmpty() && offered.stream().noneMatch(volume -> volume.allows(queue))) {
                throw new InvalidInputException(Refusal.FORBIDDEN, "queue " + queue + " may not mount volume " + name);
            }
        }
    }

    private static void checkWidth(JobSpec spec, long most, Supplier<String> limit) {
        if (spec.fewestTasks() > most) {
            String size = spec.resources() == null
                    ? ""
                    : " with " + spec.taskResources().describe();
            throw new InvalidInputException(
                    Refusal.TOO_WIDE,
                    "the job needs " + Text.count(spec.fewestTasks(), "worker") + size + ", but " + limit.get());
        }
    }

    private static void checkReplication(Settings settings, JobSpec spec, String pool) {
        if (!Replication.isAskedBy(spec)) {
            return;
        }
        Replication.conflictIn(spec).ifPresent(conflict -> {
            throw new InvalidInputException(Refusal.UNSUPPORTED, conflict);
        });
        if (settings.scheduler().routes().containsKey(pool)) {
            throw new InvalidInputException(
                    Refusal.UNSUPPORTED,
                    "replicas are compared within one pool, but " + pool + " is a route; name its external pool");
        }
        int quorum = Replication.of(spec).quorum();
        int maxWorkers = settings.scheduler().pool(pool).maxWorkers();
        if (quorum > maxWorkers) {
            throw new InvalidInputException(
                    Refusal.TOO_WIDE,
                    "a quorum needs " + quorum + " machines, but maxWorkers of pool " + pool + " is " + maxWorkers);
        }
    }

    private static void checkQuota(Settings settings, JobSpec spec, String pool, String queue) {
        QueueSettings allowed = settings.queue(queue);
        checkWidth(spec, allowed.maxWorkers(), () -> "maxWorkers of queue " + queue + " is " + allowed.maxWorkers());
        allowed.maxResources().forEach((resource, most) -> {
            long needed = settings.scheduler().quotaUse(resource, spec.taskResources(), pool) * spec.fewestTasks();
            if (needed > most) {
                throw new InvalidInputException(
                        Refusal.TOO_WIDE,
                        "the job needs " + resource.describe(needed) + " in all, but " + resource.quotaSetting()
                                + " of queue " + queue + " allows " + resource.describe(most)
                                + (resource.of(spec.taskResources()) > 0
                                        ? ""
                                        : "; a task that asks for none counts with what the smallest worker that fits it has"));
            }
        });
    }

    private static void checkQueueLimits(Settings settings, JobSpec spec, String pool, String queue) {
        QueueSettings allowed = settings.queue(queue);
        if (spec.priority() > allowed.maxPriority()) {
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    "priority is " + spec.priority() + ", but maxPriority of queue " + queue + " is "
                            + allowed.maxPriority());
        }
        if (allowed.refusesLateJobs() && spec.deadline() != null) {
            String rule = "queue " + queue + " refuses jobs that would be late, so a deadline needs ";
            RouteSettings route = settings.scheduler().routes().get(pool);
            if (route != null && route.rule() != RouteRule.CHEAPEST) {
                throw new InvalidInputException(
                        Refusal.UNSUPPORTED, rule + "a pool, or a route with the rule cheapest");
            }
            if (spec.array() != null) {
                throw new InvalidInputException(Refusal.UNSUPPORTED, rule + "a single job, not an array");
            }
            if (spec.estimate() == null && spec.timeLimit() == null) {
                throw new InvalidInputException(Refusal.DEADLINE, rule + "an estimate or a timeLimit");
            }
        }
    }

    private static void checkAllowed(Settings settings, JobSpec spec, String pool, String queue) {
        QueueSettings allowed = settings.queue(queue);
        if (!allowed.mayUse(pool)) {
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    "queue " + queue + " may not use pool " + pool + ", only " + String.join(", ", allowed.pools()));
        }
        if (!allowed.secrets().containsAll(spec.secrets())) {
            // The message leaves the name out, because a user may have put the secret's value there by mistake.
            throw new InvalidInputException(
                    Refusal.FORBIDDEN,
                    "the job names a secret that queue " + queue + " is not allowed; it is allowed "
                            + (allowed.secrets().isEmpty() ? "none" : String.join(", ", allowed.secrets())));
        }
    }
}
