package io.muster.dispatcher.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Micros;
import io.muster.api.document.Documents;
import io.muster.api.document.Fields;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.pool.ReservationRequest;
import io.muster.policies.facts.ReservationRecord;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Users who make and cancel reservations and maintenance windows, and who submit jobs into them and against them. */
final class ReservingUsers {
    private final SimulationRun run;
    private final SimulatedEnvironment env;
    private final SimulatedClient client;

    ReservingUsers(SimulationRun run, SimulatedClient client) {
        this.run = run;
        this.env = run.env;
        this.client = client;
    }

    void begin() {
        if (run.settings.pools().get("default").policy().isEarlyBinding()) {
            return;
        }
        int count = env.oneOf(List.of(0, 0, 1, 3));
        for (int number = count; number > 0; number--) {
            String id = "reservation-" + number;
            env.after(env.random.nextLong(env.faultsStopAt - env.now) / 2, () -> reserve(id));
        }
        if (count > 0) {
            env.after(env.random.nextLong(env.faultsStopAt - env.now) / 2, this::reserveForAfterTheFaults);
        }
    }

    /** Amid the faults a wide job seldom starts at all, so only a later window shows whether it is kept out. */
    private void reserveForAfterTheFaults() {
        long from = (env.faultsStopAt - env.now) / Micros.SECOND + 60;
        send("{id: late, pool: default, queue: q0, workers: 1, from: %ds, for: 45s}".formatted(from), this::sendRival);
    }

    private void reserve(String id) {
        String text = "{id: %s, pool: default, %s, from: %ds, for: %ds%s}"
                .formatted(
                        id,
                        env.oneOf(List.of(
                                "queue: q0, workers: 3",
                                "queue: q0, workers: 1",
                                "queue: q1, workers: 2",
                                "maintenance: true, workers: 2",
                                "maintenance: true")),
                        env.random.nextInt(5, 120),
                        env.random.nextInt(5, 60),
                        env.random.nextInt(4) == 0 ? ", every: 1d" : "");
        send(text, this::use);
    }

    private void send(String text, Consumer<ReservationRecord> onMade) {
        ReservationRequest request = ReservationRequest.read(
                Fields.of(Documents.read(text.getBytes(UTF_8)).get(0), "a reservation"));
        client.send(batch -> batch.reservations().reserve(request, "ada"), true, answer -> {
            ReservationRecord made = answer.reservation().record();
            if (run.reservationChecker.acknowledged(made)) {
                onMade.accept(made);
            }
        });
    }

    private void use(ReservationRecord reservation) {
        String id = reservation.id();
        if (reservation.times().period() > 0 || env.random.nextInt(3) == 0) {
            env.after(
                    env.seconds(0, 150),
                    () -> client.send(
                            batch -> batch.reservations().cancel(id, "bob"),
                            true,
                            wasLive -> run.reservationChecker.cancellationAcknowledged(id)));
        }
        sendRival(reservation);
        if (!reservation.isMaintenance() && env.random.nextBoolean()) {
            submit(JobSpec.builder(JobCommand.shell("work"))
                    .id("in-" + id)
                    .queue(reservation.queue())
                    .reservation(id)
                    .tasks(env.random.nextInt(1, reservation.workers() + 1)));
        }
    }

    /** The other users' jobs are too few and too short to want reserved workers. This one is too wide to do without. */
    private void sendRival(ReservationRecord reservation) {
        int most = run.settings.pools().get("default").maxWorkers();
        JobSpec.Builder rival = JobSpec.builder(JobCommand.shell("work"))
                .id("rival-of-" + reservation.id())
                .queue("rival")
                .tasks(Math.min(most, most - reservation.workers() + 1));
        env.after(Math.max(0, reservation.times().start() - env.now), () -> submit(rival));
    }

    private void submit(JobSpec.Builder builder) {
        JobSpec job =
                builder.pool("default").gracePeriod(Duration.ofMillis(500)).build();
        run.changeChecker.submitted(job);
        client.send(batch -> batch.submit(List.of(job), "ada"), false, done -> run.checker.acceptedJobs.add(job.id()));
    }
}
