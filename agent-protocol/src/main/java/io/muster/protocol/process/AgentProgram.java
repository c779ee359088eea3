package io.muster.protocol.process;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The command line that starts the agent on this machine. */
public record AgentProgram(List<String> command) {
    /** The {@code start} script of the agent's image cannot use this class, so it repeats these options. */
    private static final List<String> OPTIONS = List.of(
            "-XX:CICompilerCount=1",
            "-Xms4m",
            "-Xmn2m",
            "-Xmx64m",
            "-Xss512k",
            "-XX:+ExitOnOutOfMemoryError",
            "--enable-native-access=ALL-UNNAMED");

    /**
     * The code that runs a task is compiled after a few dozen tasks, not a few hundred. That delays the agent's start,
     * so pods do without it.
     */
    private static final List<String> EARLY_COMPILATION = List.of("-XX:CompileThresholdScaling=0.1");

    /** Returns the agent of this installation, run by the same Java as this process. */
    public static AgentProgram installed() {
        Path jars = Path.of(System.getProperty("muster.home"), "lib", "agent");
        String given = System.getenv().getOrDefault("MUSTER_CLIENT_JAVA_OPTS", "");
        List<String> options = Stream.of(OPTIONS, EARLY_COMPILATION, List.of(given.split("\\s+")))
                .flatMap(List::stream)
                .filter(word -> !word.isEmpty())
                .toList();
        return new AgentProgram(JvmCommand.forMainClass(
                "io.muster.agent.AgentMain", jars.resolve("*").toString(), options));
    }

    public List<String> commandWith(String... arguments) {
        return Stream.concat(command.stream(), Stream.of(arguments)).toList();
    }
}
