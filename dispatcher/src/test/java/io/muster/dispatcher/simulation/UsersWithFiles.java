package io.muster.dispatcher.simulation;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.files.Digests;
import io.muster.api.files.Manifest;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.FileRecord;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.status.PendingStatus;
import io.muster.policies.status.PoolStatus;
import io.muster.settings.LocalityMode;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** Users whose jobs share two uploads, in a pool with {@code locality}. They watch how long the jobs wait for those. */
final class UsersWithFiles {
    static final int BYTES_PER_SECOND = 100_000;
    private static final int FETCH_SECONDS = 6;
    private static final int JOBS = 6;
    private static final List<Manifest> UPLOADS = List.of(manifest(1), manifest(2));

    private final SimulationRun run;
    private final SimulatedEnvironment env;
    private final SimulatedClient client;
    /** What each attempt's user was first told. It names the start of the wait and its bound. */
    private final Map<String, String> firstBounds = new HashMap<>();

    private int submitted;

    UsersWithFiles(SimulationRun run, SimulatedClient client) {
        this.run = run;
        this.env = run.env;
        this.client = client;
    }

    static String partOf(String upload) {
        return UPLOADS.stream()
                .filter(manifest -> manifest.digest().equals(upload))
                .map(manifest -> manifest.parts().get(0).digest())
                .findFirst()
                .orElse(upload);
    }

    void begin() {
        if (run.settings.pools().get("default").backfill().locality() == LocalityMode.OFF) {
            return;
        }
        env.every(
                Micros.SECOND,
                () -> true,
                () -> run.dispatchers.stream()
                        .filter(SimulatedDispatcher::hasTheLatestState)
                        .map(leader -> leader.committed.get())
                        .toList()
                        .forEach(this::look));
    }

    /** A job waits for its files only if it has a choice of workers, so the users submit when one is idle. */
    private void look(State state) {
        PoolStatus pool = state.softState().poolStatuses().get("default");
        if (pool == null) {
            return;
        }
        checkWaits(state, pool);
        if (submitted < JOBS && !env.faultsHaveStopped() && pool.load().idle() > 1) {
            submit("with-files-" + submitted++, UPLOADS.get(env.random.nextInt(4) / 3));
        }
    }

    private void submit(String id, Manifest upload) {
        JobSpec job = JobSpec.builder(JobCommand.shell("work"))
                .id(id)
                .pool("default")
                .queue("q0")
                .estimate(Duration.ofSeconds(2))
                .gracePeriod(Duration.ofMillis(500))
                .upload(upload.digest())
                .build();
        run.changeChecker.submitted(job);
        // Once its id has been forgotten, a job that arrives again is rightly a new one.
        AtomicBoolean arrived = new AtomicBoolean();
        client.send(
                batch -> {
                    if (arrived.getAndSet(true) || !batch.tryRaiseLevel(FeatureLevel.SECOND)) {
                        return false;
                    }
                    FileRecord.Name name = new FileRecord.Name("q0", upload.digest());
                    if (batch.state().files().folder(name).isEmpty()) {
                        batch.add(new Entry.File(new FileRecord.Folder(name, upload, env.now + 24 * Micros.HOUR)));
                    }
                    return batch.submit(List.of(job), "ada") > 0;
                },
                false,
                isAccepted -> {
                    if (isAccepted) {
                        run.checker.acceptedJobs.add(id);
                    }
                });
    }

    private void checkWaits(State state, PoolStatus pool) {
        state.jobs().queued().filter(job -> job.id().startsWith("with-files-")).forEach(job -> {
            PoolStatus.Wait wait = pool.explain(job.submission(), PendingStatus.onArrival(1), worker -> true);
            if (wait.reason() == PoolStatus.Reason.LOCALITY) {
                run.checker.reasons.add(wait.reason().name());
                checkBound(job, wait.message(), state.progress().counters().time());
            }
        });
    }

    private void checkBound(JobRecord job, String message, long decidedAt) {
        String bound = message.substring(message.indexOf("at most "), message.lastIndexOf(','));
        String[] words = bound.split(" ", -1);
        long length = Micros.of(Durations.parse(words[2]));
        // The message gives the start in whole seconds.
        long end = Micros.of(Instant.parse(words[4])) + Micros.SECOND + length;
        InvariantChecker.check(
                length <= FETCH_SECONDS * Micros.SECOND
                        && decidedAt < end
                        && bound.equals(firstBounds.computeIfAbsent(
                                job.id() + " " + job.attempts().size(), attempt -> bound)),
                "an attempt waits for its files once, and no longer than fetching them takes",
                job.id() + " " + message);
    }

    private static Manifest manifest(int content) {
        int bytes = FETCH_SECONDS * BYTES_PER_SECOND;
        return new Manifest(List.of(new Manifest.Part(Digests.of(new byte[] {(byte) content}), bytes)), bytes, 1);
    }
}
