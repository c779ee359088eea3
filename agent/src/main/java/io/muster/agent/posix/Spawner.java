package io.muster.agent.posix;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Starts programs with {@code posix_spawn}, each in a new session and with its signals reset, and waits for them. */
public final class Spawner {
    public static final int ANY_CHILD = -1;

    /** More than any of the C library's opaque structures takes. */
    private static final int STRUCTURE_BYTES = 1024;

    private static final int KILLED_BY_SIGNAL = 128;

    private final LibC libc;
    private final Memory attributes = new Memory(STRUCTURE_BYTES);

    public Spawner(LibC libc) {
        this.libc = libc;
        try (Memory signals = new Memory(STRUCTURE_BYTES)) {
            libc.posixSpawnattrInit(attributes);
            signals.clear();
            libc.posixSpawnattrSetsigmask(attributes, signals);
            // sigfillset leaves out glibc's own two signals, which the program would then ignore.
            signals.setMemory(0, STRUCTURE_BYTES, (byte) -1);
            libc.posixSpawnattrSetsigdefault(attributes, signals);
        }
        int flags = LibC.POSIX_SPAWN_SETSID | LibC.POSIX_SPAWN_SETSIGDEF | LibC.POSIX_SPAWN_SETSIGMASK;
        if (libc.posixSpawnattrSetflags(attributes, (short) flags) != 0) {
            throw new IllegalStateException("it needs glibc 2.26 or later");
        }
    }

    /**
     * Returns the new process's pid.
     *
     * @param program is looked for on this JVM's own PATH, unless it has a slash
     * @param addFileActions says what the process does to its descriptors before it runs the program
     */
    public int start(
            String program, List<String> argv, Map<String, String> environment, Consumer<Pointer> addFileActions)
            throws SpawnException {
        List<String> variables = environment.entrySet().stream()
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .toList();
        try (Memory actions = new Memory(STRUCTURE_BYTES);
                Memory nativeArgv = stringArray(argv);
                Memory nativeVariables = stringArray(variables)) {
            libc.posixSpawnFileActionsInit(actions);
            addFileActions.accept(actions);
            int[] pid = new int[1];
            int errno = libc.posixSpawnp(pid, program, actions, attributes, nativeArgv, nativeVariables);
            libc.posixSpawnFileActionsDestroy(actions);
            if (errno != 0) {
                throw new SpawnException(argv.get(0) + ": " + libc.strerror(errno), errno);
            }
            return pid[0];
        }
    }

    /**
     * Returns the exit code, which is 128 + n for signal n.
     *
     * @param reaped {@code pid}, or {@link #ANY_CHILD} to reap the other children that end meanwhile too
     */
    public int awaitExit(int pid, int reaped) {
        int[] status = new int[1];
        while (true) {
            int ended = libc.waitpid(reaped, status, 0);
            if (ended == pid) {
                int signal = status[0] & 0x7F;
                return signal == 0 ? (status[0] >> 8) & 0xFF : KILLED_BY_SIGNAL + signal;
            }
            if (ended < 0 && Native.getLastError() != LibC.EINTR) {
                throw new IllegalStateException("cannot wait for the command: " + libc.strerror(Native.getLastError()));
            }
        }
    }

    /** Lays out a {@code char **} in one block. JNA's own would allocate each string, and leave them to the collector. */
    private static Memory stringArray(List<String> strings) throws SpawnException {
        byte[] text = (String.join("\0", strings) + "\0").getBytes(UTF_8);
        long textAt = (strings.size() + 1L) * Native.POINTER_SIZE;
        Memory block = new Memory(textAt + text.length);
        block.write(textAt, text, 0, text.length);
        Pointer[] pointers = new Pointer[strings.size() + 1];
        for (int index = 0, at = 0; index < strings.size(); index++, at++) {
            if (strings.get(index).indexOf(0) >= 0) {
                throw new SpawnException("an argument or a variable has a NUL character", LibC.EINVAL);
            }
            pointers[index] = new Pointer(Pointer.nativeValue(block) + textAt + at);
            while (text[at] != 0) {
                at++;
            }
        }
        block.write(0, pointers, 0, pointers.length);
        return block;
    }
}
