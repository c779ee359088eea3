package io.muster.system;

import static io.muster.system.CommandAssertions.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.exec.ExecView;
import io.muster.api.job.JobState;
import io.muster.harness.ApiClient;
import io.muster.harness.Await;
import io.muster.harness.ChildProcess;
import io.muster.harness.DispatcherPair;
import io.muster.harness.Launcher;
import io.muster.harness.Service;
import io.muster.protocol.process.PidFile;
import io.muster.settings.AccessSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** {@code muster exec} over TLS. The command and a joined machine both call the standby, and the last test kills the leader. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ExecIT {
    private static final String UNTIL_STOP = "command: 'echo $PWD; until [ -e stop ]; do sleep 0.05; done'";

    /** Prints its pid and that of a process in a session of its own. Both ignore SIGTERM and SIGHUP. */
    private static final String STUBBORN = "trap '' TERM HUP; (setsid sleep 600 & echo $!); echo $$; exec sleep 600";

    private DispatcherPair pair;
    private Service leader;
    private ApiClient api;
    private Launcher ada;
    private ChildProcess machine;

    @BeforeAll
    void start(@TempDir Path home) throws IOException {
        Launcher operator = Launcher.ofThisBuild(home);
        Certificates.generate(operator, "IP:127.0.0.1");
        Files.writeString(Files.createDirectory(home.resolve("secrets")).resolve("KEY"), "hunter2");
        pair = new DispatcherPair(
                operator,
                Certificates.SETTINGS
                        + """
                secretsFolder: secrets
                pools: {default: {idleTimeout: 1h}, lab: {provider: external}}
                queues: {vision: {secrets: [KEY]}, speech: {}}
                access:
                  tokens:
                    ada: {sha256: '%s', role: submitter, queues: [vision]}
                    bob: {sha256: '%s', role: submitter, queues: [speech]}
                """.formatted(AccessSettings.hashOf("of-ada"), AccessSettings.hashOf("of-bob")));
        leader = pair.leader();
        ApiClient standby = pair.other(leader).api();
        Launcher remote = operator.withVariable("MUSTER_SERVER", standby.url())
                .withVariable("MUSTER_CA", home.resolve("ca.crt").toString());
        machine = remote.withVariable("MUSTER_TOKEN", standby.token()).start("join", "--pool=lab", "--slots=2");
        ada = remote.withVariable("MUSTER_TOKEN", "of-ada");
        api = standby.withToken("of-ada");
        api.submit("{id: gang, pool: lab, tasks: 2, secrets: [KEY], env: {WORD: données, JAVA_TOOL_OPTIONS: -bad}, "
                + UNTIL_STOP + "}");
        api.awaitLines("gang", 2);
    }

    @AfterAll
    void stop() {
        machine.close();
        pair.close();
        pair.services()
                .forEach(
                        service -> assertThat(service.process().err()).doesNotContain("ERROR", "Exception", "hunter2"));
    }

    @Test
    void aCommandRunsInTheTasksFolderAndEnvironmentAndIsLogged() {
        ChildProcess command = exec("gang", "--rank=1", "--", "sh", "-c", "pwd; cat; echo $RANK $WORD $KEY >&2; exit 7")
                .writeInput("typed")
                .awaitExit();

        assertThat(command)
                .extracting(ChildProcess::out, ChildProcess::err, ChildProcess::exitCode)
                .containsExactly(api.logs("gang", "rank=1") + "typed", "1 données hunter2\n", 7);
        leader.process().awaitText("exitCode=7");
        assertThat(leader.process().err())
                .containsPattern("event=exec-started id=gang user=ada queue=vision attempt=1 rank=1 .*pwd; cat;")
                .containsPattern("event=exec-ended id=gang user=ada .* runSeconds=[\\d.]+ exitCode=7");
    }

    @Test
    void bytesPassUnchangedAndAReaderThatStopsEndsTheCommand() throws IOException {
        byte[] data = new byte[1 << 20];
        new Random(1).nextBytes(data);
        Files.write(ada.home().resolve("data"), data);

        ChildProcess shell = shell("""
                "$0" exec gang -- tee /dev/stderr <data >out 2>err && cmp data out && cmp data err && echo same
                { "$0" exec gang -- yes </dev/null; echo $? >code; } | head -1; cat code
                """);

        assertThat(shell.out()).as(shell.err()).isEqualTo("same\ny\n141\n");
    }

    @Test
    void onATerminalItIsARealShell() {
        try (UserTerminal terminal = new UserTerminal(ada, "exec gang --rank 1")) {
            terminal.assertIsARealShell();
            terminal.type("echo is=$RANK $WORD $JAVA_TOOL_OPTIONS\n").await("is=1 données -bad");
            terminal.type("(env -i setsid sleep 600 & echo $! >~/escaped); exit 9\n");

            terminal.assertExitsAndRestores(9);
        }
        assertThat(shell("kill -0 $(cat escaped) && grep -c '^State:.*sleeping' /proc/$(cat escaped)/status")
                        .exitCode())
                .isEqualTo(1);
    }

    @Test
    void theProcessesEndWhenTheClientIsTerminatedAndItsTerminalIsRestored() throws IOException {
        Files.writeString(ada.home().resolve("stubborn"), "exec >~/pids; " + STUBBORN);
        try (UserTerminal terminal = new UserTerminal(ada, "exec gang -- sh ~/stubborn")) {
            List<ProcessHandle> processes = Processes.fromPidsIn(
                    Await.until(() -> shell("cat pids").out().lines().toList(), pids -> pids.size() == 2));

            terminal.command().destroy();

            terminal.assertExitsAndRestores(143);
            awaitGone(processes);
        }
    }

    @Test
    void aSessionEndsWithItsTaskAndLeavesNoMarkOnTheResult() {
        api.submit("{id: brief, gracePeriod: 1h, " + UNTIL_STOP + "}");
        api.awaitLines("brief", 1);
        ChildProcess session = exec("brief", "--", "sh", "-c", STUBBORN);
        List<ProcessHandle> processes = processesOf(session);

        exec("brief", "--", "touch", "stop").awaitExit();

        assertThat(api.awaitEnd("brief").state()).isEqualTo(JobState.SUCCEEDED);
        Processes.assertGone(processes);
        assertThat(api.get("jobs/brief/logs/warnings").body()).isEqualTo("{\"items\":[]}");
        assertThat(session.awaitExit().exitCode()).isEqualTo(255);
        assertThat(session.err()).startsWith("muster: the session ended: the task has ended");
        assertRefused(exec("brief").awaitExit(), 2, "job brief is not running", "succeeded");
    }

    @Test
    void aPeerOfAnMpiJobHasTheTasksVariablesAndASessionDoesNotHoldUpACancellation() {
        api.submit("{id: mpi, mpi: true, tasks: 2, gracePeriod: 1h, env: {WORD: hi}, " + UNTIL_STOP + "}");
        api.awaitLines("mpi", 1);
        ChildProcess session = exec("mpi", "--rank=1", "--", "sh", "-c", "echo $RANK $WORD >&2; " + STUBBORN);
        List<ProcessHandle> processes = processesOf(session);

        api.post("jobs/mpi/cancel", "").expect(200);

        assertThat(api.awaitEnd("mpi").state()).isEqualTo(JobState.CANCELLED);
        Processes.assertGone(processes);
        assertThat(session.awaitExit().err()).startsWith("1 hi\nmuster: the session ended");
    }

    @Test
    void whatCannotRunIsRefusedWithItsCause() {
        assertRefused(exec("gang", "--rank=2").awaitExit(), 2, "has no rank 2", "runs 2 tasks");
        assertRefused(exec("gang", "--", "absent").awaitExit(), 127, "command 'absent' was not found");
        assertRefused(ada.withVariable("MUSTER_TOKEN", "of-bob").run("exec", "gang"), 1, "not a submitter of queue");
        assertThat(api.post("jobs/gang/exec", "{comand: [ls]}").expect(400).body())
                .contains("did you mean 'command'");

        String session = "jobs/gang/exec/"
                + api.post("jobs/gang/exec", "").expect(200).as(ExecView.class).id();
        assertThat(leader.api().get(session + "/output").expect(403).body()).contains("only the user who opened");
        assertThat(api.post(session + "/input", "no frame").expect(400).body()).contains("whole frames");
        assertThat(api.get(session + "/output?position=5").expect(400).body()).contains("is past the 0 bytes");
        api.post(session + "/close", "").expect(204);
        api.get(session + "/output").expect(410);
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aFailoverEndsTheSessionAndItsProcessesButNotTheTask() {
        ChildProcess session = exec("gang", "--", "sh", "-c", STUBBORN);
        List<ProcessHandle> processes = processesOf(session);

        leader.process().signal("KILL").awaitExit();

        assertThat(session.awaitExit().exitCode()).isEqualTo(255);
        assertThat(session.err()).contains("muster: the session ended", "failover");
        awaitGone(processes);
        Await.until(() -> api.get("jobs/gang").status(), status -> status == 200);
        assertThat(exec("gang", "--", "printenv", "MUSTER_ATTEMPT").awaitExit().out())
                .isEqualTo("1\n");
    }

    private ChildProcess exec(String... arguments) {
        return ada.start(Stream.concat(Stream.of("exec"), Stream.of(arguments)).toArray(String[]::new));
    }

    /** The script gets the {@code muster} command as {@code $0}. */
    private ChildProcess shell(String script) {
        return ada.startCommand(List.of("sh", "-c", script, ada.installation() + "/bin/muster"))
                .awaitExit();
    }

    private static List<ProcessHandle> processesOf(ChildProcess stubborn) {
        return Processes.fromPidsIn(Await.until(() -> stubborn.out().lines().toList(), pids -> pids.size() == 2));
    }

    private static void awaitGone(List<ProcessHandle> processes) {
        Await.until(() -> processes.stream().filter(PidFile::isRunning).toList(), List::isEmpty);
    }
}
