package io.muster.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.muster.api.files.SavedFolder;
import io.muster.api.job.JobCommand;
import io.muster.protocol.Assignment;
import io.muster.protocol.DesiredState;
import io.muster.protocol.Secrets;
import io.muster.protocol.TaskFiles;
import io.muster.protocol.TaskResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FilesTest extends AgentFixture {
    private static final long HOUR = 3_600_000_000L;

    private final FakeFileStore store = dispatcher.files;
    private String queue = "q";
    private String upload;
    private List<String> inputs = List.of();
    private List<String> outputs = List.of();
    private long checkpointInterval;
    private int rank;
    private long timeLimit;

    @Test
    void aWarmWorkerFetchesAPartAgainOnlyForAnotherQueueOrAfterDamage() throws IOException {
        upload = stored("code", "v1");
        String script = "cat code; echo changed >code";

        assertThat(printedBy("1", script)).isEqualTo("v1");
        assertThat(printedBy("2", script)).isEqualTo("v1");
        assertThat(partsFetched()).isEqualTo(1);
        try (Stream<Path> cached = Files.list(folder.resolve("cache/q"))) {
            Path part = cached.findAny().orElseThrow();
            Files.write(part, new byte[(int) Files.size(part)]);
        }
        assertThat(printedBy("3", script)).isEqualTo("v1");
        assertThat(partsFetched()).isEqualTo(2);
        queue = "other";
        assertThat(printedBy("4", script)).isEqualTo("v1");
        assertThat(partsFetched()).isEqualTo(3);
    }

    @Test
    void aDamagedPartFailsTheStartAndNothingIsSaved() throws IOException {
        upload = stored("code", "v1");
        outputs = List.of(".");
        store.parts.values().forEach(content -> content[512] ^= 1);

        TaskResult result = run(withFiles("true"));

        assertThat(result.exitCode()).isEqualTo(126);
        assertThat(result.detail()).matches("could not start: cannot fetch its upload: the stored part .* is damaged");
        assertThat(store.outputs).isEmpty();
    }

    @Test
    void aStopEndsAFetchThatHangsWhichIsNotSilence() throws IOException {
        upload = stored("code", "v1");
        CompletableFuture<FakeFileStore.Response> answer = new CompletableFuture<>();
        store.fault = request -> answer.join();
        dispatcher.setDesired(new DesiredState(0, KEY, false, withFiles("echo ran")));
        await().until(() -> !store.requests.isEmpty());
        assertThat(awaitHeartbeat(status -> true).silentMicros()).isNull();

        dispatcher.setDesired(new DesiredState(0, KEY, true, null));

        assertThat(result().ending()).isEqualTo(TaskResult.Ending.STOPPED);
        assertThat(dispatcher.output(KEY)).isEmpty();
        answer.complete(null);
    }

    @Test
    void everyRequestIsRepeatedThroughAFailover() throws IOException {
        upload = stored("code", "v1");
        outputs = List.of("copy");
        Set<String> failed = ConcurrentHashMap.newKeySet();
        store.fault = request -> failed.add(request)
                ? FakeFileStore.problem(request.equals("POST outputs") ? 409 : 503, "not now")
                : null;

        assertThat(run(withFiles("cp code copy")).succeeded()).isTrue();

        assertThat(failed).hasSize(5);
        assertThat(store.unpackLast(store.outputs, shared).resolve("copy")).hasContent("v1");
    }

    @Test
    void outputsAreKeptAtTheTimeLimitWithoutWhatTheUploadBrought() throws IOException {
        upload = stored("results/old", "1", "results/rewritten", "1");
        outputs = List.of("results/", "*.png");
        timeLimit = 1_000_000;

        TaskResult result = run(withFiles("printf 2 >results/rewritten; touch results/new; printf open; sleep 600"));

        assertThat(result.ending()).isEqualTo(TaskResult.Ending.TIMED_OUT);
        assertThat(store.unpackLast(store.outputs, shared)
                        .resolve("results")
                        .toFile()
                        .list())
                .containsExactlyInAnyOrder("new", "rewritten");
        assertThat(dispatcher.output(KEY).lines())
                .contains(
                        "muster: outputs '*.png' matches nothing",
                        "muster: the outputs leave out 1 file that the task started with and did not change");
    }

    @Test
    void aTaskThatIsToldToStopDoesNotMissItsOutputs() {
        outputs = List.of("result");
        dispatcher.setDesired(new DesiredState(0, KEY, false, withFiles("echo started; sleep 600")));
        await().until(() -> dispatcher.output(KEY).contains("started"));

        dispatcher.setDesired(new DesiredState(0, KEY, true, null));

        assertThat(result().ending()).isEqualTo(TaskResult.Ending.STOPPED);
        assertThat(store.outputs).hasSize(1);
        assertThat(dispatcher.output(KEY)).doesNotContain("matches nothing");
    }

    @Test
    void aLinkThatLeavesFailsASuccessAndTheRestIsKept() throws IOException {
        outputs = List.of(".");

        TaskResult result = run(withFiles("echo 1 >loss; ln -s $SHARED data"));

        assertThat(result.exitCode()).isEqualTo(TaskResult.OUTPUTS_LOST);
        assertThat(result.detail()).contains("code 0, but not all its outputs were kept: the link 'data' leads out");
        assertThat(store.unpackLast(store.outputs, shared).toFile().list()).containsExactly("loss");
    }

    @Test
    void outputsPastTheLimitAreNamedBesideTheCommandsOwnFailure() {
        outputs = List.of("big");

        TaskResult result = run(withFiles("head -c 2097152 /dev/zero >big; exit 3"));

        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(result.detail())
                .isEqualTo("exited with code 3, and its outputs were not kept: the files take 2 MiB, past the limit of"
                        + " 1 MiB; the largest: 'big' (2 MiB)");
        assertThat(store.outputs).as("an earlier attempt's are hidden").allMatch(saved -> saved.files() == 0);
        assertThat(store.outputs).hasSize(1);
    }

    @Test
    void aFullStoreIsReportedAfterAStopToo() {
        outputs = List.of("loss");
        store.fault = request -> request.equals("PUT parts") ? FakeFileStore.problem(507, "it is full") : null;

        runAndStopAfterOutput("ready", withFiles("echo 1 >loss; echo ready; exec sleep 600"));

        assertThat(result().detail()).isEqualTo("rank 0 has ended, but its outputs were not kept: it is full");
        assertThat(dispatcher.output(KEY)).contains("its outputs were not kept: it is full");
    }

    @Test
    void inputsLieByElementAndRank() throws IOException {
        inputs = List.of("sweep");
        store.listed.add(new SavedFolder("sweep", 3, 1, 0, 1, stored("loss", "a"), 1, 1));
        store.listed.add(new SavedFolder("sweep", 7, 1, 1, 2, stored("loss", "b"), 1, 1));

        assertThat(printedBy(KEY, "cat inputs/sweep/3/loss $MUSTER_INPUTS_DIR/sweep/7/rank-1/loss"))
                .isEqualTo("ab");
    }

    @Test
    void aRankRestoresItsOwnCheckpointOrElseThatOfRankZeroAndSavesNoCopy() throws IOException {
        checkpointInterval = HOUR;
        store.listed.add(new SavedFolder("job", null, 1, 0, 2, stored("step", "of 0"), 4, 1));
        store.listed.add(new SavedFolder("job", null, 1, 1, 2, stored("step", "of 1"), 4, 1));
        String script = "cd $MUSTER_CHECKPOINT_DIR; cat step; touch step";

        rank = 1;
        assertThat(printedBy("1", script)).isEqualTo("of 1");
        rank = 2;
        assertThat(printedBy("2", script)).isEqualTo("of 0");
        assertThat(store.checkpoints).isEmpty();
    }

    @Test
    void aCheckpointIsSavedWhileTheTaskRunsAndWhenItIsStopped() throws IOException {
        checkpointInterval = 50_000;
        dispatcher.setDesired(new DesiredState(0, KEY, false, withFiles("""
                save() { echo $1 >next; mv next $MUSTER_CHECKPOINT_DIR/step; }
                trap 'save 2; exit' TERM
                save 1
                sleep 600 & wait
                """)));
        await().until(() -> !store.checkpoints.isEmpty());
        assertThat(store.unpackLast(store.checkpoints, shared).resolve("step")).hasContent("1");

        dispatcher.setDesired(new DesiredState(0, KEY, true, null));

        assertThat(result().detail()).isNull();
        assertThat(store.checkpoints).hasSize(2);
        assertThat(store.unpackLast(store.checkpoints, shared).resolve("step")).hasContent("2");
    }

    @Test
    void aLoneTaskThatSucceedsSavesItsCheckpointInCaseItWasRequeued() throws IOException {
        checkpointInterval = HOUR;

        printedBy("1", "echo 7 >$MUSTER_CHECKPOINT_DIR/step");

        assertThat(store.unpackLast(store.checkpoints, shared).resolve("step")).hasContent("7");
    }

    private int partsFetched() {
        return Collections.frequency(store.requests, "GET parts");
    }

    private String printedBy(String key, String script) {
        dispatcher.setDesired(new DesiredState(0, key, false, withFiles(script)));
        assertThat(await().until(() -> dispatcher.result(key), Objects::nonNull))
                .matches(TaskResult::succeeded);
        return dispatcher.output(key);
    }

    /** Takes each file's path and then its text. */
    private String stored(String... files) throws IOException {
        Path source = Files.createTempDirectory(shared, "source");
        for (int i = 0; i < files.length; i += 2) {
            Files.createDirectories(source.resolve(files[i]).getParent());
            Files.writeString(source.resolve(files[i]), files[i + 1]);
        }
        return store.put(source);
    }

    private Assignment withFiles(String script) {
        return new Assignment(
                "job",
                2,
                rank,
                Collections.nCopies(rank + 1, "127.0.0.1"),
                20_000,
                JobCommand.shell(script).argv(),
                Map.of(),
                Secrets.NONE,
                null,
                timeLimit,
                HOUR,
                4096,
                null,
                null,
                List.of(),
                null,
                null,
                new TaskFiles(
                        queue,
                        upload,
                        inputs,
                        outputs,
                        checkpointInterval > 0,
                        checkpointInterval,
                        1 << 20,
                        99,
                        false));
    }
}
