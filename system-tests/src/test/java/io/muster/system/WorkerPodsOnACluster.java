package io.muster.system;

import static io.muster.system.SharedHelmRelease.api;
import static io.muster.system.SharedHelmRelease.awaitMessage;
import static io.muster.system.SharedHelmRelease.cancelAndAwaitNoWorkers;
import static io.muster.system.SharedHelmRelease.cluster;
import static io.muster.system.SharedHelmRelease.home;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.AttemptView;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.harness.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** The tests of {@link ClusterIT} for what happens inside a worker's pod. They share its release. */
interface WorkerPodsOnACluster {
    /** The image is a static BusyBox with no C library, and the ids are like those that OpenShift assigns. */
    @Test
    @Order(87)
    default void anyUserRunsATaskInABareImageWhosePodLogsItAndSucceedsOnRelease() {
        String script = "id -u; ls /lib /lib64 2>/dev/null; echo $WORD; du -sm /muster | cut -f1";
        JobView job = api.run("{id: bare, pool: bare, env: {WORD: données}, command: '" + script + "'}");
        String output = api.logs("bare", "");
        String pod = "muster-" + job.attempts().get(0).workers().get(0);

        assertThat(output).matches("1000680000\ndonnées\n\\d+\n");
        assertThat(Integer.parseInt(output.lines().toList().get(2)))
                .as("the MiB that Muster's runtime takes")
                .isLessThan(75);
        assertThat(awaitLog(pod, "exited"))
                .contains("muster: job bare, attempt 1, rank 0 starts\n" + output
                        + "muster: job bare, attempt 1, rank 0 exited with code 0\n");

        setFinalizers(pod, "[\"muster.io/test\"]");
        try {
            api.post("pools/bare/drain", "").expect(200);
            assertThat(Await.until(
                            () -> cluster.kubectl("get", "pod", pod, "-o", "jsonpath={.status.phase}"),
                            phase -> !phase.equals("Running")))
                    .isEqualTo("Succeeded");
        } finally {
            setFinalizers(pod, "null");
        }
        api.post("pools/bare/resume", "").expect(200);
    }

    @Test
    @Order(88)
    default void anImageWithTheAgentStartsItFromItsClassArchiveAndCopiesNothing() {
        api.submit("{id: unprepared, pool: unprepared, command: 'true'}");
        api.run("{id: prepared, pool: prepared, command: 'ls /muster; grep -o -m1 /opt.*jsa /proc/$PPID/maps'}");

        assertThat(api.logs("prepared", "")).isEqualTo("home\nwork\n/opt/muster-agent/agent.jsa\n");
        awaitMessage("unprepared", "the pool has agentInImage, but the image has no agent");
        cancelAndAwaitNoWorkers("unprepared", "unprepared");
    }

    /** These are slow to show their causes, so they wait together. The slowest, typo, is left to a later test. */
    @Test
    @Order(70)
    default void aJobShowsWhyItsPodsCannotStartAndFailedPodsAreDeleted() {
        api.submit("{id: unpullable, pool: unpullable, tasks: 2, command: 'true'}");
        api.submit("{id: nowhere, pool: nowhere, command: 'true'}");
        api.submit("{id: unmountable, pool: unmountable, command: 'true'}");
        api.submit("{id: typo, pool: bare, image: 'localhost/typo:1', command: 'true'}");

        awaitMessage("nowhere", "Unschedulable");
        cancelAndAwaitNoWorkers("nowhere", "nowhere");

        JobView backingOff =
                Await.until(() -> api.job("unpullable"), job -> job.reason().equals("LEASE_FAILED"));
        assertThat(backingOff.message()).contains("absent:1");
        assertThat(api.workers("unpullable")).hasSizeLessThanOrEqualTo(4);
        cancelAndAwaitNoWorkers("unpullable", "unpullable");

        awaitMessage("unmountable", "secret \"muster-auth\" not found");
        cancelAndAwaitNoWorkers("unmountable", "unmountable");
    }

    @Test
    @Order(86)
    default void aJobWhoseImageDoesNotExistFailsWithTheCauseAndLeavesNoPod() {
        JobView failed = api.awaitEnd("typo");

        assertThat(failed.state()).isEqualTo(JobState.FAILED);
        assertThat(failed.message()).contains("image localhost/typo:1 failed in 3 tries", "ErrImageNeverPull");
        Await.until(() -> api.workers("bare"), List::isEmpty);
    }

    @Test
    @Order(52)
    default void anEvictedTaskHasItsGracePeriodToSaveACheckpointForTheNextAttempt() throws IOException {
        api.submit("""
                id: evicted
                tasks: 2
                checkpoint: true
                command: |
                  [ $MUSTER_ATTEMPT = 1 ] || exec cat $MUSTER_CHECKPOINT_DIR/step
                  trap 'sleep 4; echo saved by $MUSTER_RANK >$MUSTER_CHECKPOINT_DIR/step; exit' TERM
                  sleep 600 & echo up; wait
                """);
        api.awaitLines("evicted", 2);
        String pod = "muster-" + api.job("evicted").attempts().get(0).workers().get(1);
        Path eviction = Files.writeString(home.resolve("eviction.json"), """
                {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "%s"}}""".formatted(pod));

        String path = "/api/v1/namespaces/" + cluster.namespace() + "/pods/" + pod + "/eviction";
        cluster.kubectl("create", "--raw", path, "-f", eviction.toString());

        JobView job = api.awaitEnd("evicted");
        assertThat(job.attempts()).extracting(AttemptView::reason).containsExactly("WORKER_LOST", "COMPLETED");
        assertThat(job.attempts().get(0).message()).contains("EvictionByEvictionAPI");
        assertThat(api.logs("evicted", "").lines()).contains("[0] saved by 0", "[1] saved by 1");
    }

    /** The test before this one has given the release its secret. */
    @Test
    @Order(111)
    default void aSecretIsMaskedInThePodsLog() {
        JobView job = api.run("{secrets: [HF_TOKEN], command: 'echo the token is $HF_TOKEN'}");
        String pod = "muster-" + job.attempts().get(0).workers().get(0);

        assertThat(awaitLog(pod, "the token is")).contains("the token is ***").doesNotContain("hunter2");
    }

    private static void setFinalizers(String pod, String list) {
        cluster.kubectl("patch", "pod", pod, "--type=merge", "-p", "{\"metadata\": {\"finalizers\": " + list + "}}");
    }

    /** The kubelet serves no log until it has noticed that the container runs, which may be after the task's end. */
    private static String awaitLog(String pod, String words) {
        cluster.kubectl("wait", "pod/" + pod, "--for=condition=Ready", "--timeout=60s");
        return Await.until(() -> cluster.kubectl("logs", pod), log -> log.contains(words));
    }
}
