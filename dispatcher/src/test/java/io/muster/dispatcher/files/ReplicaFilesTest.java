package io.muster.dispatcher.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.Micros;
import io.muster.api.files.Manifest;
import io.muster.api.files.SavedFolder;
import io.muster.api.job.JobState;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.FileRecord.Kind;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Reputation;
import io.muster.protocol.JoinRequest;
import io.muster.protocol.TaskResult;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Three replicas of one job against the real store and the stored state. */
class ReplicaFilesTest extends FileFixture {
    private static final String SETTINGS = """
            pools: {default: {provider: external, policy: backfill, maxWorkers: 3}}
            limits: {finishedJobAge: 2d}
            """;

    private final ReplicaFiles replicas = new ReplicaFiles(store);

    @BeforeEach
    void startReplicas() {
        service.restartWith(SETTINGS);
        service.step(batch ->
                Stream.of("a", "b", "c").forEach(name -> batch.join("default", new JoinRequest(name, null))));
        submit("id: j, replicas: 3, outputs: out, upload: '" + upload("code") + "'");
    }

    @Test
    void aReplicaCanNeitherReadNorDetectNorClaimTheOutputsOfAnother() {
        Manifest secret = save("w-1", "answer", "code");
        AssignedTask other = taskOn("w-2");

        assertThatThrownBy(() -> replicas.checkMayRead(other, "folder", secret.digest()))
                .hasMessage("queue vision has no folder " + secret.digest());
        assertThatThrownBy(() -> replicas.checkMayRead(other, "part", digestOf("answer")))
                .hasMessageContaining("has no part");
        replicas.checkMayRead(other, "part", digestOf("code"));
        assertThat(replicas.missing(other, List.of(digestOf("answer"), digestOf("guess"))))
                .containsExactly(digestOf("answer"), digestOf("guess"));
        assertThatThrownBy(() -> replicas.checkHasSent(other, secret)).hasMessageContaining("send the missing parts");
        assertThat(outputs()).isEmpty();
    }

    @Test
    void aReplicaReadsNothingButWhatItStartsWith() {
        String unrelated = upload("of another job");
        put("not saved yet");
        AssignedTask task = taskOn("w-1");
        replicas.checkMayRead(task, "folder", task.job().spec().upload());
        for (String digest : List.of(unrelated, digestOf("of another job"), digestOf("not saved yet"))) {
            assertThatThrownBy(() -> replicas.checkMayRead(task, "part", digest))
                    .hasMessageContaining("has no part");
        }
    }

    @Test
    void aDependantKeepsTheEarlierOutputsUntilARetryHasEnded() {
        Stream.of("w-1", "w-2", "w-3").forEach(worker -> answer(worker, "first"));
        service.reload(SETTINGS.replace("maxWorkers: 3", "maxWorkers: 4"));
        service.step(batch -> batch.join("default", new JoinRequest("d", null)));
        submit("id: next, after: [j], inputs: [j]");
        retry("j");
        for (AttemptRecord replica : job("j").runningAttempts().subList(0, 2)) {
            answer(replica.placements().get(0).worker(), "second");
        }
        assertThat(job("j").winner()).isPresent();
        assertThat(inputsOfNext()).containsExactly(manifestOf("first").digest());

        answer(job("j").lastAttempt().placements().get(0).worker(), "second");
        assertThat(inputsOfNext()).containsExactly(manifestOf("second").digest());
    }

    @Test
    void aReplicaSavesOnceAndNothingIsNoDigest() {
        Manifest first = save("w-1", "answer");
        save("w-1", "answer");
        assertThatThrownBy(() -> save("w-1", "swapped")).hasMessageContaining("saves its outputs only once");
        assertThat(ReplicaFiles.digestOf(taskOn("w-1"), latest())).contains(first.digest());

        save("w-2");

        assertThat(ReplicaFiles.digestOf(taskOn("w-2"), latest())).isEmpty();
    }

    @Test
    void onlyTheAgreedOutputsAreKeptAndReputationsOutlastTheJobUntilTheyExpire() {
        answer("w-1", "wrong");
        service.restart();
        sweepAfter(Duration.ofHours(30));
        answer("w-2", "right");
        service.reload(SETTINGS.replace("maxWorkers: 3", "maxWorkers: 4"));
        answer("w-3", "right");
        assertThat(job("j").state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(outputs()).containsExactly(manifestOf("right").digest());
        service.restart();
        assertThat(commit("join", batch -> batch.join("default", new JoinRequest("a", null)))
                        .message())
                .contains("a quorum outvoted");

        sweepAfter(Duration.ofDays(3));
        assertThat(latest().jobs().find("j")).isEmpty();
        assertThat(latest().workers().reputations()).map(Reputation::outvoted).containsExactlyInAnyOrder(1L, 0L, 0L);

        service.step(batch -> batch.updateScheduler(scheduler -> scheduler.workerGone("w-1", "", service.now)));
        sweepAfter(Duration.ofDays(90));
        service.restart();
        assertThat(latest().workers().reputations()).isEmpty();
    }

    private List<String> inputsOfNext() {
        return new SavedFolders(latest())
                .inputsOf(task("next", 0), "j", SavedFolders.Cursor.START).items().stream()
                        .map(SavedFolder::digest)
                        .toList();
    }

    private AssignedTask taskOn(String worker) {
        return latest().jobs().taskOn(worker).orElseThrow();
    }

    private Manifest save(String worker, String... parts) {
        put(parts);
        Stream.of(parts).forEach(part -> replicas.partSent(taskOn(worker), digestOf(part)));
        replicas.checkHasSent(taskOn(worker), manifestOf(parts));
        assertThat(store.save(worker, taskOn(worker), Kind.OUTPUTS, manifestOf(parts)))
                .isTrue();
        return manifestOf(parts);
    }

    private void answer(String worker, String content) {
        save(worker, content);
        service.now += Micros.SECOND;
        int attempt = taskOn(worker).attempt().number();
        String digest = ReplicaFiles.digestOf(taskOn(worker), latest()).orElseThrow();
        service.step(batch -> batch.updateScheduler(scheduler -> {
            scheduler.replicas().outputsSaved("j", attempt, digest, 0);
            scheduler.taskEnded("j", attempt, 0, TaskResult.exited(0, service.now));
        }));
    }

    private List<String> outputs() {
        return new SavedFolders(latest())
                .outputsOf(job("j"), null, SavedFolders.Cursor.START, 10).items().stream()
                        .map(SavedFolder::digest)
                        .toList();
    }
}
