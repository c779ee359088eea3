package io.muster.agent.terminal;

import com.sun.jna.FunctionMapper;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The functions of the C library that a pseudo-terminal needs. {@code posixOpenpt} stands for {@code posix_openpt}. */
interface LibC extends Library {
    int O_RDWR = 2;
    int F_SETFD = 2;
    int FD_CLOEXEC = 1;
    int EINTR = 4;
    int ENOEXEC = 8;
    int PR_SET_CHILD_SUBREAPER = 36;
    short POLLIN = 1;
    short POSIX_SPAWN_SETSIGDEF = 4;
    short POSIX_SPAWN_SETSIGMASK = 8;
    short POSIX_SPAWN_SETSID = (short) (Platform.isMac() ? 0x400 : 0x80);
    long TIOCSWINSZ = Platform.isMac() || Platform.isPPC() ? 0x8008_7467L : 0x5414L;

    static LibC load() {
        FunctionMapper names = (library, method) -> Pattern.compile("[A-Z]")
                .matcher(method.getName())
                .replaceAll(capital -> "_" + capital.group().toLowerCase(Locale.ROOT));
        return Native.load(Platform.C_LIBRARY_NAME, LibC.class, Map.of(OPTION_FUNCTION_MAPPER, names));
    }

    int posixOpenpt(int flags);

    int grantpt(int master);

    int unlockpt(int master);

    @Nullable
    String ptsname(int master);

    int ioctl(int descriptor, NativeLong request, Object... arguments);

    int fcntl(int descriptor, int command, Object... arguments);

    int prctl(int option, Object... arguments);

    int poll(Pointer descriptors, NativeLong count, int timeoutMillis);

    NativeLong read(int descriptor, byte[] buffer, NativeLong length);

    NativeLong write(int descriptor, byte[] buffer, NativeLong length);

    int sigemptyset(Pointer signals);

    int sigfillset(Pointer signals);

    int posixSpawnattrInit(Pointer attributes);

    int posixSpawnattrSetflags(Pointer attributes, short flags);

    int posixSpawnattrSetsigdefault(Pointer attributes, Pointer signals);

    int posixSpawnattrSetsigmask(Pointer attributes, Pointer signals);

    int posixSpawnFileActionsInit(Pointer actions);

    int posixSpawnFileActionsAddopen(Pointer actions, int descriptor, String path, int flags, int mode);

    int posixSpawnFileActionsAdddup2(Pointer actions, int descriptor, int copy);

    int posixSpawnp(int[] pid, String program, Pointer actions, Pointer attributes, String[] argv, String[] variables);

    int waitpid(int pid, int[] status, int options);

    String strerror(int error);
}
