package io.muster.policies;

import static io.muster.policies.Fixtures.resources;

import io.muster.api.job.Deadline;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobUpdate;
import io.muster.api.job.Resources;
import io.muster.settings.FairShareSettings;
import io.muster.settings.LocalityMode;
import io.muster.settings.PoolSettings;
import io.muster.settings.QueueSettings;
import io.muster.settings.SchedulerSettings;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random pools, and random jobs that the service would accept for them. */
record RandomInputs(SplittableRandom random) {
    static final Resources SMALL_MACHINE = resources("cpu: 2, memory: 4Gi");
    static final Resources LARGE_MACHINE = resources("cpu: 8, memory: 16Gi, gpu: 2");

    private static final List<Resources> REQUESTS = Stream.of(
                    "", "", "", "cpu: 1", "cpu: 2, memory: 3Gi", "cpu: 4", "memory: 8Gi", "gpu: 1", "cpu: 1, gpu: 2")
            .map(Fixtures::resources)
            .toList();

    FairShareSettings fairShare() {
        String quota = pick("maxWorkers: %d", "maxWorkers: %d, maxGpus: 2", "maxCpus: %d, maxMemory: 20Gi, maxGpus: 3")
                .formatted(random.nextInt(1, 9));
        return Fixtures.sharingOf("{sharing: {ageing: 10s, halfLife: 1m}, queues: {capped: {" + quota
                + "}, heavy: {weight: 3}, default: {}}}");
    }

    PoolSettings pool(String name) {
        int maxWorkers = random.nextInt(1, 13);
        int minWorkers = random.nextInt(3) == 0 ? random.nextInt(maxWorkers + 1) : 0;
        PoolBuilder pool = new PoolBuilder()
                .named(name)
                .with("maxWorkers", maxWorkers)
                .with("leaseTimeout", pick("20s", "10m"))
                .with("policy", pick("backfill", "backfill", "afcfs", "ljfs"));
        if (pool.settings.get("policy").equals("backfill")) {
            pool.with("order", pick("arrival", "shortest"))
                    .with("locality", pick("off", "prefer", "wait", "wait"))
                    .with("timeSlice", pick("off", "2s", "30s"));
        }
        if (random.nextInt(4) == 0) {
            return pool.with("provider", "external").build();
        }
        pool.with("minWorkers", minWorkers);
        if (pool.settings.get("policy").equals("backfill")) {
            pool.with("idleTimeout", pick("auto", "auto", "0", "1m"))
                    .with("waitCost", pick("0.1", "1", "10"))
                    .with("minimumBilled", pick("0", "1m"));
        } else {
            pool.with("idleTimeout", pick("0", "3s", "1m"))
                    .with("alfThreshold", pick("0", "1.5", "10"))
                    .with("starvationLimit", pick("off", "off", "0", "15s"));
        }
        if (random.nextBoolean()) {
            pool.withAnyImage().with("isolation", minWorkers == 0 ? pick("none", "queue") : "none");
        } else {
            pool.onMachine(LARGE_MACHINE);
        }
        if (random.nextInt(3) > 0) {
            if (minWorkers <= 4 && random.nextBoolean()) {
                pool.with("maxCpus", random.nextInt(8, 30)).with("maxGpus", random.nextInt(2, 7));
            }
            pool.withShapes(
                    """
                    spot: {cpu: 2, memory: 4Gi, pricePerHour: 0.5, maxWorkers: %d, leaseTimeout: 10s},
                    small: {cpu: 2, memory: 4Gi, pricePerHour: 1, maxWorkers: %d},
                    large: {cpu: 8, memory: 16Gi, pricePerHour: 1.5, maxWorkers: %d},
                    gpu: {cpu: 8, memory: 16Gi, gpu: 2, pricePerHour: 1.2, maxWorkers: %d}""".formatted(Math.max(minWorkers, shapeMaximum()), shapeMaximum(), shapeMaximum(), shapeMaximum())
                            .replace('\n', ' '));
        }
        return pool.build();
    }

    JobSpec job(int number, SchedulerSettings settings) {
        while (true) {
            PoolSettings pool = settings.pool(pick("one", "two"));
            JobSpec job = jobFor(pool, number);
            if (isAccepted(job, pool, settings)) {
                return job;
            }
        }
    }

    /** The parts of an upload or in a cache, as {@link CachedFiles} writes them. */
    String files() {
        return pick("a", "abc", "bcdefg");
    }

    /** Gives replicas to every second job that names an external pool in which they are allowed. */
    static JobSpec replicated(JobSpec job, int number, SchedulerSettings settings) {
        PoolSettings pool = settings.pools().get(job.pool());
        if (number % 2 == 0
                || pool == null
                || !pool.isExternal()
                || pool.policy().isEarlyBinding()
                || pool.maxWorkers() < 2) {
            return job;
        }
        return job.toBuilder()
                .tasks(1)
                .minTasks(null)
                .checkpoint(false)
                .outputs(List.of("out"))
                .replicas(2 + number % 3)
                .quorum(2)
                .adaptive(number % 5 < 2)
                .build();
    }

    /** An update that the service would accept for this job. */
    JobUpdate update(JobSpec job, SchedulerSettings settings) {
        JobUpdate update = new JobUpdate(
                random.nextBoolean() ? Integer.valueOf(10 * random.nextInt(-1, 3)) : null,
                pick("2d", "3d", "none"),
                pick(null, null, "30s", "5m", "none"));
        boolean isAccepted =
                settings.poolsOf(job.pool()).stream().anyMatch(pool -> isAccepted(update.applyTo(job), pool, settings));
        return isAccepted ? update : new JobUpdate(null, update.timeLimit(), null);
    }

    private JobSpec jobFor(PoolSettings pool, int number) {
        int attempts = random.nextInt(1, 8);
        int tasks = random.nextInt(1, pool.maxWorkers() + 1);
        JobSpec.Builder job = Fixtures.job("j" + number, tasks)
                .pool(pick(pool.name(), pool.name(), "route"))
                .image(pool.template() == null ? null : pick("own", "a", "b"))
                .queue(pick("default", "heavy", "capped"))
                .resources(REQUESTS.get(random.nextInt(REQUESTS.size())))
                .unset(random.nextInt(4) == 0 ? List.of("LOCAL_RANK") : List.of())
                .upload(pick(null, files(), files()))
                .retries(random.nextInt(3))
                .maxAttempts(attempts)
                .gracePeriod(Duration.ofSeconds(random.nextInt(3)))
                .estimate(random.nextBoolean() ? Duration.ofSeconds(random.nextInt(1, 60)) : null)
                .after(earlierJobs(number))
                .afterAny(earlierJobs(number))
                .hold(random.nextInt(15) == 0)
                .startAfter(random.nextInt(15) == 0 ? Deadline.after(Duration.ofSeconds(random.nextInt(60))) : null);
        if (isArray(number)) {
            job.array(JobArray.parse(pick("0-3", "0-3,10-30:10") + pick("", "%1", "%3")));
        }
        if (!pool.policy().isEarlyBinding()) {
            job.priority(10 * random.nextInt(-1, 3))
                    .preemptible(attempts > 1 && random.nextBoolean())
                    .checkpoint(random.nextBoolean())
                    .deadline(random.nextInt(4) == 0 ? Deadline.after(Duration.ofSeconds(random.nextInt(300))) : null);
            if (random.nextInt(3) == 0) {
                job.minTasks(random.nextInt(1, tasks + 1)).tasks(tasks + random.nextInt(4));
            }
        }
        // Only a long job is worth a move to a cheaper pool.
        if (!pool.policy().isEarlyBinding() && attempts > 1 && number % 5 == 0) {
            job.pool("route").preemptible(true).checkpoint(true).estimate(Duration.ofHours(5));
        }
        // A job waits for its files only in a pool with idle workers, so such a pool's first jobs are small.
        if (pool.backfill().locality() == LocalityMode.WAIT && number < 20) {
            job.tasks(1)
                    .minTasks(null)
                    .deadline(null)
                    .image(null)
                    .resources(null)
                    .pool(pool.name());
        }
        return job.build();
    }

    private static boolean isAccepted(JobSpec job, PoolSettings pool, SchedulerSettings settings) {
        QueueSettings queue = settings.sharing().queue(job.queue());
        return pool.whyUnsupported(job).isEmpty()
                && job.fewestTasks() <= Math.min(pool.maxWidth(job.taskResources()), queue.maxWorkers())
                && queue.maxResources().entrySet().stream()
                        .allMatch(most ->
                                job.fewestTasks() * settings.quotaUse(most.getKey(), job.taskResources(), job.pool())
                                        <= most.getValue());
    }

    private List<String> earlierJobs(int number) {
        return IntStream.range(Math.max(0, number - 4), number)
                .filter(earlier -> random.nextInt(15) == 0)
                .mapToObj(this::idOfJobOrElement)
                .toList();
    }

    /** An element may not exist yet. */
    String idOfJobOrElement(int number) {
        return "j" + number + (isArray(number) && random.nextBoolean() ? "_" + random.nextInt(4) : "");
    }

    private static boolean isArray(int number) {
        return number % 7 == 3;
    }

    private int shapeMaximum() {
        return random.nextInt(1, 15);
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
