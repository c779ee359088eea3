package io.muster.dispatcher.simulation;

import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.state.CommittedJob;
import io.muster.policies.facts.JobRecord;
import io.muster.settings.JobOrder;
import io.muster.settings.PoolSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/** Users who send a long job and then a short one together, in a pool with {@code order: shortest}. */
final class UsersWithShortJobs {
    private static final int PAIRS = 2;

    private final SimulationRun run;
    private final SimulatedEnvironment env;
    private final SimulatedClient client;

    UsersWithShortJobs(SimulationRun run, SimulatedClient client) {
        this.run = run;
        this.env = run.env;
        this.client = client;
    }

    void begin() {
        PoolSettings pool = run.settings.pools().get("default");
        // With shapes, a job may wait for a cheap worker while the next one takes a dear one that is idle.
        if (pool.backfill().order() == JobOrder.SHORTEST
                && pool.shapes().listed().isEmpty()) {
            for (int pair = 0; pair < PAIRS; pair++) {
                String suffix = "-" + pair;
                env.after(env.random.nextLong(env.faultsStopAt - env.now), () -> submit(suffix));
            }
            env.every(Micros.SECOND, () -> true, () -> IntStream.range(0, PAIRS).forEach(pair -> check("-" + pair)));
        }
    }

    private void submit(String suffix) {
        List<JobSpec> jobs = List.of(
                job("long" + suffix).estimate(Duration.ofHours(1)).build(),
                job("short" + suffix).timeLimit(Duration.ofMinutes(1)).build());
        jobs.forEach(run.changeChecker::submitted);
        // Once its id has been forgotten, a job that arrives again is rightly a new one.
        AtomicBoolean arrived = new AtomicBoolean();
        client.send(batch -> !arrived.getAndSet(true) && batch.submit(jobs, "ada") > 0, false, isAccepted -> {
            if (isAccepted) {
                jobs.forEach(job -> run.checker.acceptedJobs.add(job.id()));
            }
        });
    }

    private static JobSpec.Builder job(String id) {
        return JobSpec.builder(JobCommand.shell("work"))
                .id(id)
                .name(id)
                .tasks(3)
                .pool("default")
                .queue("q0")
                .gracePeriod(Duration.ofMillis(500));
    }

    private void check(String suffix) {
        JobRecord longer = unchanged("long" + suffix);
        JobRecord shorter = unchanged("short" + suffix);
        if (longer != null && shorter != null && !longer.attempts().isEmpty()) {
            InvariantChecker.check(
                    shorter.state().isFinal() || !shorter.attempts().isEmpty(),
                    "a short job starts before a long one that came with it",
                    shorter.id());
            if (!shorter.attempts().isEmpty() && shorter.startedAt() < longer.startedAt()) {
                run.checker.reasons.add("shorter first");
            }
        }
    }

    private JobRecord unchanged(String id) {
        return run.checker
                .committedState
                .jobs()
                .find(id)
                .map(CommittedJob::record)
                .filter(job -> job.submission().amendments() == null)
                .orElse(null);
    }
}
