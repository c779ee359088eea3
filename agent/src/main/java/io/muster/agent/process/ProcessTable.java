package io.muster.agent.process;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The machine's live processes. Zombies are not among them. */
public interface ProcessTable {
    /**
     * One process.
     *
     * @param leader the process that leads its session, or its group where sessions cannot be read
     */
    record Row(long pid, long parent, long leader) {}

    static ProcessTable ofThisMachine() {
        return Files.exists(Path.of("/proc/self/stat")) ? new ProcFileSystem(null) : new PsCommand();
    }

    /** It may leave out the processes that exist already, which saves reading about each whenever a task ends. */
    static ProcessTable fromNowOn() {
        PidCounter now = PidCounter.read();
        return now == null ? ofThisMachine() : new ProcFileSystem(now);
    }

    List<Row> rows();

    /** Whether the process was started with this {@code NAME=value}, if that can be known. */
    boolean hasVariable(long pid, String assignment);
}
