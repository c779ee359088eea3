package io.muster.dispatcher.simulation;

import io.muster.api.Micros;
import io.muster.api.files.Digests;
import io.muster.api.files.Manifest;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.pool.WorkerState;
import io.muster.dispatcher.loop.Batch;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.FileRecord;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.WorkerRecord;
import io.muster.protocol.JoinRequest;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Machines that join an external pool, of which one lies, and users who run replicated jobs on them. */
final class Volunteers {
    static final String POOL = "lab";
    static final String SETTINGS = POOL + ": {provider: external, policy: backfill, maxWorkers: 4}";
    static final Manifest RIGHT = manifestOf("right");

    private static final String LIAR = "liar";
    private static final int JOBS = 4;

    private final SimulationRun run;
    private final SimulatedEnvironment env;
    private final SimulatedClient client;
    private int newcomers;

    Volunteers(SimulationRun run, SimulatedClient client) {
        this.run = run;
        this.env = run.env;
        this.client = client;
    }

    void begin() {
        for (int number = 0; number < JOBS; number++) {
            String id = "replicated-" + number;
            env.after(env.random.nextLong(env.faultsStopAt - env.now), () -> submit(id));
        }
        env.every(2 * Micros.SECOND, () -> true, this::comeAndGo);
    }

    /** Saves a replica's outputs, as its agent does before it reports. */
    void saveOutputs(String worker, String task, Runnable then) {
        client.send(batch -> save(batch, worker, task), true, done -> then.run());
    }

    private void submit(String id) {
        JobSpec job = JobSpec.builder(JobCommand.shell("work"))
                .id(id)
                .pool(POOL)
                .queue("q" + env.random.nextInt(2))
                .gracePeriod(Duration.ofMillis(500))
                .outputs(List.of("out"))
                .replicas(env.random.nextInt(2, 4))
                .adaptive(env.random.nextInt(4) == 0)
                .priority(env.random.nextInt(2))
                .preemptible(env.random.nextBoolean())
                .array(env.random.nextInt(4) == 0 ? JobArray.parse(env.oneOf(List.of("0-2", "0-2%1"))) : null)
                .build();
        run.changeChecker.submitted(job);
        // Once its id has been forgotten, a job that arrives again is rightly a new one.
        AtomicBoolean arrived = new AtomicBoolean();
        client.send(batch -> !arrived.getAndSet(true) && batch.submit(List.of(job), "ada") > 0, false, isNew -> {
            if (isNew) {
                run.checker.acceptedJobs.add(id);
            }
        });
    }

    /** A name may come twice, as the slots of a machine do. Once the faults have stopped, only new machines come. */
    private void comeAndGo() {
        State state = run.checker.committedState;
        boolean hasWork = state.jobs()
                .oldestFirst()
                .anyMatch(
                        job -> !job.state().isFinal() && job.submission().pool().equals(POOL));
        List<WorkerRecord> joined = state.workers()
                .leasedIn(POOL)
                .filter(worker -> worker.state() != WorkerState.RELEASING)
                .toList();
        boolean isFull = joined.size() == run.settings.pools().get(POOL).maxWorkers();
        if (hasWork && !isFull) {
            String name =
                    env.faultsHaveStopped() ? "new-" + newcomers++ : env.oneOf(List.of(LIAR, LIAR, "a", "b", "c"));
            client.send(batch -> batch.join(POOL, new JoinRequest(name, null)), false, done -> {});
        } else if (!hasWork || env.faultsHaveStopped()) {
            joined.stream()
                    .filter(worker -> worker.state() == WorkerState.READY)
                    .findFirst()
                    .ifPresent(worker -> client.send(batch -> leaveIfIdle(batch, worker.id()), false, done -> {}));
        }
    }

    private static boolean leaveIfIdle(Batch batch, String worker) {
        boolean isIdle = batch.state().jobs().taskOn(worker).isEmpty();
        if (isIdle) {
            batch.updateScheduler(scheduler -> scheduler.machineLeft(worker));
        }
        return isIdle;
    }

    private static boolean save(Batch batch, String worker, String key) {
        AssignedTask task = batch.state()
                .jobs()
                .taskOn(worker)
                .filter(assigned -> assigned.key().equals(key))
                .orElse(null);
        if (task != null) {
            Manifest manifest = task.attempt().replica().machine().equals(LIAR) ? manifestOf("wrong") : RIGHT;
            FileRecord.Name name = new FileRecord.Name(task.job().submission().queue(), manifest.digest());
            FileRecord.Slot slot =
                    FileRecord.Slot.of(task.job().submission(), task.attempt(), FileRecord.Kind.OUTPUTS, 0);
            batch.add(new Entry.File(new FileRecord.Folder(name, manifest, 0)));
            batch.add(new Entry.File(
                    new FileRecord.Saved(slot, task.job().id(), task.attempt().number(), 1, name)));
        }
        return task != null;
    }

    private static Manifest manifestOf(String content) {
        byte[] bytes = content.getBytes(StandardCharsets.UTF_8);
        return new Manifest(List.of(new Manifest.Part(Digests.of(bytes), bytes.length)), bytes.length, 1);
    }
}
