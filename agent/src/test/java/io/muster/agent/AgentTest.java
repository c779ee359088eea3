package io.muster.agent;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.muster.api.job.JobCommand;
import io.muster.protocol.AgentStatus;
import io.muster.protocol.Allocation;
import io.muster.protocol.Assignment;
import io.muster.protocol.DesiredState;
import io.muster.protocol.Secrets;
import io.muster.protocol.TaskResult;
import java.io.IOException;
import java.net.BindException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks how an agent starts a task, and what it reports. */
class AgentTest extends AgentFixture {
    @Test
    void aTaskGetsItsRankVariablesAndNoCredential() {
        run(new Assignment(
                "job",
                2,
                2,
                List.of("a", "b", "a"),
                20_001,
                List.of("/bin/sh", "-c", "env; cat $MUSTER_HOSTFILE -; ls -A"),
                Map.of("MASTER_ADDR", "mine", "MUSTER_RANK", "9"),
                Secrets.NONE,
                null,
                0,
                0,
                1 << 20,
                null,
                null));

        assertThat(dispatcher.output(KEY).lines())
                .contains(
                        "MUSTER_JOB_ID=job",
                        "MUSTER_ATTEMPT=2",
                        "MUSTER_RANK=2",
                        "MUSTER_SIZE=3",
                        "MUSTER_WORKER=w-1",
                        "MUSTER_HOSTS=a,b,a",
                        "JOB_COMPLETION_INDEX=2",
                        "RANK=2",
                        "WORLD_SIZE=3",
                        "NODE_RANK=2",
                        "LOCAL_RANK=1",
                        "MASTER_ADDR=mine",
                        "MASTER_PORT=20001",
                        "PET_NNODES=3",
                        "PET_NODE_RANK=2",
                        "PET_MASTER_ADDR=a",
                        "PET_MASTER_PORT=20001",
                        "PYTHONUNBUFFERED=1");
        assertThat(dispatcher.output(KEY)).endsWith("a slots=2\nb slots=1\n").doesNotContain("secret");
    }

    @ParameterizedTest
    @CsvSource({"true, 1, 2", "true, 2, '2,0'", "true, 0, ''", "false, 3, '2,0,1'"})
    void aTaskSeesOnlyTheGpusThatItsJobAskedFor(boolean isRequest, int gpus, String visible) {
        run(with(
                script("echo \"${CUDA_VISIBLE_DEVICES-unset}\""),
                new Allocation(0, 0, isRequest, 1000, 0, gpus),
                null));

        assertThat(dispatcher.output(KEY)).isEqualTo(visible + "\n");
    }

    @Test
    void aTaskIsToldWhatItAskedForAndHowManyProcessesToStart() {
        String script = "env | grep -e ^MUSTER_ -e ^PET_; cat $MUSTER_HOSTFILE";

        run(with(script(script), new Allocation(8, 4, true, 1500, 1 << 30, 2), null));

        assertThat(dispatcher.output(KEY).lines())
                .contains(
                        "MUSTER_CPUS=2",
                        "MUSTER_MEMORY=1073741824",
                        "MUSTER_GPUS=2",
                        "MUSTER_SIZE=1",
                        "MUSTER_MAX_SIZE=8",
                        "MUSTER_PROCESSES_PER_TASK=4",
                        "PET_NPROC_PER_NODE=4",
                        "127.0.0.1 slots=4");
    }

    @Test
    void unsetRemovesBothInheritedAndMusterSetVariables() {
        List<String> unset = List.of("LOCAL_RANK", "JOB_COMPLETION_INDEX", "SHARED", "PATH", "NEVER_SET");

        run(new Assignment(
                "job",
                1,
                0,
                List.of("a"),
                20_000,
                List.of("env"),
                Map.of(),
                Secrets.NONE,
                null,
                0,
                0,
                1 << 20,
                null,
                null,
                unset,
                null,
                null,
                null));

        assertThat(dispatcher.output(KEY).lines().map(line -> line.replaceFirst("=.*", "")))
                .contains("RANK", "MUSTER_RANK")
                .doesNotContainAnyElementsOf(unset);
    }

    @ParameterizedTest
    @CsvSource({"exit 3, 3", "kill -9 $$, 137", "no-such-command, 127"})
    void reportsTheExitCode(String script, int code) {
        assertThat(run(script(script)))
                .extracting(TaskResult::ending, TaskResult::exitCode)
                .containsExactly(TaskResult.Ending.EXITED, code);
    }

    @ParameterizedTest
    @CsvSource({"no-such-command, 127, was not found", "/etc/passwd, 126, is not an executable file"})
    void namesACommandThatCannotStart(String program, int code, String why) {
        assertThat(run(task(List.of(program), 0, 0)))
                .extracting(TaskResult::exitCode, TaskResult::detail)
                .containsExactly(code, "could not start: command '" + program + "' " + why);
    }

    @Test
    void anArgumentTooLongForTheSystemFailsTheTaskAndNotTheWorker() {
        assertThat(run(task(List.of("echo", "x".repeat(2 << 20)), 0, 0)).detail())
                .contains("too long");
    }

    @ParameterizedTest
    @CsvSource({
        "'#!/bin/bash\n[[ -n $BASH ]] && echo bash', bash",
        "'#! /usr/bin/env \t perl \r\nprint qq(perl\\n)', perl",
        "'#!/bin/sh -u\necho $-; cat', u"
    })
    void aScriptRunsByTheInterpreterThatItNames(String script, String output) {
        assertThat(run(script(script)).succeeded()).isTrue();
        assertThat(dispatcher.output(KEY)).isEqualTo(output + "\n");
    }

    @Test
    void namesAnInterpreterThatIsMissing() {
        assertThat(run(script("#!/no/bash\ntrue")))
                .extracting(TaskResult::exitCode, TaskResult::detail)
                .containsExactly(127, "could not start: command '/no/bash' was not found");
    }

    @ParameterizedTest
    @ValueSource(ints = {131_071, 131_072, 250_000})
    void aScriptOfAnyLengthRuns(int bytes) {
        String end = "\necho ran";

        run(script("#".repeat(bytes - end.length()) + end));

        assertThat(dispatcher.output(KEY)).isEqualTo("ran\n");
    }

    @Test
    void aResultSaysHowLongItsTaskRanAndHowLongAgoItEnded() {
        TaskResult first = run(script("sleep 0.2"));
        dispatcher.setDesired(new DesiredState(0, KEY, true, null));
        TaskResult repeated =
                await().until(dispatcher::latest, AgentStatus::stopping).result();

        assertThat(first.timing().ranMicros()).isGreaterThanOrEqualTo(200_000);
        assertThat(repeated.timing().ranMicros()).isEqualTo(first.timing().ranMicros());
        assertThat(repeated.timing().ageMicros()).isGreaterThan(first.timing().ageMicros());
    }

    @Test
    void reportsThatASecretWasMasked() {
        Secrets secrets = new Secrets(Map.of("KEY", "hunter2"), null);

        assertThat(run(task(JobCommand.shell("echo $KEY"), secrets, 0, 0)).omissions())
                .isEqualTo(new TaskResult.Omissions(0, true, false));
    }

    @Test
    void reportsOutputThatTheDispatcherRefused() {
        dispatcher.refuseOutput();

        assertThat(run(script("echo 12345")).omissions()).isEqualTo(new TaskResult.Omissions(6, false, false));
    }

    @Test
    void aTaskThatWasStoppedBeforeItArrivedNeverStarts() {
        dispatcher.setDesired(new DesiredState(0, KEY, true, script("touch $SHARED/ran")));

        assertThat(result().ending()).isEqualTo(TaskResult.Ending.STOPPED);
        assertThat(shared).isEmptyDirectory();
    }

    @Test
    void keepsTheStartAndTheEndOfLongOutput() {
        TaskResult result = run(script("seq 1 100000"));

        String all = IntStream.rangeClosed(1, 100_000).mapToObj(n -> n + "\n").collect(joining());
        assertThat(dispatcher.output(KEY))
                .isEqualTo(all.substring(0, 2048) + "\n[muster: " + (all.length() - 4096)
                        + " bytes of output were dropped here]\n" + all.substring(all.length() - 2048));
        assertThat(result.omissions().droppedBytes()).isEqualTo(all.length() - 4096);
    }

    @Test
    void outputWithinTheLimitIsKeptWhole() {
        assertThat(run(script("head -c 4096 /dev/zero | tr '\\0' x")).omissions())
                .isNull();
        assertThat(dispatcher.output(KEY)).isEqualTo("x".repeat(4096));
    }

    @Test
    void finishesWithoutTheDispatcherAndKeepsResultAndOutput() throws IOException {
        dispatcher.setDesired(
                new DesiredState(
                        0,
                        KEY,
                        false,
                        script(
                                "echo up; until [ -e $SHARED/go ]; do sleep 0.05; done; echo done; touch $SHARED/done; exit 4")));
        await().until(() -> dispatcher.output(KEY).contains("up"));
        dispatcher.setReachable(false);
        Files.createFile(shared.resolve("go"));
        await().until(() -> Files.exists(shared.resolve("done")));
        dispatcher.setReachable(true);

        assertThat(result().exitCode()).isEqualTo(4);
        assertThat(dispatcher.output(KEY)).isEqualTo("up\ndone\n");
    }

    @Test
    void theReservedPortIsHeldUntilRankZeroStartsAndThenReplaced() throws IOException {
        int offered = await().until(dispatcher::latest, Objects::nonNull).freePort();
        assertThatThrownBy(() -> new ServerSocket(offered).close()).isInstanceOf(BindException.class);

        dispatcher.setDesired(new DesiredState(0, KEY, false, script("echo up; sleep 600")));
        await().until(() -> dispatcher.output(KEY).contains("up"));
        new ServerSocket(offered).close();
        dispatcher.setDesired(new DesiredState(0, KEY, true, null));

        await().until(dispatcher::latest, status -> status.result() != null && status.freePort() != offered);
    }
}
