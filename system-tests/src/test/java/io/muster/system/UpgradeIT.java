package io.muster.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Problem;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.api.pool.WorkerState;
import io.muster.api.pool.WorkerView;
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
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The last release and this build take over from each other, and work with each other's agents and commands. */
class UpgradeIT {
    private static final String SETTINGS = """
            pools:
              default: {maxWorkers: 2, idleTimeout: 1h, pricePerHour: 3600}
              spare: {maxWorkers: 1, idleTimeout: 1h}
              lab: {provider: external}
            """;

    /** An agent of feature level 1 would ignore {@code unset}, and print 0. */
    private static final String NEEDS_LEVEL_TWO =
            "{id: %s, pool: %s, unset: LOCAL_RANK, command: 'echo ${LOCAL_RANK-unset}'}";

    @TempDir
    Path home;

    private Launcher release;
    private Launcher build;
    private Service service;

    /** The jobs and the bill as the last release reported them before the upgrade. */
    private record History(List<JobView> ended, JobView running, String period, Report bill) {}

    @BeforeEach
    void install() throws IOException, InterruptedException {
        release = new Launcher(LastRelease.installation(), home, Map.of());
        build = Launcher.ofThisBuild(home);
    }

    @AfterEach
    void stop() {
        if (service != null) {
            service.close();
        }
    }

    @Test
    void thisBuildTakesOverFromTheLastReleaseAndCanRollBackUntilAJobNeedsLevelTwo() throws IOException {
        service = Service.start(release, SETTINGS);
        try (ChildProcess oldMachine = join(release, "old")) {
            History history = makeHistory(service.api());
            CommandAssertions.assertRefused(build.run("exec", "running"), 1, "service is of release 0.1.0");

            ApiClient upgraded = killAndStart(build);
            assertKept(history, upgraded);
            CommandAssertions.assertRefused(build.run("exec", "running"), 2, "agent is of release 0.1.0");
            assertJobsContinue(upgraded);
            useTheOldCommand();

            rollBackAndUpgradeAgain(history);

            replaceOldWorkersForALevelTwoJob(service.api());
            keepALevelTwoJobOffTheOldMachine(service.api());
            assertThat(oldMachine.err()).as("it has stayed throughout").containsOnlyOnce("joined pool");
        }
        service.close();

        assertTheReleaseRefusesToStart("--kafka-port=0");
    }

    @Test
    void twoDispatchersAreUpgradedInTurnAndLevelTwoWaitsForTheLast() throws IOException {
        try (DispatcherPair pair = new DispatcherPair(release, SETTINGS)) {
            Service oldLeader = pair.leader();
            History history = makeHistory(oldLeader.api());

            Service first = replace(pair, pair.other(oldLeader), build);
            assertKept(history, first.api());
            assertThat(first.api()
                            .post("jobs", NEEDS_LEVEL_TWO.formatted("early", "default"))
                            .expect(400)
                            .body())
                    .as("the old leader's answer, passed on")
                    .contains("unset");

            Service oldStandby = replace(pair, oldLeader, release);
            assertThat(pair.leader()).isSameAs(first);
            assertKept(history, oldStandby.api());
            assertJobsContinue(oldStandby.api());
            String job = NEEDS_LEVEL_TWO.formatted("modern", "default");
            Problem refusal = first.api().post("jobs", job).expect(400).as(Problem.class);
            assertThat(refusal.reason()).isEqualTo("UNSUPPORTED");
            assertThat(refusal.detail()).contains(oldStandby.api().url());

            ApiClient second = replace(pair, oldStandby, build).api();
            Await.until(() -> second.post("jobs", job), response -> response.status() == 201);
            assertRanWithoutTheVariable("modern", second);
            assertThat(release.run("run", "-n", "2", "true").exitCode()).isZero();
            assertTheReleaseRefusesToStart("--kafka=" + pair.bootstrap());
            assertThat(pair.leader()).isSameAs(first);
        }
    }

    private static History makeHistory(ApiClient api) {
        List<JobView> ended = List.of(
                api.run("{id: finished, tasks: 2, queue: vision, env: {WORD: données}, command: 'echo $WORD $RANK'}"),
                api.run("{id: failed, retries: 1, labels: {team: a}, command: 'exit 3'}"));
        JobView running = startGang("running", "default", 2, api);
        api.submit("{id: waiting, command: 'echo $MUSTER_JOB_ID >> ~/runs'}");
        api.submit("{id: dependant, after: running, command: 'echo $MUSTER_JOB_ID >> ~/runs'}");
        String period = "by=queue&compare=false&to=" + Instant.now();
        Report bill = api.report(period);
        assertThat(bill.measures().busyCost()).isPositive();
        return new History(ended, running, period, bill);
    }

    private static void assertKept(History history, ApiClient api) {
        assertEndedWorkIsKept(history, api);
        assertSameAsInTheRelease(
                api.job("running").attempts(), history.running().attempts());
        assertThat(List.of("waiting", "dependant"))
                .map(id -> api.job(id).state())
                .containsOnly(JobState.QUEUED);
    }

    private static void assertEndedWorkIsKept(History history, ApiClient api) {
        history.ended().forEach(job -> assertSameAsInTheRelease(api.job(job.id()), job));
        assertThat(api.logs("finished", "rank=1")).isEqualTo("données 1\n");
        // The release reports neither the period before, nor the losses, nor its zone, nor monotony.
        assertThat(api.report(history.period()))
                .usingRecursiveComparison()
                .ignoringFields("previous", "losses", "timeZone", "measures.monotony")
                .isEqualTo(history.bill());
    }

    /** The release does not show an attempt's hosts. */
    private static void assertSameAsInTheRelease(Object now, Object before) {
        assertThat(now)
                .usingRecursiveComparison()
                .ignoringFields("hosts", "attempts.hosts")
                .isEqualTo(before);
    }

    private void assertJobsContinue(ApiClient api) throws IOException {
        finishInOneAttempt("running", api);
        assertThat(List.of("waiting", "dependant"))
                .map(id -> api.awaitEnd(id).state())
                .containsOnly(JobState.SUCCEEDED);
        assertThat(Files.readAllLines(home.resolve("runs"))).containsExactlyInAnyOrder("waiting", "dependant");
        assertThat(api.workers("default"))
                .as("the release's agents have run those jobs")
                .extracting(WorkerView::agentLevel)
                .containsExactly(FeatureLevel.FIRST, FeatureLevel.FIRST);
    }

    private void useTheOldCommand() throws IOException {
        ChildProcess run = release.run("run", "--id=old", "-n", "2", "--", "sh", "-c", "echo rank $RANK; exit 4");
        assertThat(run.exitCode()).isEqualTo(4);
        assertThat(run.out()).containsPattern("\\[\\d] rank \\d");
        Files.writeString(home.resolve("long.yaml"), "{id: long, command: sleep 600}");
        assertThat(printedByRelease("submit", "long.yaml")).contains("long");
        printedByRelease("cancel", "long");
        assertThat(service.api().awaitEnd("long").state()).isEqualTo(JobState.CANCELLED);
        assertThat(printedByRelease("status", "failed")).contains("TASK_FAILED");
        assertThat(printedByRelease("logs", "finished", "--rank=0")).isEqualTo("données 0\n");
        assertThat(printedByRelease("jobs")).contains("finished", "dependant", "CANCELLED");
        assertThat(printedByRelease("workers")).contains("machine old joined");
        assertThat(printedByRelease("report", "--by=queue")).contains("vision");
    }

    /** The release reads what the build has stored, and adopts a gang on the build's agent. */
    private void rollBackAndUpgradeAgain(History history) throws IOException {
        JobView byTheBuild = service.api().run("{id: interim, pool: spare, command: echo interim}");
        startGang("handed-back", "spare", 1, service.api());

        ApiClient rolledBack = killAndStart(release);
        assertEndedWorkIsKept(history, rolledBack);
        assertThat(byTheBuild.usage())
                .as("a field that the release must pass over")
                .isNotNull();
        assertThat(rolledBack.job("interim"))
                .usingRecursiveComparison()
                .ignoringFields("usage", "attempts.usage", "attempts.usageByRank", "attempts.hosts")
                .isEqualTo(byTheBuild);
        assertThat(rolledBack.logs("interim", "")).isEqualTo("interim\n");
        finishInOneAttempt("handed-back", rolledBack);
        assertThat(build.run("run", "--pool=spare", "echo", "new command").out())
                .isEqualTo("new command\n");

        assertThat(killAndStart(build).workers("spare"))
                .as("the level outlasts a leader that knows nothing of it")
                .extracting(WorkerView::agentLevel)
                .containsExactly(FeatureLevel.SUPPORTED);
    }

    private void replaceOldWorkersForALevelTwoJob(ApiClient api) throws IOException {
        startGang("on-old-workers", "default", 2, api);
        assertThat(build.run("workers").out()).containsPattern("default .* agent of level 1 \\(old\\)");

        // The killed release counts as a member of the election until Kafka has dropped it.
        Await.until(
                () -> api.post("jobs", NEEDS_LEVEL_TWO.formatted("leased", "default")),
                response -> response.status() == 201);
        assertThat(api.job("leased").message()).contains("2 workers with an older agent");
        finishInOneAttempt("on-old-workers", api);

        assertRanWithoutTheVariable("leased", api);
    }

    private void keepALevelTwoJobOffTheOldMachine(ApiClient api) {
        api.submit(NEEDS_LEVEL_TWO.formatted("joined", "lab"));
        assertThat(build.run("status", "joined").out()).containsPattern("Unset +LOCAL_RANK");
        assertThat(api.run("{pool: lab, command: 'true'}").state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(api.job("joined").reason()).isEqualTo("AGENTS_TOO_OLD");
        assertThat(printedByRelease("status", "joined")).contains("AGENTS_TOO_OLD", "feature level 2");

        try (ChildProcess newMachine = join(build, "new")) {
            assertRanWithoutTheVariable("joined", api);
            assertThat(build.run("machines").out())
                    .as(newMachine.toString())
                    .containsPattern("(?m)^old .* level 1 \\(old\\)$")
                    .containsPattern("(?m)^new .* level " + FeatureLevel.SUPPORTED + "$");
        }
    }

    /** Submits a job that runs until {@link #finishInOneAttempt}, and waits until each task has printed a line. */
    private static JobView startGang(String id, String pool, int tasks, ApiClient api) {
        api.submit(
                "{id: %s, pool: %s, tasks: %d, command: 'echo before; until [ -e ~/%1$s ]; do sleep 0.05; done; echo after'}"
                        .formatted(id, pool, tasks));
        api.awaitLines(id, tasks);
        return api.job(id);
    }

    private void finishInOneAttempt(String id, ApiClient api) throws IOException {
        Files.createFile(home.resolve(id));
        assertThat(api.awaitEnd(id).attempts()).extracting(AttemptView::reason).containsExactly("COMPLETED");
        assertThat(api.logs(id, "rank=0")).isEqualTo("before\nafter\n");
    }

    private static void assertRanWithoutTheVariable(String id, ApiClient api) {
        assertThat(api.awaitEnd(id).state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(api.logs(id, "")).isEqualTo("unset\n");
    }

    private void assertTheReleaseRefusesToStart(String kafka) {
        try (ChildProcess start = release.start("up", "--config=settings.yaml", "--port=0", kafka)) {
            Await.until(() -> start, up -> !up.handle().isAlive() || up.out().contains("ready at"));
            assertThat(start.out()).doesNotContain("ready at");
            assertThat(start.awaitExit().err()).contains("run the newer release");
            assertThat(start.exitCode()).isEqualTo(1);
        }
    }

    private ChildProcess join(Launcher launcher, String name) {
        int before = service.api().workers("lab").size();
        ChildProcess machine = launcher.start("join", "--pool=lab", "--name=" + name);
        Await.until(
                () -> service.api().workers("lab"),
                workers -> workers.size() > before
                        && workers.stream().allMatch(worker -> worker.state() == WorkerState.READY));
        return machine;
    }

    private String printedByRelease(String... arguments) {
        ChildProcess command = release.run(arguments);
        assertThat(command.exitCode()).as(command.toString()).isZero();
        return command.out();
    }

    private ApiClient killAndStart(Launcher next) {
        service.process().signal("KILL").awaitExit();
        service = Service.start(next, SETTINGS);
        return service.api();
    }

    private static Service replace(DispatcherPair pair, Service dispatcher, Launcher next) {
        dispatcher.process().signal("TERM");
        return pair.replace(dispatcher, next);
    }
}
