package io.muster.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.HiddenVariables;
import io.muster.api.Text;
import io.muster.client.ApiClient;
import io.muster.client.CommandFailure;
import io.muster.client.Console;
import io.muster.client.OptionalFile;
import io.muster.client.ServerConfig;
import io.muster.protocol.process.Folders;
import io.muster.settings.DataFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs {@code muster up} in a temporary folder. However the demo ends, the process is stopped and the folder removed.
 */
final class DemoService implements AutoCloseable {
    private static final String WARNINGS_ONLY = "-Dquarkus.log.console.level=WARN";

    private final DataFolder data;
    private final Process process;
    private volatile boolean closing;

    private DemoService(Path folder, Process process) {
        this.data = new DataFolder(folder);
        this.process = process;
    }

    static DemoService start(List<String> flags) throws IOException {
        Path folder = Files.createTempDirectory("muster-demo-");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("muster.home"), "bin", "muster").toString(),
                "up",
                "--data=" + folder,
                "--port=0",
                "--kafka-port=0",
                "--exit-with=" + ProcessHandle.current().pid()));
        command.addAll(flags);
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().remove("MUSTER_TOKEN");
        // The service shares the demo's terminal, where the demo itself says what happens.
        builder.environment().merge("MUSTER_JAVA_OPTS", WARNINGS_ONLY, (users, ours) -> ours + " " + users);
        // The demo's tasks are Muster's own JVMs, so the user's JVM options must not be restored for them.
        builder.environment().keySet().removeIf(HiddenVariables::isHidden);
        DemoService service = new DemoService(folder, builder.start());
        Runtime.getRuntime().addShutdownHook(new Thread(service::close));
        return service;
    }

    /** Returns the line with the link to the dashboard, which the service prints once it is ready. */
    String awaitReady() throws IOException {
        return process.inputReader(UTF_8)
                .lines()
                .filter(line -> line.startsWith("The dashboard is at"))
                .findFirst()
                .orElseThrow(this::stoppedFailure);
    }

    void checkAlive() {
        if (!process.isAlive()) {
            throw stoppedFailure();
        }
    }

    void awaitExit() throws InterruptedException {
        process.waitFor();
    }

    Path folder() {
        return data.root();
    }

    /** Creates a file in the folder. The lock keeps it from appearing while the folder is being removed. */
    synchronized void createFile(Path file) throws IOException {
        checkAlive();
        Files.createFile(file);
    }

    String bootstrap() {
        return OptionalFile.read(data.bootstrap()).orElseThrow();
    }

    ApiClient client() {
        return new ApiClient(() -> new ServerConfig(
                OptionalFile.read(data.server()).orElseThrow(),
                OptionalFile.read(data.token()).orElseThrow(),
                ""));
    }

    @Override
    public synchronized void close() {
        closing = true;
        process.toHandle().destroy();
        process.onExit().join();
        try {
            Folders.delete(data.root());
        } catch (IOException e) {
            Console.printErr("muster: cannot remove " + data.root() + ": " + Text.rootCauseMessage(e));
        }
    }

    private CommandFailure stoppedFailure() {
        return new CommandFailure(closing ? "the demo was interrupted" : "the demo's service has stopped");
    }
}
