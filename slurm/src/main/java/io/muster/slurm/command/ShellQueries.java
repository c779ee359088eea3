package io.muster.slurm.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;

/** Asks the system for what Java cannot tell. */
public final class ShellQueries {
    private ShellQueries() {}

    /** This process's mask, such as {@code 0022}. */
    public static String umask() throws IOException {
        return ask("umask");
    }

    /** Returns commands that give another shell this process's mask and soft limits, as far as its hard limits allow. */
    public static String umaskAndLimits() throws IOException {
        // The JVM raises its own limit on open files, so the launcher has noted the caller's.
        String openFiles = System.getProperty("muster.openFiles", "$(ulimit -S -n)");
        return ask("echo umask $(umask); for kind in c l s; do echo ulimit -S -$kind $(ulimit -S -$kind); done;"
                + " echo ulimit -S -n " + openFiles);
    }

    /** Unlike Java's own way, this works when the name does not resolve. */
    public static String hostName() throws IOException {
        return ask("command -p uname -n");
    }

    private static String ask(String command) throws IOException {
        try (InputStream answer =
                new ProcessBuilder("/bin/sh", "-c", command).start().getInputStream()) {
            return new String(answer.readAllBytes(), UTF_8).strip();
        }
    }
}
