package io.muster.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.muster.api.Json;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.api.pool.MachineList;
import io.muster.api.pool.MachineView;
import io.muster.api.pool.WorkerState;
import io.muster.api.pool.WorkerView;
import io.muster.harness.ApiClient;
import io.muster.harness.Await;
import io.muster.harness.ChildProcess;
import io.muster.harness.Launcher;
import io.muster.settings.AccessSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Routes between pools, and machines that join a pool. */
class RoutesIT extends SharedService {
    private static final String JOIN_TOKEN = "muster_for_the_lab";
    private static final String UNTIL_RELEASED =
            "command: 'echo $$; until [ -e ~/go-$MUSTER_JOB_ID ]; do sleep 0.05; done'";

    @Override
    String settings() {
        return """
                access: {tokens: {desks: {sha256: '%s', role: machine, pools: [lab]}}}
                pools:
                  lab: {provider: external, policy: backfill}
                  private: {provider: external}
                  cloud: {maxWorkers: 2, pricePerHour: 36}
                  own: {policy: backfill, maxWorkers: 2, pricePerHour: 1}
                  dear: {policy: backfill, maxWorkers: 1, pricePerHour: 1000}
                routes:
                  thrifty: {pools: [dear, own], rule: cheapest}
                  batch: {pools: [dear, own], rule: min-min}
                  burst: {pools: [lab, cloud], rule: stall, buffer: 1}
                queues: {default: {}, rented: {pools: [cloud]}, owned: {pools: [private]}, cpus: {maxGpus: 0}}
                """.formatted(AccessSettings.hashOf(JOIN_TOKEN));
    }

    @Test
    void aRouteBurstsToTheCloudWhileMachinesJoinAreKilledAndComeBack() throws IOException {
        try (ChildProcess desktop = join("--pool=lab", "--name=desk")) {
            String first = awaitReadyWorker("");
            Stream.of("running", "buffered", "overflow")
                    .forEach(id -> api.submit("{id: " + id + ", pool: burst, " + UNTIL_RELEASED + "}"));
            List<ProcessHandle> task = Processes.fromPidsIn(api.awaitLines("running", 1));
            api.awaitLines("overflow", 1);
            assertThat(api.job("buffered").message()).contains("route burst (stall) chose pool lab");
            assertThat(muster.run("status", "overflow").out())
                    .contains("pool lab was busy, and it did not fit in the buffer of 1 task");

            desktop.signal("KILL").awaitExit();

            Await.until(() -> api.job("running").attempts(), attempts -> attempts.size() == 2);
            Processes.assertGone(task);
            assertThat(api.job("running").attempts())
                    .extracting(AttemptView::pool, AttemptView::reason)
                    .containsExactly(tuple("lab", "WORKER_LOST"), tuple("cloud", null));
            rejoinAndKillTheAgent(first);
        }
        for (String id : List.of("running", "overflow")) {
            Files.createFile(muster.home().resolve("go-" + id));
            assertThat(api.awaitEnd(id).state()).isEqualTo(JobState.SUCCEEDED);
        }
        assertThat(api.report("by=pool&compare=false").groups())
                .filteredOn(
                        group -> !List.of("own", "dear").contains(group.key().get("pool")))
                .extracting(
                        group -> group.key().get("pool"),
                        group -> group.measures().jobs(),
                        group -> group.measures().cost().signum())
                .containsExactlyInAnyOrder(tuple("cloud", 2L, 1), tuple("lab", 1L, 0));
        assertThat(muster.run("machines").out()).containsPattern("desk +lab .*% +1 ");
    }

    private void rejoinAndKillTheAgent(String before) throws IOException {
        try (ChildProcess desktop = join("--pool=lab", "--name=desk")) {
            String second = awaitReadyWorker(before);
            List<ProcessHandle> task = Processes.fromPidsIn(api.awaitLines("buffered", 1));

            desktop.handle().children().forEach(ProcessHandle::destroyForcibly);

            awaitReadyWorker(second);
            Processes.assertGone(task);
            Files.createFile(muster.home().resolve("go-buffered"));
            assertThat(api.awaitEnd("buffered").attempts())
                    .extracting(AttemptView::reason)
                    .containsExactly("WORKER_LOST", "COMPLETED");
            desktop.signal("TERM").awaitExit();
            Await.until(() -> api.workers("lab"), List::isEmpty);
        }
    }

    @Test
    void cheapestBackfillsItsCheapPoolAndPaysOnlyForADeadline() throws IOException {
        api.submit("{id: long, name: long, pool: thrifty, estimate: 1h, " + UNTIL_RELEASED + "}");
        api.awaitLines("long", 1);
        api.submit("{id: wide, pool: thrifty, tasks: 2, estimate: 1m, command: 'true'}");
        JobView brief = api.run("{name: brief, pool: thrifty, estimate: 1m, command: 'true'}");
        api.submit("{id: filler, name: long, pool: thrifty, estimate: 30m, " + UNTIL_RELEASED + "}");
        api.awaitLines("filler", 1);
        JobView urgent = api.run("{name: urgent, pool: thrifty, estimate: 1m, deadline: 10m, command: 'true'}");

        assertThat(brief.attempts().get(0).routedBecause()).contains("chose pool own: it was expected to cost least");
        assertThat(urgent.attempts().get(0).routedBecause())
                .contains("chose pool dear: it was the cheapest pool that was expected to meet its deadline");
        assertThat(api.job("wide").state()).isEqualTo(JobState.QUEUED);
        for (String id : List.of("long", "filler")) {
            Files.createFile(muster.home().resolve("go-" + id));
        }
        assertThat(api.awaitEnd("wide").state()).isEqualTo(JobState.SUCCEEDED);
    }

    @Test
    void minMinStartsTheShortestJobOfABatchFirst() {
        api.post("jobs", """
                - {id: hour, pool: batch, tasks: 2, estimate: 1h, command: 'true'}
                - {id: minute, pool: batch, tasks: 2, estimate: 1m, command: 'true'}
                """).expect(201);
        AttemptView last = api.awaitEnd("hour").attempts().get(0);
        AttemptView first = api.awaitEnd("minute").attempts().get(0);

        assertThat(first.startedAt()).isBefore(last.startedAt());
        assertThat(first.routedBecause()).contains("of 2 jobs left to map, its earliest end was the soonest");
    }

    @Test
    void theSlotsOfAMachineRunOneGangOnTheirOwnGpusAndLeaveTogether(@TempDir Path bin) throws IOException {
        Path program = Files.writeString(bin.resolve("nvidia-smi"), """
                #!/bin/sh
                echo '0, GPU-09ab6992-d722-c828-7bca-934ccb46aa54, NVIDIA A100-PCIE-40GB'
                echo '1, GPU-c9db5c06-61c6-01b7-b9aa-20307600482c, NVIDIA A100-PCIE-40GB'
                echo '2, GPU-4ce9cbee-8444-67c3-2ead-dfda2618ccdf, NVIDIA A100-PCIE-40GB'
                """);
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
        Launcher machine = muster.withVariable("PATH", bin + ":" + System.getenv("PATH"))
                .withVariable("CUDA_VISIBLE_DEVICES", "1,2")
                .withVariable("MUSTER_TOKEN", JOIN_TOKEN);
        try (ChildProcess rig = machine.start(
                "join", "--server=" + api.url(), "--pool=lab", "--name=rig", "--slots=2", "--cpus=1", "--memory=1Gi")) {
            JobView job = api.run("""
                    pool: lab
                    tasks: 2
                    resources: {cpu: 500m, memory: 512Mi, gpu: 1, gpuType: a100}
                    command: echo $CUDA_VISIBLE_DEVICES $MUSTER_SCRATCH
                    """);
            List<String> lines = api.logs(job.id(), "").lines().toList();

            assertThat(lines).map(line -> line.split(" ")[1]).containsExactlyInAnyOrder("1", "2");
            assertThat(lines).map(line -> line.split(" ")[2]).doesNotHaveDuplicates();
            assertThat(api.logs(
                            api.run("{pool: lab, queue: cpus, command: 'echo [${CUDA_VISIBLE_DEVICES-all}]'}")
                                    .id(),
                            ""))
                    .as("the GPUs of a job that asks for nothing, under a GPU quota")
                    .isEqualTo("[]\n");
            assertThat(api.workers("lab")).map(WorkerView::machine).containsExactly("rig", "rig");

            List<ProcessHandle> agents = rig.handle().children().toList();
            assertThat(rig.signal("TERM").awaitExit().err())
                    .contains("with 0.5 CPUs, 512Mi of memory and 1 GPU (NVIDIA A100-PCIE-40GB)")
                    .contains("slot 1: leaving pool lab", "slot 2: leaving pool lab");
            Processes.assertGone(agents);
        }
        Await.until(() -> api.workers("lab"), List::isEmpty);
        assertThat(api.get("machines").as(MachineList.class).items())
                .extracting(MachineView::name, MachineView::failures)
                .contains(tuple("rig", 0));
    }

    @Test
    void hardwareThatCannotBeRightIsRefused() {
        assertThat(api.post("pools/lab/join?machine=desk&gpu=1001", "")
                        .expect(400)
                        .body())
                .contains("the machine's gpu: '1001' is not a whole number of GPUs up to 1,000");
        assertThat(api.post("pools/lab/join?machine=desk&gpu=1&gpuType=%3Cb%3E", "")
                        .expect(400)
                        .body())
                .contains("the machine's gpuType: '<b>' is not a type of GPU");
        assertThat(api.post("jobs", "{pool: cloud, resources: {cpu: 100000}, command: x}")
                        .expect(400)
                        .body())
                .contains("but in pool cloud the machine has");
    }

    @Test
    void aMachineTokenCanOnlyJoinItsOwnPools() {
        ApiClient machine = api.withToken(JOIN_TOKEN);

        assertThat(Stream.of(
                        machine.get("jobs"),
                        machine.get("machines"),
                        machine.post("jobs", "command: x"),
                        machine.post("pools/lab/drain", "")))
                .extracting(ApiClient.Response::status)
                .containsOnly(403);
        assertThat(join("--pool=private").awaitExit().err()).contains("this needs the role machine for pool 'private'");
        assertThat(api.post("pools/cloud/join?machine=desk", "").expect(400).body())
                .contains("only a pool with provider external");
        assertThat(api.post("pools/lab/join?machine=a%20b", "").expect(400).body())
                .contains("machine 'a b' must match");
    }

    @Test
    void aMachineDoesNotJoinOutsideItsHours() {
        String later =
                LocalDate.now(ZoneId.systemDefault()).plusDays(3).getDayOfWeek().toString();
        try (ChildProcess desktop = join("--pool=lab", "--name=sleeper", "--hours=" + later)) {
            Await.until(desktop::err, text -> text.contains("waiting for its hours"));

            assertThat(api.get("machines").body()).doesNotContain("sleeper");
        }
    }

    private ChildProcess join(String... flags) {
        return muster.withVariable("MUSTER_TOKEN", JOIN_TOKEN)
                .start(Stream.concat(Stream.of("join", "--server=" + api.url()), Stream.of(flags))
                        .toArray(String[]::new));
    }

    private String awaitReadyWorker(String otherThan) {
        return Await.until(
                        () -> api.workers("lab").stream()
                                .filter(worker -> worker.state() == WorkerState.READY
                                        && !worker.id().equals(otherThan))
                                .toList(),
                        ready -> !ready.isEmpty())
                .get(0)
                .id();
    }

    @Test
    void runPassesItsFolderOnlyIfTheQueuesOwnPoolIsLocal() {
        Function<String, JobView> detached = queue -> Json.read(
                muster.run("run", "-d", "--json", "--queue=" + queue, "--after=held", "true")
                        .out()
                        .getBytes(UTF_8),
                JobView.class);
        api.submit("{id: held, pool: private, tasks: 99, command: 'true'}");

        List<JobView> jobs = Stream.of("rented", "owned").map(detached).toList();
        api.post("jobs/held/cancel", "").expect(200);

        assertThat(jobs)
                .extracting(job -> job.spec().pool(), job -> job.spec().workdir())
                .containsExactly(tuple("cloud", muster.home().toString()), tuple("private", null));
    }
}
