package io.muster.agent.install;

import io.muster.protocol.process.JvmCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives a copy of this JVM's runtime the modules that the agent needs, and the options with which it must be started.
 * Its one argument is the folder of the copy.
 *
 * <p>jlink does this job, but a JRE does not have it, and it would add seconds to the start of every pod.
 */
public final class InstallModules {
    /** JNA needs the second. Before Java 22, TLS needs the third. Slurm's commands handle signals with the last. */
    private static final List<String> NEEDED = List.of("java.base", "java.logging", "jdk.crypto.ec", "jdk.unsupported");

    private InstallModules() {}

    public static void main(String[] args) throws IOException {
        Path copy = Path.of(args[0]);
        List<String> modules = new ArrayList<>();
        for (String name : NEEDED) {
            if (ModuleLayer.boot().findModule(name).isPresent()) {
                modules.add(name);
            }
        }
        ModulesFile.copy(
                Path.of(System.getProperty("java.home"), "lib", "modules"), copy.resolve("lib/modules"), modules);
        Files.write(
                copy.resolve(JvmCommand.OPTIONS_FILE),
                List.of(
                        "--limit-modules=" + String.join(",", modules),
                        // The default way runs a helper program, which would look for its C library in the worker's
                        // image.
                        "-Djdk.lang.Process.launchMechanism=FORK"));
    }
}
