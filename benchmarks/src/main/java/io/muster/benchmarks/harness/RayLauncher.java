package io.muster.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Json;
import io.muster.harness.Launcher;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** Runs gangs on a private Ray, through the script {@code ray-gangs}. It needs root, for a network namespace. */
public final class RayLauncher implements GangLauncher, AutoCloseable {
    private final Process script;
    private final PrintWriter requests;
    private final BufferedReader answers;
    private final String version;

    /** @param python one that has Ray */
    public RayLauncher(String python) throws IOException {
        String gangs = Launcher.checkout().resolve("benchmarks/ray-gangs").toString();
        script = new ProcessBuilder(
                        "unshare", "-n", "sh", "-c", "ip link set lo up && exec \"$0\" \"$1\"", python, gangs)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        requests = new PrintWriter(script.outputWriter(UTF_8), true);
        answers = script.inputReader(UTF_8);
        version = answer();
    }

    public String version() {
        return version;
    }

    @Override
    public void run(List<String> command) {
        runAll(List.of(command), 1);
    }

    @Override
    public void runAll(List<List<String>> commands, int callers) {
        requests.println(new String(Json.write(Map.of("commands", commands, "callers", callers)), UTF_8));
        String answer = answer();
        if (!answer.equals("done")) {
            throw new IllegalStateException("ray-gangs printed: " + answer);
        }
    }

    @Override
    public void close() {
        requests.close();
        script.onExit().join();
    }

    private String answer() {
        try {
            String line = answers.readLine();
            if (line == null) {
                throw new IllegalStateException("ray-gangs has ended; MUSTER_TEST_RAY must name a folder with Ray");
            }
            return line;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
