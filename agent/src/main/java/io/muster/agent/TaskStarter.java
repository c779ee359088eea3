package io.muster.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import io.muster.agent.posix.LibC;
import io.muster.agent.posix.SpawnException;
import io.muster.agent.posix.Spawner;
import io.muster.protocol.process.NewSession;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Starts each task's command in a session of its own.
 *
 * <p>The JDK needs two helper programs for that, which take more time than a brief task does. The C library needs none,
 * but loading it would delay a new worker's first task. So it is used from the second task on, where glibc is 2.34 or
 * later. The task sees no difference.
 */
final class TaskStarter {
    private static final int FIRST_OTHER_DESCRIPTOR = 3;
    private static final String NO_INPUT = "/dev/null";

    /** @param file the path of {@code argv}'s program, which may be relative to {@code workdir} */
    record Command(String file, List<String> argv, Path workdir, Map<String, String> environment) {}

    /** A command that has started. Exactly one thread must await its exit. */
    record Started(ProcessHandle leader, ExitCode exit) {}

    interface ExitCode {
        /** Returns 128 + n for signal n. */
        int await() throws InterruptedException;
    }

    private record Library(LibC libc, Spawner spawner) {}

    private final NewSession sessions;
    private final AtomicBoolean wasPrepared = new AtomicBoolean();
    private volatile @Nullable Library library;

    TaskStarter(NewSession sessions) {
        this.sessions = sessions;
    }

    NewSession sessions() {
        return sessions;
    }

    /** Loads the C library, once. It may write a temporary file into {@code folder}. */
    void prepareForLaterTasks(Path folder) {
        if (wasPrepared.getAndSet(true) || !Platform.isLinux()) {
            return;
        }
        try {
            // With hidepid, /proc hides a task that runs a setuid program. Only a process that the JDK has started
            // then has a ProcessHandle.
            if (Files.readString(Path.of("/proc/self/mounts"), ISO_8859_1).contains("hidepid=")) {
                return;
            }
            LibC libc = LibC.load(folder);
            // This throws before glibc 2.34, which added the newest function that spawn uses.
            NativeLibrary.getInstance(Platform.C_LIBRARY_NAME).getFunction("posix_spawn_file_actions_addclosefrom_np");
            library = new Library(libc, new Spawner(libc));
        } catch (IOException | RuntimeException | LinkageError e) {
            System.err.println("tasks start through helper programs: " + e.getMessage());
        }
    }

    /** Both output streams go to {@code output}. */
    Started start(Command command, Path output) throws IOException {
        Library loaded = library;
        try {
            return loaded == null ? startWithHelpers(command, output) : spawn(loaded, command, output);
        } catch (SpawnException nothingRan) {
            // The helpers run a script that names no interpreter, and explain any other failure in the task's output.
            return startWithHelpers(command, output);
        }
    }

    private static Started spawn(Library library, Command command, Path output) throws SpawnException {
        LibC libc = library.libc();
        int pid = library.spawner().start(command.file(), command.argv(), command.environment(), actions -> {
            libc.posixSpawnFileActionsAddopen(actions, 0, NO_INPUT, LibC.O_RDONLY, 0);
            libc.posixSpawnFileActionsAddopen(actions, 1, output.toString(), LibC.O_WRONLY, 0);
            libc.posixSpawnFileActionsAdddup2(actions, 1, 2);
            libc.posixSpawnFileActionsAddclosefromNp(actions, FIRST_OTHER_DESCRIPTOR);
            libc.posixSpawnFileActionsAddchdirNp(actions, command.workdir().toString());
        });
        // A process that has ended already is still there, because nothing has waited for it.
        return new Started(
                ProcessHandle.of(pid).orElseThrow(), () -> library.spawner().awaitExit(pid, pid));
    }

    private Started startWithHelpers(Command command, Path output) throws IOException {
        ProcessBuilder builder = sessions.command(command.argv())
                .directory(command.workdir().toFile())
                .redirectInput(new File(NO_INPUT))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().clear();
        builder.environment().putAll(command.environment());
        Process process = builder.start();
        return new Started(process.toHandle(), process::waitFor);
    }
}
