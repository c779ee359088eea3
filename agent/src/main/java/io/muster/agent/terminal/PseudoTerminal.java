package io.muster.agent.terminal;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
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
    /** More than any of the C library's opaque structures takes. */
    private static final int STRUCTURE_BYTES = 1024;

    /** A JVM that has just started has no descriptor beyond this one. */
    private static final int LAST_DESCRIPTOR = 255;

    private static final int KILLED_BY_SIGNAL = 128;

    private final LibC libc = LibC.load();
    private final int master;
    private final String device;

    PseudoTerminal() throws IOException {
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
        String[] variables = environment.entrySet().stream()
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .toArray(String[]::new);
        int[] pid = new int[1];
        int error = spawn(pid, argv.toArray(String[]::new), variables);
        if (error == LibC.ENOEXEC) {
            // A shell runs a script that names no interpreter.
            Stream<String> shell = Stream.of("/bin/sh", "-c", "\"$0\" \"$@\"");
            error = spawn(pid, Stream.concat(shell, argv.stream()).toArray(String[]::new), variables);
        }
        if (error != 0) {
            throw new IOException(argv.get(0) + ": " + libc.strerror(error));
        }
        return pid[0];
    }

    /** Returns the exit code, which is 128 + n for signal n. Orphans that end meanwhile are reaped too. */
    int awaitExit(int pid) {
        int[] status = new int[1];
        while (true) {
            int ended = libc.waitpid(-1, status, 0);
            if (ended == pid) {
                int signal = status[0] & 0x7F;
                return signal == 0 ? (status[0] >> 8) & 0xFF : KILLED_BY_SIGNAL + signal;
            }
            if (ended < 0 && Native.getLastError() != LibC.EINTR) {
                throw new IllegalStateException("cannot wait for the command: " + libc.strerror(Native.getLastError()));
            }
        }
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

    /** Returns 0 or the number of the error. */
    private int spawn(int[] pid, String[] argv, String[] variables) {
        try (Memory actions = new Memory(STRUCTURE_BYTES);
                Memory attributes = new Memory(STRUCTURE_BYTES);
                Memory signals = new Memory(STRUCTURE_BYTES)) {
            libc.posixSpawnattrInit(attributes);
            libc.sigfillset(signals);
            libc.posixSpawnattrSetsigdefault(attributes, signals);
            libc.sigemptyset(signals);
            libc.posixSpawnattrSetsigmask(attributes, signals);
            int flags = LibC.POSIX_SPAWN_SETSID | LibC.POSIX_SPAWN_SETSIGDEF | LibC.POSIX_SPAWN_SETSIGMASK;
            if (libc.posixSpawnattrSetflags(attributes, (short) flags) != 0) {
                throw new IllegalStateException("it needs glibc 2.26 or later");
            }
            // The first terminal that a session's leader opens becomes the session's controlling terminal.
            libc.posixSpawnFileActionsInit(actions);
            libc.posixSpawnFileActionsAddopen(actions, 0, device, LibC.O_RDWR, 0);
            libc.posixSpawnFileActionsAdddup2(actions, 0, 1);
            libc.posixSpawnFileActionsAdddup2(actions, 0, 2);
            return libc.posixSpawnp(pid, argv[0], actions, attributes, argv, variables);
        }
    }
}
