package io.muster.agent.posix;

import com.sun.jna.FunctionMapper;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The functions of the C library that the agent needs. {@code posixOpenpt} stands for {@code posix_openpt}. */
public interface LibC extends Library {
    int O_RDONLY = 0;
    int O_WRONLY = 1;
    int O_RDWR = 2;
    int F_SETFD = 2;
    int FD_CLOEXEC = 1;
    int EINTR = 4;
    int ENOEXEC = 8;
    int EINVAL = 22;
    int PR_SET_CHILD_SUBREAPER = 36;
    short POLLIN = 1;
    short POSIX_SPAWN_SETSIGDEF = 4;
    short POSIX_SPAWN_SETSIGMASK = 8;
    short POSIX_SPAWN_SETSID = (short) (Platform.isMac() ? 0x400 : 0x80);
    long TIOCSWINSZ = Platform.isMac() || Platform.isPPC() ? 0x8008_7467L : 0x5414L;

    /**
     * JNA briefly unpacks its native library into {@code folder}, because an image may have no writable /tmp. If that
     * folder is mounted noexec, it uses the JVM's temporary folder.
     */
    static LibC load(Path folder) throws IOException {
        Path probe = Files.createTempFile(
                folder,
                "probe",
                "",
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        System.setProperty(
                "jna.tmpdir", Files.isExecutable(probe) ? folder.toString() : System.getProperty("java.io.tmpdir"));
        Files.delete(probe);
        // Otherwise JNA runs ldconfig to find libraries, which the C library does not need.
        System.setProperty("jna.platform.library.path", "");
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

    int posixSpawnattrInit(Pointer attributes);

    int posixSpawnattrSetflags(Pointer attributes, short flags);

    int posixSpawnattrSetsigdefault(Pointer attributes, Pointer signals);

    int posixSpawnattrSetsigmask(Pointer attributes, Pointer signals);

    int posixSpawnFileActionsInit(Pointer actions);

    int posixSpawnFileActionsDestroy(Pointer actions);

    int posixSpawnFileActionsAddchdirNp(Pointer actions, String folder);

    int posixSpawnFileActionsAddclosefromNp(Pointer actions, int firstDescriptor);

    int posixSpawnFileActionsAddopen(Pointer actions, int descriptor, String path, int flags, int mode);

    int posixSpawnFileActionsAdddup2(Pointer actions, int descriptor, int copy);

    int posixSpawnp(int[] pid, String program, Pointer actions, Pointer attributes, Pointer argv, Pointer variables);

    int waitpid(int pid, int[] status, int options);

    String strerror(int error);
}
