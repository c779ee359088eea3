package io.muster.api.agent;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** How to start the agent on this machine. */
public record AgentProgram(List<String> command) {
    private static final List<String> SMALL_AND_QUICK = List.of(
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-XX:CICompilerCount=1",
            "-Xms4m",
            "-Xmn2m",
            "-Xmx64m",
            "-Xss512k",
            "-XX:+ExitOnOutOfMemoryError");

    /** The agent of this installation, on this JVM. */
    public static AgentProgram installed() {
        Path jars = Path.of(System.getProperty("muster.home"), "lib", "agent");
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(SMALL_AND_QUICK);
        command.addAll(List.of("-cp", jars.resolve("*").toString(), "io.muster.agent.AgentMain"));
        return new AgentProgram(List.copyOf(command));
    }

    public List<String> with(String... arguments) {
        return Stream.concat(command.stream(), Stream.of(arguments)).toList();
    }
}
