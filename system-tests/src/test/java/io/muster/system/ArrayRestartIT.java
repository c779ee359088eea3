package io.muster.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.ArrayView;
import io.muster.api.job.JobState;
import io.muster.harness.ApiClient;
import io.muster.harness.Await;
import io.muster.harness.ChildProcess;
import io.muster.harness.Launcher;
import io.muster.harness.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Arrays outlast their dispatcher, and the records of their elements. */
class ArrayRestartIT {
    private static final String SETTINGS = "pools: {default: {policy: backfill, minWorkers: 4, maxWorkers: 4}}";
    private static final int SIZE = 100;

    private Service service;

    @AfterEach
    void stop() {
        service.close();
    }

    @Test
    void forgottenElementsKeepTheirStateAndOutputsAndCanBeRetried(@TempDir Path home) throws IOException {
        Launcher muster = Launcher.ofThisBuild(home);
        service = Service.start(muster, SETTINGS + "\nlimits: {finishedJobs: 5}");
        ApiClient api = service.api();
        api.run("""
                id: long
                array: 0-19%2
                outputs: index
                command: '[ $MUSTER_ARRAY_INDEX != 1 -o -e ~/fixed ] && echo $MUSTER_ARRAY_INDEX >index'
                """);
        Await.until(() -> api.job("long_1").attempts(), List::isEmpty);

        assertThat(muster.run("status", "long_1").out()).contains("FAILED").containsPattern("Waited +-");
        assertThat(muster.run("logs", "long_0").err()).contains("has no output: it succeeded");
        assertThat(muster.run("jobs", "--array=long").out().lines()).hasSize(21);
        Files.createFile(home.resolve("fixed"));
        api.post("jobs/long/retry", "").expect(200);
        assertThat(api.awaitEnd("long").state()).isEqualTo(JobState.SUCCEEDED);
        ChildProcess download = muster.run("download", "long");
        assertThat(download.exitCode()).as(download.toString()).isZero();
        for (int index = 0; index < 20; index++) {
            assertThat(home.resolve("long/" + index + "/index")).hasContent(Integer.toString(index));
        }
    }

    @Test
    void aKilledDispatcherRunsEachElementOnceAndKeepsAMillionThatWait(@TempDir Path home) throws IOException {
        Launcher muster = Launcher.ofThisBuild(home);
        service = Service.start(muster, SETTINGS);
        service.api().submit("{id: million, array: 0-999999%2, hold: true, command: 'sleep 600'}");
        service.api().post("updates", "{ids: [million], arrayLimit: 1}").expect(200);
        service.api().post("jobs/million/release", "").expect(200);
        service.api().submit("""
                id: sweep
                array: 0-99%3
                command: |
                  echo $MUSTER_ARRAY_INDEX >>~/ran
                  [ $MUSTER_ARRAY_INDEX != 10 ] || until [ -e ~/killed ]; do sleep 0.05; done
                  [ $MUSTER_ARRAY_INDEX != 20 ]
                """);
        ChildProcess wait = muster.start("wait", "sweep");
        Await.until(() -> service.api().job("sweep").array(), tally -> tally.succeeded() >= 30);

        service.process().signal("KILL").awaitExit();
        Files.createFile(home.resolve("killed"));
        service = service.restart(SETTINGS);

        ApiClient api = service.api();
        assertThat(api.awaitEnd("sweep").array()).isEqualTo(new ArrayView(SIZE, 0, 0, SIZE - 1, 1, 0, "20"));
        assertThat(wait.awaitExit().out()).contains("1 of 100 elements failed: 20");
        assertThat(Files.readAllLines(home.resolve("ran")))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, SIZE).mapToObj(Integer::toString).toList());
        try (KafkaTestClient kafka = new KafkaTestClient(service.bootstrap())) {
            assertThat(kafka.eventTypes("sweep")).containsExactly("queued", "started", "failed");
            assertThat(kafka.read("muster.events"))
                    .filteredOn(event -> event.value().matches("(?s).*\"muster\\.element\\.(succeeded|failed)\".*"))
                    .map(event -> event.key())
                    .containsExactlyInAnyOrderElementsOf(IntStream.range(0, SIZE)
                            .mapToObj(index -> "sweep_" + index)
                            .toList());
        }

        assertThat(api.job("million").array()).isEqualTo(new ArrayView(1_000_000, 999_999, 1, 0, 0, 0, null));
        assertThat(api.job("million_999999").state()).isEqualTo(JobState.QUEUED);
        api.post("jobs/million/cancel", "").expect(200);
        assertThat(api.awaitEnd("million").array()).isEqualTo(new ArrayView(1_000_000, 0, 0, 0, 0, 1_000_000, null));
        assertThat(List.of("million_0", "million_999999"))
                .allSatisfy(id -> assertThat(api.job(id).state()).isEqualTo(JobState.CANCELLED));
        assertThat(service.process().err()).doesNotContain("ERROR", "Exception");
    }
}
