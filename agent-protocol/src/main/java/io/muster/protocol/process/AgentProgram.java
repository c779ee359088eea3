package io.muster.protocol.process;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The command line that starts the agent on this machine. */
public record AgentProgram(List<String> command) {
    /** The {@code start} script of the agent's image cannot use this class, so it repeats these options. */
    private static final List<String> OPTIONS =
            List.of("-XX:CICompilerCount=1", "-Xms4m", "-Xmn2m", "-Xmx64m", "-Xss512k", "-XX:+ExitOnOutOfMemoryError", "--enable-native-access=ALL-UNNAMED");

    /** Returns the agent of this installation, run by the same Java as this process. */
    public static AgentProgram installed() {
        Path jars = Path.of(System.getProperty("muster.home"), "lib", "agent");
        String given = System.getenv().getOrDefault("MUSTER_CLIENT_JAVA_OPTS", "");
        List<String> options = Stream.concat(
                        OPTIONS.stream(), Stream.of(given.split("\\s+")).filter(word -> !word.isEmpty()))
                .toList();
        return new AgentProgram(JvmCommand.forMainClass(
                "io.muster.agent.AgentMain", jars.resolve("*").toString(), options));
    }

    public List<String> commandWith(String... arguments) {
        return Stream.concat(command.stream(), Stream.of(arguments)).toList();
    }
}
