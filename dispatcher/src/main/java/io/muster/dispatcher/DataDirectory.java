package io.muster.dispatcher;

import static java.util.Objects.requireNonNull;

import io.muster.api.Text;
import io.muster.dispatcher.failure.FatalException;
import io.muster.settings.DataFolder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Claims the data folder before anything starts, so that a conflict gives one clear message. */
final class DataDirectory {
    private static final FileAttribute<?> OWNER_ONLY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
    private static final int SECRET_BYTES = 32;
    private static final long MIN_FREE_BYTES = 32 << 20;

    private final DataFolder paths;

    /** The locks are held until the process ends. */
    private final List<FileLock> locks = new ArrayList<>();

    private @Nullable DirectoryLock serviceLock;

    DataDirectory(Path root) {
        paths = new DataFolder(root);
        try {
            if (!Files.isDirectory(root)) {
                Files.createDirectories(
                        root, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            }
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    DataFolder paths() {
        return paths;
    }

    void acquireServiceLock(String cluster) {
        try {
            serviceLock = DirectoryLock.acquire(paths.serviceLock(), cluster).orElseThrow(this::inUse);
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    DirectoryLock serviceLock() {
        return requireNonNull(serviceLock);
    }

    void lockExclusively(Path file) {
        try {
            FileLock lock = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)
                    .tryLock();
            if (lock == null) {
                throw inUse();
            }
            locks.add(lock);
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    /** On a full disk, the broker fails with errors that do not mention the disk. */
    void checkSpace() {
        long free = paths.root().toFile().getUsableSpace();
        if (free < MIN_FREE_BYTES) {
            throw new FatalException("the disk of " + paths.root() + " has only " + (free >> 20)
                    + " MiB free; make room, perhaps in " + paths.workers());
        }
    }

    /** The first start generates the secret. */
    String readOrCreateSecret(Path file) {
        // Two dispatchers that share the folder may start at the same time.
        try (FileChannel lockFile =
                FileChannel.open(paths.secretsLock(), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            lockFile.lock();
            if (!Files.exists(file) || Files.readString(file).isBlank()) {
                byte[] random = new byte[SECRET_BYTES];
                new SecureRandom().nextBytes(random);
                writeAtomically(file, HexFormat.of().formatHex(random));
            }
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    void writeAtomically(Path file, String line) {
        try {
            Path temporary = Files.createTempFile(paths.root(), ".", null, OWNER_ONLY);
            Files.move(Files.writeString(temporary, line + "\n"), file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private FatalException unusable(IOException e) {
        String cause = e instanceof FileAlreadyExistsException
                ? "it is not a folder"
                : e instanceof AccessDeniedException ? "permission denied" : Text.rootCauseMessage(e);
        return new FatalException("cannot use " + paths.root() + " as the data folder: " + cause);
    }

    private FatalException inUse() {
        return new FatalException("the data folder " + paths.root()
                + " is in use by another Muster; stop that one, or choose another folder with --data");
    }
}
