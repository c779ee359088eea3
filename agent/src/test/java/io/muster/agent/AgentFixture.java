package io.muster.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.muster.agent.pod.Pod;
import io.muster.api.job.JobCommand;
import io.muster.protocol.AgentStatus;
import io.muster.protocol.Allocation;
import io.muster.protocol.Assignment;
import io.muster.protocol.DesiredState;
import io.muster.protocol.EndingRules;
import io.muster.protocol.Secrets;
import io.muster.protocol.TaskResult;
import io.muster.protocol.process.NewSession;
import io.muster.protocol.process.PidFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs a real agent with real processes against a {@link FakeDispatcher}. */
abstract class AgentFixture {
    static final String KEY = "1.1.0";

    final FakeDispatcher dispatcher = new FakeDispatcher();
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    Agent agent;
    private Future<String> exit;

    @TempDir
    Path folder;

    @TempDir
    Path shared;

    @BeforeEach
    void start() throws IOException {
        Map<String, String> inherited = Map.of(
                "PATH",
                shared + ":" + System.getenv("PATH"),
                "CUDA_VISIBLE_DEVICES",
                "2,0,1",
                "MUSTER_TOKEN",
                "secret",
                "SHARED",
                shared.toString());
        TaskStarter starter = new TaskStarter(NewSession.onThisMachine());
        starter.prepareForLaterTasks(folder);
        agent = new Agent(
                dispatcher,
                new WorkerContext(
                        "w-1",
                        folder.toRealPath(),
                        inherited,
                        starter,
                        pod(),
                        ApiAccess.of("https://muster.invalid", folder, "the authority")),
                "127.0.0.1");
        exit = thread.submit(agent::run);
    }

    @AfterEach
    void release() throws Exception {
        dispatcher.setReachable(true);
        dispatcher.setDesired(null);
        assertThat(exit.get(30, TimeUnit.SECONDS)).contains("no longer leased");
        agent.shutDown();
        thread.shutdown();
        await().untilAsserted(() -> assertThat(folder).isDirectoryNotContaining(Files::isDirectory));
    }

    Pod pod() {
        return Pod.NONE;
    }

    static Assignment task(List<String> argv, long timeLimitMillis, long graceMillis) {
        return task(JobCommand.of(argv), Secrets.NONE, timeLimitMillis, graceMillis);
    }

    static Assignment task(JobCommand command, Secrets secrets, long timeLimitMillis, long graceMillis) {
        return new Assignment(
                "job",
                1,
                0,
                List.of("127.0.0.1"),
                20_000,
                command.argv(),
                Map.of(),
                secrets,
                null,
                timeLimitMillis * 1000,
                graceMillis * 1000,
                4096,
                null,
                command.interpreter().isEmpty() ? null : command.interpreter());
    }

    static Assignment with(Assignment task, Allocation allocation, EndingRules ending) {
        return new Assignment(
                task.job(),
                task.attempt(),
                task.rank(),
                task.hosts(),
                task.masterPort(),
                task.argv(),
                task.env(),
                task.secrets(),
                task.workdir(),
                task.timeLimitMicros(),
                task.gracePeriodMicros(),
                task.outputLimit(),
                task.mpiSecret(),
                task.interpreter(),
                task.unset(),
                allocation,
                ending,
                task.files());
    }

    static Assignment script(String script) {
        return task(JobCommand.shell(script), Secrets.NONE, 0, 60_000);
    }

    TaskResult run(Assignment assignment) {
        dispatcher.setDesired(new DesiredState(0, KEY, false, assignment));
        return result();
    }

    TaskResult result() {
        return await().atMost(Duration.ofSeconds(30)).until(() -> dispatcher.result(KEY), Objects::nonNull);
    }

    /** Ends the agent's long polls until it sends a status of its task that meets the condition. */
    AgentStatus awaitHeartbeat(Predicate<AgentStatus> condition) {
        return await().atMost(Duration.ofSeconds(60))
                .until(
                        dispatcher::endLongPoll,
                        status -> status != null && KEY.equals(status.task()) && condition.test(status));
    }

    void runAndStopAfterOutput(String word, Assignment assignment) {
        dispatcher.setDesired(new DesiredState(0, KEY, false, assignment));
        await().until(() -> dispatcher.output(KEY).contains(word));
        dispatcher.setDesired(new DesiredState(0, KEY, true, null));
    }

    List<ProcessHandle> stillRunning() {
        return dispatcher
                .output(KEY)
                .lines()
                .filter(line -> line.matches("\\d+"))
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
                .filter(PidFile::isRunning)
                .toList();
    }
}
