package io.muster.dispatcher.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Json;
import io.muster.api.Micros;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Resources;
import io.muster.dispatcher.loop.Batch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Users who submit over HTTP and Kafka, send invalid records, cancel jobs and drain the pool. */
final class SimulatedUsers {
    static final String FAILING_JOB = "fails";

    /** It spans several pages of elements, and is cancelled once the faults stop. */
    static final String ENDLESS_ARRAY = "endless";

    private static final int JOBS = 25;
    private static final int DEPENDANTS = 30;

    private final SimulationRun run;
    private final SimulatedEnvironment env;
    private final List<String> accepted = new ArrayList<>();
    private final SimulatedClient client;

    /** Without them, the store may stay at the first feature level. */
    private final boolean usesLaterFeatures;

    SimulatedUsers(SimulationRun run, SimulatedClient client) {
        this.run = run;
        this.env = run.env;
        this.client = client;
        this.usesLaterFeatures = env.random.nextInt(5) > 0;
    }

    void begin() {
        for (int number = 0; number < JOBS; number++) {
            String id = "job-" + number;
            atSomeTime(() -> submit(id));
            if (env.random.nextInt(8) == 0) {
                atSomeTime(() -> client.send(batch -> cancel(batch, id), true, done -> {}));
            }
        }
        atSomeTime(() -> {
            run.checker.invalidOffsets.add((long) run.broker.intake.size());
            run.broker.produce("{not: a job}");
        });
        if (env.random.nextInt(3) == 0) {
            atSomeTime(() -> client.send(batch -> batch.setDrained("default", true), true, done -> {}));
        }
        if (env.random.nextInt(4) == 0) {
            atSomeTime(this::submitCascade);
        }
        if (env.random.nextInt(10) == 0) {
            atSomeTime(() -> submitOverHttp(List.of(
                    ordinaryJob(ENDLESS_ARRAY).array(JobArray.parse("0-2999%1")).build())));
        }
        env.every(5 * Micros.SECOND, () -> true, this::unblockJobs);
    }

    private void atSomeTime(Runnable action) {
        env.after(env.random.nextLong(env.faultsStopAt - env.now), action);
    }

    private void submit(String id) {
        if (env.random.nextBoolean()) {
            submitOverHttp(List.of(
                    anyJob(id).after(someAccepted()).afterAny(someAccepted()).build()));
        } else {
            JobSpec job = anyJob(id).build();
            run.changeChecker.submitted(job);
            run.broker.produce(new String(Json.write(job), UTF_8));
            run.checker.acceptedJobs.add(id);
        }
    }

    /** Submits a job that fails, and a tree of dependants that includes a chain. */
    private void submitCascade() {
        List<JobSpec> jobs = new ArrayList<>(List.of(anyJob(FAILING_JOB).build()));
        for (int number = 0; number < DEPENDANTS; number++) {
            JobSpec parent = env.random.nextBoolean() ? jobs.get(number) : env.oneOf(jobs);
            jobs.add(anyJob("dependant-" + number).after(List.of(parent.id())).build());
        }
        submitOverHttp(jobs);
    }

    private void submitOverHttp(List<JobSpec> jobs) {
        // Once its id has been forgotten, a job that arrives again is rightly a new one.
        AtomicBoolean arrived = new AtomicBoolean();
        JobSpec first = jobs.get(0);
        jobs.forEach(run.changeChecker::submitted);
        client.send(
                batch -> arrived.getAndSet(true) && run.forgetsJobs ? batch.get(first.id()) : batch.submit(jobs, "ada"),
                !run.forgetsJobs,
                done -> {
                    jobs.forEach(job -> run.checker.acceptedJobs.add(job.id()));
                    boolean namesElement = first.array() != null && env.random.nextBoolean();
                    accepted.add(first.id() + (namesElement ? "_" + env.random.nextInt(2) : ""));
                });
    }

    private JobSpec.Builder anyJob(String id) {
        JobSpec.Builder job = ordinaryJob(id);
        if (usesLaterFeatures) {
            job.hold(env.random.nextInt(12) == 0)
                    .startAfter(env.random.nextInt(12) == 0 ? Deadline.after(Duration.ofSeconds(15)) : null);
        }
        if (usesLaterFeatures && id.endsWith("0") && takesTurns()) {
            // Only a job that is expected to be long is worth a move.
            job.pool("route").name(id).estimate(Duration.ofMinutes(10)).deadline(null);
            job.preemptible(true).checkpoint(true).maxAttempts(2);
        }
        if (usesLaterFeatures && !id.equals(FAILING_JOB) && env.random.nextInt(8) == 0) {
            return job.array(JobArray.parse("0-" + env.random.nextInt(1, 7) + env.oneOf(List.of("", "%1", "%2"))));
        }
        return env.random.nextInt(40) == 0
                ? ExtremeJobs.withExtremeFields(
                        job,
                        env.random,
                        !run.settings.pools().get("default").policy().isEarlyBinding())
                : job;
    }

    private boolean takesTurns() {
        return run.settings.pools().get("default").backfill().timeSlice() != null;
    }

    private JobSpec.Builder ordinaryJob(String id) {
        int attempts = env.oneOf(List.of(1, 3, 10));
        int tasks = env.random.nextInt(1, 5);
        JobSpec.Builder job = JobSpec.builder(JobCommand.shell("work"))
                .id(id)
                .tasks(tasks)
                .resources(new Resources(env.oneOf(List.of(0, 0, 1000, 4000)), 0, 0, null))
                .gracePeriod(Duration.ofMillis(500))
                .retries(env.random.nextInt(3))
                .maxAttempts(attempts)
                .pool(env.oneOf(List.of("default", "route")))
                .queue("q" + env.random.nextInt(2))
                .estimate(env.random.nextBoolean() ? Duration.ofSeconds(env.random.nextInt(1, 10)) : null);
        return run.settings.pools().get("default").policy().isEarlyBinding()
                ? job
                : job.priority(env.random.nextInt(3))
                        .minTasks(env.random.nextInt(3) == 0 ? Integer.valueOf(env.random.nextInt(1, tasks + 1)) : null)
                        .preemptible(attempts > 1 && env.random.nextBoolean())
                        .deadline(env.random.nextInt(4) == 0 ? Deadline.after(Duration.ofSeconds(20)) : null);
    }

    private List<String> someAccepted() {
        return accepted.stream()
                .skip(Math.max(0, accepted.size() - 3))
                .filter(id -> env.random.nextInt(5) == 0)
                .toList();
    }

    /** Once the faults have stopped, nothing that users did may keep a job from ending. */
    private void unblockJobs() {
        if (env.faultsHaveStopped() && client.isIdle()) {
            run.cluster.pods.values().stream()
                    .filter(pod ->
                            pod.task != null && pod.task.hangs && pod.task.isRunning() && run.checker.isCurrent(pod))
                    .forEach(pod -> client.send(batch -> cancel(batch, pod.task.assignment.job()), false, done -> {}));
            if (run.checker
                    .committedState
                    .jobs()
                    .queued()
                    .anyMatch(job -> job.id().equals(ENDLESS_ARRAY))) {
                client.send(batch -> cancel(batch, ENDLESS_ARRAY), false, done -> {});
            }
            if (!run.checker.committedState.drainsAndBudgets().drainedPools().isEmpty()) {
                client.send(batch -> batch.setDrained("default", false), false, done -> {});
            }
        }
    }

    static boolean cancel(Batch batch, String id) {
        batch.cancel(batch.get(id), "ada");
        return true;
    }
}
