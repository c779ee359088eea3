package io.muster.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.JobPage;
import io.muster.api.job.JobView;
import io.muster.api.report.Report;
import io.muster.harness.ApiClient;
import io.muster.harness.Await;
import io.muster.harness.ChildProcess;
import io.muster.harness.DispatcherPair;
import io.muster.harness.Launcher;
import io.muster.harness.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Jobs are forgotten at once, and are then found through a real broker and index, on either dispatcher and after a restore. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class HistoryIT {
    private static final String SETTINGS =
            "{limits: {finishedJobs: 1}, timeZone: Asia/Kolkata, pools: {default: {policy: backfill, idleTimeout: 1h}}}";

    private static Launcher muster;
    private static DispatcherPair pair;
    private static JobView trained;

    @BeforeAll
    static void start(@TempDir Path home) {
        muster = Launcher.ofThisBuild(home);
        pair = new DispatcherPair(muster, SETTINGS);
        trained = api().run("{id: train-1, name: ResNet Übung, labels: {project: 'a&b'}, command: 'echo trained'}");
        api().run("{id: broken, command: 'exit 3'}");
        api().run("{id: sweep, array: 0-1, command: 'true'}");
        api().run("{id: last, command: 'true'}");
        awaitArchived(api(), "sweep");
    }

    @AfterAll
    static void stop() {
        pair.close();
    }

    @Test
    @Order(1)
    void theCommandFindsAForgottenJobAndSaysWhatItLacks() {
        assertThat(api().job("train-1"))
                .usingRecursiveComparison()
                .ignoringFields("archived")
                .isEqualTo(trained);
        assertThat(idsOf("jobs")).containsExactly("last");
        assertThat(idsOf("jobs?archived=true&state=FAILED")).containsExactly("broken");
        assertThat(idsOf("jobs?label=project%3Da%26b")).containsExactly("train-1");
        assertThat(idsOf("jobs?to=" + trained.endedAt())).containsExactly("train-1");
        assertThat(idsOf("jobs?from=" + trained.endedAt().plusMillis(1))).containsExactly("last", "sweep", "broken");
        assertThat(api().get("jobs/sweep/elements").as(JobPage.class).items())
                .extracting(element -> element.attempts().size())
                .containsExactly(1, 1);

        assertThat(muster.run("jobs", "--search", "resnet", "--json")
                        .awaitJson(JobPage.class)
                        .items())
                .extracting(JobView::id)
                .containsExactly("train-1");
        assertThat(muster.run("status", "train-1").out()).contains("SUCCEEDED", "only the history has it");
        assertThat(muster.run("logs", "train-1").err()).contains("only in the history, which keeps no output");
        assertThat(muster.run("retry", "broken").err()).contains("only in the history, where it cannot be changed");
        assertThat(muster.run("wait", "--queue", "default").err()).contains("job broken also matches, and did not");
        assertThat(muster.run("wait", "--queue", "default", "--state", "succeeded")
                        .err())
                .doesNotContain("also matches");
        assertThat(api().get("jobs?from=soon").expect(400).body()).contains("from 'soon' is not a time");
    }

    @Test
    @Order(2)
    void pagesFollowOneAnotherAcrossTheHistory() {
        List<String> ids = new ArrayList<>();
        for (String cursor = ""; cursor != null; ) {
            JobPage page =
                    api().get("jobs?archived=true&limit=1&cursor=" + cursor).as(JobPage.class);
            page.items().forEach(job -> ids.add(job.id()));
            cursor = page.next();
        }

        assertThat(ids).containsExactly("last", "sweep", "broken", "train-1");
    }

    @Test
    @Order(3)
    void aStandbyWhoseIndexWasDeletedTakesOverWithTheWholeHistory() throws IOException {
        Service leader = pair.leader();
        Service standby = pair.other(leader);
        Path index = standby.data().historyIndexes();
        Await.until(() -> index.toFile().list(), ofDispatchers -> ofDispatchers != null && ofDispatchers.length == 2);
        // A move cannot race with the files that the dispatcher is still making in the folder.
        Files.move(index, index.resolveSibling("deleted"));
        leader.process().signal("TERM").awaitExit();
        Await.until(standby.api()::isLeader, leads -> leads);

        ApiClient.Response report = Await.until(
                () -> standby.api().get("report?compare=false&by=queue"),
                answer -> answer.status() == 200 && answer.warnings().isEmpty());

        assertThat(report.as(Report.class).measures().jobs()).isEqualTo(5);
        assertThat(report.as(Report.class).losses().failed()).isPositive();
        assertThat(index).isNotEmptyDirectory();
        assertThat(muster.run(
                                "backup",
                                "all.backup",
                                "--server=" + standby.api().url())
                        .out())
                .contains("5 more in the history");
    }

    @Test
    @Order(4)
    void aRestoredServiceHasTheHistoryAndSaysWhenItsTopicIsLost(@TempDir Path home) throws Exception {
        Launcher other = Launcher.ofThisBuild(home);
        try (Service restored = Service.start(other, SETTINGS);
                KafkaTestClient kafka = new KafkaTestClient(restored.bootstrap())) {
            assertThat(other.run("restore", muster.home().resolve("all.backup").toString())
                            .exitCode())
                    .isZero();
            awaitArchived(restored.api(), "train-1");
            assertThat(restored.api().job("train-1").spec()).isEqualTo(trained.spec());

            kafka.admin.deleteTopics(List.of("muster.history")).all().get();
            restored.api().run("{id: later, command: 'true'}");
            Await.until(
                    () -> restored.api().get("jobs").as(JobPage.class).items().size(), retained -> retained == 1);

            ChildProcess search = other.run("jobs", "--search", "a");
            assertThat(search.out()).contains("later", "last").doesNotContain("train-1");
            assertThat(search.err()).contains("the history may lack jobs that ended by", "Asia/Kolkata");
        }
    }

    /** A job is unknown while the index is being opened. */
    static void awaitArchived(ApiClient api, String id) {
        Await.until(() -> api.get("jobs/" + id).body(), job -> job.contains("\"archived\":true"));
    }

    private static ApiClient api() {
        return pair.leader().api();
    }

    private static List<String> idsOf(String listing) {
        ApiClient.Response response = api().get(listing).expect(200);
        assertThat(response.warnings()).isEmpty();
        return response.as(JobPage.class).items().stream().map(JobView::id).toList();
    }
}
