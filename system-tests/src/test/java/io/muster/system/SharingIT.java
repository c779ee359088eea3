package io.muster.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import io.muster.api.Json;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.api.report.PolicyResult;
import io.muster.api.report.Report;
import io.muster.harness.Await;
import io.muster.harness.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Preemption, time slices, migration and dependencies under {@code backfill}, and the log in JSON. */
class SharingIT extends SharedService {
    @Override
    String settings() {
        return """
                pools:
                  default: {policy: backfill, maxWorkers: 6, idleTimeout: 1m}
                  chain: {policy: backfill}
                  classic: {}
                  single: {policy: backfill, maxWorkers: 1, order: shortest}
                  sliced: {policy: backfill, maxWorkers: 1, idleTimeout: 1m, timeSlice: 1s}
                  dear: {policy: backfill, pricePerHour: 3}
                  cheap: {policy: backfill, pricePerHour: 1}
                routes:
                  moving: {pools: [dear, cheap], migrate: true}
                queues: {default: {}, other: {}}
                log: {format: json}
                """;
    }

    @Test
    void anUrgentGangPreemptsOnlyOneGangWhichResumesFromItsCheckpoint() throws IOException {
        String checkpointingJob = """
                {id: %s, tasks: %d, preemptible: true, estimate: 1h, command: "\
                [ -e ~/saved-$RANK ] && exec echo resumed; trap 'touch ~/saved-$RANK; exit 0' TERM; \
                echo up; until [ -e ~/go ]; do sleep 0.05; done"}""";
        api.post("jobs", "[" + checkpointingJob.formatted("four", 4) + "," + checkpointingJob.formatted("two", 2) + "]")
                .expect(201);
        api.awaitLines("four", 4);
        api.awaitLines("two", 2);
        api.submit("{id: patient, tasks: 6, command: 'true'}");
        JobView patient = Await.until(() -> api.job("patient"), job -> job.expectedStartAt() != null);
        assertThat(muster.run("status", "patient").out()).containsPattern("Expected start +\\d{4}-");

        api.post("jobs/patient/cancel", "").expect(200);

        ChildProcess urgent = muster.run("run", "-n4", "--priority=10", "--deadline=0s", "--id=urgent", "--", "true");

        assertThat(urgent.exitCode()).isZero();
        assertThat(Duration.between(api.job("two").startedAt(), patient.expectedStartAt()))
                .isCloseTo(Duration.ofHours(1), Duration.ofMinutes(1));
        assertThat(api.awaitEnd("four").attempts())
                .extracting(AttemptView::reason)
                .containsExactly("PREEMPTED", "COMPLETED");
        assertThat(api.logs("four", "rank=3")).isEqualTo("resumed\n");
        assertThat(kafka.eventTypes("four")).containsExactly("queued", "started", "retrying", "started", "succeeded");
        Files.createFile(muster.home().resolve("go"));
        assertThat(api.awaitEnd("two").attempts()).hasSize(1);

        Report report = api.report("pool=default");
        assertThat(report.measures().missedDeadlines()).isEqualTo(1);
        assertThat(report.measures().waste()).isPositive();
        assertThat(muster.run("report", "--pool=default").out())
                .contains("1 deadline missed", "CPE of LJFS against BACKFILL");
        assertThat(report.comparison()).extracting(PolicyResult::policy).containsExactly("backfill", "afcfs", "ljfs");
    }

    @Test
    void twoQueuesTakeTurnsThroughTheirCheckpointsWithoutUsingAttempts() {
        api.submit(resuming("id: turns-a, pool: sliced, maxAttempts: 2", 2));
        api.submit(resuming("id: turns-b, pool: sliced, queue: other", 2));

        Await.until(() -> api.job("turns-a").reason(), "TIME_SLICE"::equals);
        JobView first = api.awaitEnd("turns-a");
        api.awaitEnd("turns-b");

        assertThat(first.state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(first.attempts()).hasSizeGreaterThan(2);
        assertThat(first.attempts().get(0).message())
                .isEqualTo("its time slice ended: job turns-b of queue other has its turn");
        assertThat(api.report("pool=sliced").measures().monotony()).isPositive();
    }

    @Test
    void aGangMovesToTheCheaperPoolOfItsRoute() {
        api.submit(resuming("id: mover, name: mover, pool: moving, estimate: 1h", 1));

        JobView moved = api.awaitEnd("mover");

        assertThat(moved.attempts())
                .extracting(AttemptView::pool, AttemptView::reason)
                .containsExactly(tuple("dear", "PREEMPTED"), tuple("cheap", "COMPLETED"));
        assertThat(moved.attempts().get(0).message()).startsWith("stopped to move to pool cheap, which is expected");
        Await.until(() -> api.workers("dear"), List::isEmpty);
    }

    /** The job ends once its checkpoint shows that it has been started this many times before. */
    private static String resuming(String fields, int starts) {
        return """
                {%s, preemptible: true, checkpoint: true, gracePeriod: 200ms, command: \
                'cd $MUSTER_CHECKPOINT_DIR; echo >>starts; [ $(wc -l <starts) -gt %d ] || exec sleep 600'}
                """.formatted(fields, starts);
    }

    @Test
    void aShortJobPassesALongOneWhichSaysSo() {
        api.submit("{id: blocker, pool: single, command: 'echo up; exec sleep 600'}");
        api.awaitLines("blocker", 1);
        api.submit("{id: long, name: long, pool: single, estimate: 1h, command: 'true'}");
        api.submit("{id: short, name: short, pool: single, estimate: 1m, command: 'true'}");

        assertThat(api.job("long").message()).contains("the later job short goes first");
        assertThat(muster.run("pools").out()).contains("order=shortest");
        api.post("jobs/blocker/cancel", "").expect(200);
        assertThat(api.awaitEnd("long").startedAt()).isAfter(api.job("short").startedAt());
    }

    @Test
    void aChainOfTenJobsUsesOneWorkerWhichIsThenReleased() {
        api.post(
                        "jobs",
                        IntStream.range(0, 10)
                                .mapToObj(link -> "{id: link-" + link + ", pool: chain, command: 'true'"
                                        + (link == 0 ? "}" : ", after: link-" + (link - 1) + "}"))
                                .collect(joining(",", "[", "]")))
                .expect(201);

        JobView last = api.awaitEnd("link-9");

        assertThat(last.state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(last.attempts().get(0).workers())
                .isEqualTo(api.job("link-0").attempts().get(0).workers());
        Await.until(() -> api.workers("chain"), List::isEmpty);
    }

    @Test
    void theLogInJsonHasAJobsStartAndEndWithItsFields() {
        api.run("{id: logged, name: 'a \"b\" %s {0} é', pool: classic, env: {NOTE: private}, command: 'exit 3'}");

        String log = Await.until(
                service.process()::err, all -> all.contains("event=failed id=logged") && all.endsWith("\n"));

        assertThat(log.lines()
                        .map(line ->
                                Json.read(line.getBytes(UTF_8), JsonNode.class).path("job"))
                        .filter(job -> job.path("id").asText().equals("logged")))
                .extracting(
                        job -> job.path("event").asText(),
                        job -> job.path("name").asText(),
                        job -> job.path("exitCode").asText())
                .containsExactly(tuple("started", "a \"b\" %s {0} é", ""), tuple("failed", "a \"b\" %s {0} é", "3"));
        assertThat(log).doesNotContain("private");
    }

    @Test
    void aFailedDependencyCancelsTheJobAndSaysSo() {
        api.submit("{id: broken, pool: classic, command: 'exit 3'}");

        ChildProcess run = muster.run("run", "--pool=classic", "--after=broken", "--id=follower", "--", "true");

        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.err()).contains("CANCELLED: it depends on job broken, which");
        assertThat(api.job("follower").reason()).isEqualTo("DEPENDENCY_FAILED");
        assertThat(api.post("jobs", "{pool: classic, priority: 1, command: x}")
                        .expect(400)
                        .body())
                .contains("UNSUPPORTED");
    }

    @Test
    void aJobInAfterAnyLearnsHowEachDependencyEnded() {
        api.post("jobs", """
                [{id: good, command: 'true'}, {id: bad, command: exit 3}, {id: skipped, after: [bad], command: 'true'},
                 {id: summary, afterAny: [good, bad, skipped], command: 'env | sed -n s/^MUSTER_AFTER_ANY_//p'}]
                """).expect(201);

        api.awaitEnd("summary");

        assertThat(api.logs("summary", "").lines()).containsExactlyInAnyOrder("""
                        COUNT=3 SUCCEEDED=1 FAILED=1 CANCELLED=1 UNKNOWN=0
                        0_ID=good 0_STATE=SUCCEEDED 0_REASON=COMPLETED 0_EXIT_CODE=0
                        1_ID=bad 1_STATE=FAILED 1_REASON=TASK_FAILED 1_EXIT_CODE=3
                        2_ID=skipped 2_STATE=CANCELLED 2_REASON=DEPENDENCY_FAILED 2_EXIT_CODE=
                        """.split("\\s"));
    }
}
