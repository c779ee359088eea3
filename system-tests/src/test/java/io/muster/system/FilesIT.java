package io.muster.system;

import static io.muster.system.CommandAssertions.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.AttemptView;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.harness.Await;
import io.muster.harness.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Sends folders to real agents and gets their results back, as a user of the command does. */
class FilesIT extends SharedService {
    @Override
    String settings() {
        return """
                pools:
                  default: {policy: backfill, maxWorkers: 2}
                  near: {policy: backfill, maxWorkers: 2, idleTimeout: 1m, locality: wait}
                  lab: {provider: external, policy: backfill}
                files: {maxUpload: 20MiB}
                """;
    }

    @Test
    void aGangStartsInCopiesOfAFolderAndItsResultsAreDownloadedByRank() throws IOException {
        write("project/.gitignore", "*.key\n");
        write("project/api.key", "secret");
        write("project/results/stale", "of an earlier run");
        Path script = write("project/bin/train", """
                #!/bin/sh
                [ ! -e api.key ] && mkdir mine && cksum <data >results/sum && echo $RANK >results/rank
                """);
        assertThat(script.toFile().setExecutable(true)).isTrue();
        Files.createSymbolicLink(home("project/train"), Path.of("bin/train"));
        byte[] data = new byte[12 << 20];
        new Random(1).nextBytes(data);
        Files.write(home("project/data"), data);
        String[] run = {"run", "-n2", "--id=gang", "--upload=project", "--outputs=results/,data", "--", "./train"};

        assertThat(succeed(run).err()).contains("uploaded project (5 files, 12 MiB); sent 12 MiB");
        succeed("download", "gang", "--to=project/out");

        assertThat(home("project/out/rank-0/results/rank")).hasContent("0");
        assertThat(home("project/out/rank-1/results/rank")).hasContent("1");
        assertThat(home("project/out/rank-1/results").toFile().list()).containsExactlyInAnyOrder("rank", "sum");
        assertThat(home("project/out/rank-1/results/sum"))
                .hasContent(muster.startCommand(List.of("sh", "-c", "cksum <project/data"))
                        .awaitExit()
                        .out());
        assertThat(succeed(run).err()).contains("left out: out/", "the service had it all", "already exists");

        write("one/results/rank", "mine");
        assertThat(muster.run("download", "gang", "--rank=1", "--to=one").exitCode())
                .isEqualTo(1);
        assertThat(home("one/results/rank")).hasContent("mine");
        succeed("download", "gang", "--rank=1", "--to=one", "--overwrite");
        assertThat(home("one/results/rank")).hasContent("1");
    }

    @Test
    void aJoinedMachineStartsFromTheOutputsOfAFailedJob() throws IOException {
        write("pipeline/src/word", "hello");
        write("pipeline/jobs/all.yaml", """
                - {id: first, upload: .., workdir: src, outputs: '*.txt', command: 'cp word word.txt; exit 3'}
                - id: second
                  pool: lab
                  upload: ..
                  afterAny: first
                  inputs: first
                  outputs: [both, absent]
                  command: cat src/word inputs/first/word.txt >both
                """);

        try (ChildProcess machine = muster.start("join", "--pool=lab", "--name=rig")) {
            assertThat(succeed("submit", "pipeline/jobs/all.yaml").err()).containsOnlyOnce("uploaded");
            assertThat(api.awaitEnd("second").state()).as(machine.toString()).isEqualTo(JobState.SUCCEEDED);
        }

        succeed("download", "second");
        assertThat(home("second/both")).hasContent("hellohello");
        assertThat(api.logs("second", "")).isEqualTo("muster: outputs 'absent' matches nothing\n");
    }

    @Test
    void aPreemptedGangResumesFromItsCheckpointAndKeepsItsOutputsWhenCancelled() {
        api.submit("""
                id: long
                tasks: 2
                preemptible: true
                checkpoint: true
                outputs: step
                command: |
                  step=$(cat "$MUSTER_CHECKPOINT_DIR/step" 2>/dev/null || echo 0)
                  trap '[ $RANK = 1 ] || echo $((step + 1)) | tee step >"$MUSTER_CHECKPOINT_DIR/step"; exit' TERM
                  echo "at $step"
                  sleep 600 & wait
                """);
        api.awaitLines("long", 2);

        api.run("{priority: 10, deadline: 0s, command: 'true'}");
        Await.until(() -> api.job("long").attempts(), attempts -> attempts.size() == 2);

        assertThat(api.awaitLines("long", 2)).containsExactlyInAnyOrder("[0] at 1", "[1] at 1");
        api.post("jobs/long/cancel", "").expect(200);
        assertThat(api.awaitEnd("long").attempts())
                .extracting(AttemptView::reason)
                .containsExactly("PREEMPTED", "CANCELLED");
        assertThat(succeed("download", "long").err()).contains("no outputs from rank 1");
        assertThat(home("long/rank-0/step")).hasContent("2");
        succeed("download", "long", "--attempt=1", "--rank=0", "--to=earlier");
        assertThat(home("earlier/step")).hasContent("1");
    }

    @Test
    void aSweepIsDownloadedByElementAndNamesThoseWithoutOutputs() throws IOException {
        write("sweep/factor", "10");
        String digest = succeed("upload", "sweep").out().strip();
        api.run("""
                id: grid
                array: 0-3
                upload: %s
                outputs: score
                command: '[ $MUSTER_ARRAY_INDEX = 2 ] || echo $((MUSTER_ARRAY_INDEX * $(cat factor))) >score'
                """.formatted(digest));
        api.run("{id: sum, after: grid, inputs: grid, command: 'cat inputs/grid/*/score'}");

        assertThat(succeed("download", "grid").err()).contains("outputs of 3 tasks", "no outputs from element 2\n");
        assertThat(home("grid/3/score")).hasContent("30");
        succeed("download", "grid_1");
        assertThat(home("grid_1/score")).hasContent("10");
        assertThat(api.logs("sum", "")).isEqualTo("0\n10\n30\n");

        api.run("{id: mixed, array: 0-1, outputs: log, command: 'echo begun >log; exit $MUSTER_ARRAY_INDEX'}");
        assertThat(succeed("download", "mixed").err()).contains("may be incomplete: 1 of 2 succeeded, 1 failed");
    }

    @Test
    void elementsWithoutAnUploadDoNotShareTheCallersFolder() {
        ChildProcess run = succeed(
                "run",
                "--id=bare",
                "--array=0-1",
                "--outputs=seen",
                "--",
                "sh",
                "-c",
                "echo $MUSTER_ARRAY_INDEX >>seen");
        succeed("download", "bare");

        assertThat(run.err()).contains("--upload . sends this one");
        assertThat(home("bare/0/seen")).hasContent("0");
        assertThat(home("bare/1/seen")).hasContent("1");
    }

    @Test
    void whatIsTooLargeOrLeavesItsFolderIsRefusedWithTheCause() throws IOException {
        Files.write(write("large/model.bin", ""), new byte[21 << 20]);
        Files.createSymbolicLink(write("linked/a", "").resolveSibling("venv"), home("large"));

        assertRefused(muster.run("run", "--upload=large", "true"), 2, "limit of 20 MiB", "'model.bin' (21 MiB)");
        assertRefused(muster.run("upload", "linked"), 2, "the link 'venv' leads out of the folder");
        assertThat(api.post("jobs", "{upload: ., command: 'true'}").expect(400).body())
                .contains("muster upload");
        JobView job = api.run("{outputs: big, command: 'head -c 22020096 /dev/zero >big'}");
        assertThat(job.exitCode()).isEqualTo(74);
        assertThat(job.message()).contains("outputs were not kept", "'big' (21 MiB)");
        assertRefused(muster.run("download", job.id()), 1, "has no outputs");
    }

    @Test
    void aJobGoesToTheWorkerThatHoldsMostOfItsUpload() throws IOException {
        byte[] data = new byte[16 << 20];
        new Random(2).nextBytes(data);
        Files.write(write("edited/data", ""), data);
        api.submit("{id: occupant, pool: near, command: 'echo started; sleep 600', gracePeriod: 0s}");
        api.awaitLines("occupant", 1);
        JobView first = runEdited("one");
        // Without locality, the worker that was busy last would be taken next.
        api.post("jobs/occupant/cancel", "");
        JobView occupant = api.awaitEnd("occupant");

        JobView second = runEdited("two");

        assertThat(second.attempts().get(0).workers())
                .isEqualTo(first.attempts().get(0).workers())
                .isNotEqualTo(occupant.attempts().get(0).workers());
        assertThat(api.logs(second.id(), "")).isEqualTo("two");
        assertThat(api.get("/q/metrics").body()).containsPattern("muster_locality_hit_bytes_total\\{.*near.*} 1.*E7");
    }

    private JobView runEdited(String script) throws IOException {
        write("edited/script", script);
        String digest = succeed("upload", "edited").out().strip();
        return api.run("{pool: near, upload: '" + digest + "', command: 'cat script'}");
    }

    private Path home(String path) {
        return muster.home().resolve(path);
    }

    private Path write(String path, String text) throws IOException {
        Files.createDirectories(home(path).getParent());
        return Files.writeString(home(path), text);
    }
}
