package io.muster.agent.terminal;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import io.muster.agent.posix.LibC;
import io.muster.agent.posix.SpawnException;
import io.muster.agent.posix.Spawner;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A pseudo-terminal, and the one command that it controls. It needs only the C library, because an image may lack
 * {@code setsid}, {@code script} and {@code libutil}.
 */
final class PseudoTerminal {
    /** A JVM that has just started has no descriptor beyond this one. */
    private static final int LAST_DESCRIPTOR = 255;

    private final LibC libc;
    private final Spawner spawner;
    private final int master;
    private final String device;

    PseudoTerminal(LibC libc) throws IOException {
        this.libc = libc;
        spawner = new Spawner(libc);
        master = libc.posixOpenpt(LibC.O_RDWR);
        String name =
                master >= 0 && libc.grantpt(master) == 0 && libc.unlockpt(master) == 0 ? libc.ptsname(master) : null;
        if (name == null) {
            throw new IOException("/dev/ptmx: " + libc.strerror(Native.getLastError()));
        }
        device = name;
    }

    /** The kernel tells the program in the foreground with SIGWINCH. */
    void resize(short rows, short columns) {
        try (Memory size = new Memory(4L * Short.BYTES)) {
            size.write(0, new short[] {rows, columns, 0, 0}, 0, 4);
            libc.ioctl(master, new NativeLong(LibC.TIOCSWINSZ, true), size);
        }
    }

    /**
     * Starts the command as the leader of a session that this terminal controls, and returns its pid. Its signals are
     * reset, or it would ignore Ctrl-C under an agent that was started in the background.
     */
    int start(List<String> argv, Map<String, String> environment) throws IOException {
        if (Platform.isLinux()) {
            // Orphans then become this process's children, so that none gets away.
            libc.prctl(LibC.PR_SET_CHILD_SUBREAPER, 1L, 0L, 0L, 0L);
        }
        for (int descriptor = 3; descriptor <= LAST_DESCRIPTOR; descriptor++) {
            libc.fcntl(descriptor, LibC.F_SETFD, LibC.FD_CLOEXEC);
        }
        try {
            return spawn(argv, environment);
        } catch (SpawnException e) {
            if (e.errno() != LibC.ENOEXEC) {
                throw e;
            }
            // A shell runs a script that names no interpreter.
            Stream<String> shell = Stream.of("/bin/sh", "-c", "\"$0\" \"$@\"");
            return spawn(Stream.concat(shell, argv.stream()).toList(), environment);
        }
    }

    /** Returns the exit code, which is 128 + n for signal n. Orphans that end meanwhile are reaped too. */
    int awaitExit(int pid) {
        return spawner.awaitExit(pid, Spawner.ANY_CHILD);
    }

    /** Returns the number of bytes read, 0 at the timeout, and -1 once no process has the terminal open. */
    int read(byte[] buffer, int timeoutMillis) {
        try (Memory watched = new Memory(Integer.BYTES + 2L * Short.BYTES)) {
            watched.setInt(0, master);
            watched.setShort(Integer.BYTES, LibC.POLLIN);
            while (true) {
                int ready = libc.poll(watched, new NativeLong(1), timeoutMillis);
                if (ready == 0) {
                    return 0;
                }
                int length = ready < 0
                        ? ready
                        : libc.read(master, buffer, new NativeLong(buffer.length))
                                .intValue();
                if (length >= 0 || Native.getLastError() != LibC.EINTR) {
                    return length > 0 ? length : -1;
                }
            }
        }
    }

    /** Types the bytes. They are dropped if no process has the terminal open. */
    void write(byte[] bytes) {
        for (byte[] rest = bytes; rest.length > 0; ) {
            int length = libc.write(master, rest, new NativeLong(rest.length)).intValue();
            if (length < 0 && Native.getLastError() != LibC.EINTR) {
                return;
            }
            rest = Arrays.copyOfRange(rest, Math.max(0, length), rest.length);
        }
    }

    private int spawn(List<String> argv, Map<String, String> environment) throws SpawnException {
        return spawner.start(argv.get(0), argv, environment, actions -> {
            // The first terminal that a session's leader opens becomes the session's controlling terminal.
            libc.posixSpawnFileActionsAddopen(actions, 0, device, LibC.O_RDWR, 0);
            libc.posixSpawnFileActionsAdddup2(actions, 0, 1);
            libc.posixSpawnFileActionsAdddup2(actions, 0, 2);
        });
    }
}
