package io.muster.system;

import static io.muster.system.CommandAssertions.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.api.pool.ReservationView;
import io.muster.harness.Await;
import java.net.URI;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Requeues from inside a job, and through the command, Kafka and the dashboard. */
class RequeueIT extends SharedService {
    @Override
    String settings() {
        return "pools: {default: {policy: backfill, minWorkers: 2, maxWorkers: 2}}";
    }

    @Test
    void aJobRequeuesItselfBeyondItsMaxAttemptsAndResumesFromItsCheckpoint() {
        api.post("jobs", """
                        - id: self
                          maxAttempts: 2
                          checkpoint: true
                          apiToken: true
                          command: |
                            printf x >>"$MUSTER_CHECKPOINT_DIR/steps"
                            [ $MUSTER_ATTEMPT = 4 ] && exec cat "$MUSTER_CHECKPOINT_DIR/steps"
                            exec curl -sf -X POST -H "Authorization: Bearer $MUSTER_TOKEN" "$MUSTER_SERVER/api/v1/jobs/self/requeue"
                        - {id: next, after: [self], command: 'true'}
                        """).expect(201);

        JobView next = api.awaitEnd("next");

        JobView job = api.job("self");
        assertThat(job.attempts())
                .map(AttemptView::reason)
                .containsExactly("REQUEUED", "REQUEUED", "REQUEUED", "COMPLETED");
        assertThat(api.logs("self", "").strip()).isEqualTo("xxxx");
        assertThat(next.startedAt()).isAfterOrEqualTo(job.endedAt());
        assertThat(api.get("report/jobs?part=failed").as(JsonNode.class).get("items"))
                .isEmpty();
    }

    @Test
    void aGangIsStoppedGracefullyAndRunsAgainForEachKindOfRequest() {
        api.submit("""
                id: gang
                name: pair
                tasks: 2
                command: trap 'echo saved; exit' TERM; echo $MUSTER_HOSTS; sleep 600 & wait
                """);
        String hosts = awaitAttempt(1);
        assertThat(api.job("gang").attempts().get(0).hosts()).containsExactly(hosts.split(","));

        assertThat(muster.run("requeue", "--name=pair").out()).startsWith("gang requeued, RUNNING");
        awaitAttempt(2);
        kafka.send(new ProducerRecord<>("muster.jobs", 0, "gang", "{requeue: gang}"));
        awaitAttempt(3);
        try (Browser browser = new Browser(URI.create(api.url() + "/#/jobs/gang"))) {
            browser.awaitText("Sign in");
            browser.typeAt("token", api.token(), Keys.ENTER);
            browser.awaitText("Requeued", "Requeue job");
            browser.typeAt("Requeue job", Keys.ENTER);
            browser.acceptDialog();
            awaitAttempt(4);
            assertThat(browser.consoleErrors()).isEmpty();
        }
        api.post("jobs/gang/cancel", "").expect(200);

        assertThat(api.awaitEnd("gang").attempts())
                .map(AttemptView::reason, AttemptView::message)
                .containsExactly(
                        tuple("REQUEUED", "requeued by admin"),
                        tuple("REQUEUED", "requeued by kafka"),
                        tuple("REQUEUED", "requeued by admin"),
                        tuple("CANCELLED", "cancelled by admin"));
        assertThat(api.logs("gang", "attempt=1")).contains("[0] saved", "[1] saved");
        assertThat(kafka.eventTypes("gang")).startsWith("queued", "started", "requeued", "retrying", "started");
        assertRefused(muster.run("requeue", "gang"), 2, "has ended (cancelled)", "retry");
    }

    /** Returns the hosts that a task of that attempt printed, once both have. */
    private String awaitAttempt(int number) {
        Await.until(() -> api.job("gang"), job -> job.attempts().size() == number && job.state() == JobState.RUNNING);
        return api.awaitLines("gang", 2).get(0).substring("[0] ".length());
    }

    @Test
    void aReservationKeepsItsWorkersForItsQueueWhichPaysForUnusedTime() {
        // With its workers ready, the pool needs no time to lease them.
        Await.until(
                () -> api.workers("default"),
                all -> all.stream().filter(worker -> worker.readyAt() != null).count() == 2);
        String[] reserve = "reserve --id=demo --pool=default --queue=vision --workers=2 --from=2s --for=1h".split(" ");
        assertThat(muster.run(reserve).out()).contains("has 2 workers in pool default", "at most 0.200000 USD");
        api.submit("{id: outside, pool: default, estimate: 1h, command: 'true'}");
        api.submit("{id: inside, queue: vision, reservation: demo, tasks: 2, command: 'true'}");
        api.post("reservations", "{maintenance: true, pool: default, workers: 3, from: 1d, for: 1h}")
                .expect(409);

        JobView inside = api.awaitEnd("inside");

        ReservationView demo = api.get("reservations/demo").as(ReservationView.class);
        assertThat(inside.state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(inside.startedAt()).isAfterOrEqualTo(demo.from());
        assertThat(api.job("outside").reason()).isEqualTo("RESERVED");
        assertThat(muster.run("reservations").out()).containsPattern("demo +ACTIVE +default +vision +2 +2 +0 ");
        assertThat(api.get("/q/metrics").body()).containsPattern("muster_reservation_workers\\{kind=\"ready\".*} 2");

        assertThat(muster.run("unreserve", "demo").out()).contains("is cancelled");

        assertThat(api.awaitEnd("outside").state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(api.report("pool=default&by=queue&compare=false").groups())
                .filteredOn(group -> group.measures().unusedReservationSeconds() > 0)
                .extracting(group -> group.key().get("queue"))
                .containsExactly("vision");
        assertThat(Await.until(() -> kafka.eventTypes("reservation/demo"), types -> types.contains("cancelled")))
                .containsExactly("created", "started", "cancelled");
        assertThat(service.process().err()).contains("event=reservation-cancelled id=demo user=admin queue=vision");
    }
}
