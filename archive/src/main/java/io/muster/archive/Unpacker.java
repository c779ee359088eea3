package io.muster.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.muster.api.Text;
import io.muster.api.files.Manifest;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/**
 * Restores a stored folder. Anyone with a token can store any archive, so nothing in it is trusted. The unpacker
 * replaces no file, writes through no link, and makes only {@link Links plain links}.
 */
public final class Unpacker {
    private static final int OWNER_BITS = 0700;

    private final Path root;
    private final byte[] buffer = new byte[64 << 10];

    /** The files are dated a little early, so that a write shows as a change however coarse the clock is. */
    private final FileTime modified = FileTime.from(Instant.now().minusSeconds(2));

    /** Folders that their owner cannot write to get their modes last, and the deepest first. */
    private final Map<Path, Integer> lockedFolders = new TreeMap<>(Comparator.reverseOrder());

    private Path lastFolder;

    private Unpacker(Path root) {
        this.root = root;
        this.lastFolder = root;
    }

    /** The folder must exist. After a failure it holds part of the archive. */
    public static void unpack(Manifest manifest, PartSource source, Path folder) throws IOException {
        Map<Path, Integer> lockedFolders = restoreAll(manifest, source, folder).lockedFolders;
        for (Map.Entry<Path, Integer> locked : lockedFolders.entrySet()) {
            setMode(locked.getKey(), locked.getValue());
        }
    }

    /** Like {@link #unpack}, but the owner can write to every folder, and so move what is in it. */
    public static void unpackMovable(Manifest manifest, PartSource source, Path folder) throws IOException {
        restoreAll(manifest, source, folder);
    }

    private static Unpacker restoreAll(Manifest manifest, PartSource source, Path folder) throws IOException {
        Unpacker unpacker = new Unpacker(folder);
        try (TarArchiveInputStream tar = new TarArchiveInputStream(new PartStream(manifest, source), UTF_8.name())) {
            long entries = 0;
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                entries += unpacker.restore(entry, tar) ? 1 : 0;
                if (entries > manifest.files()) {
                    throw new ArchiveException("the archive has more files than its manifest says");
                }
            }
            if (entries == 0 && manifest.files() > 0) {
                throw new ArchiveException("the stored parts are not a tar archive");
            }
        } catch (InvalidPathException e) {
            throw new ArchiveException(Text.quote(e.getInput()) + " cannot be a file's name here: " + e.getReason());
        } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException e) {
            throw new ArchiveException("the archive is malformed: " + e.getMessage());
        }
        return unpacker;
    }

    /** Makes the folders of a relative path below {@code root}. It fails if one of them is a link or a file. */
    public static Path createFolders(Path root, Path relative) throws IOException {
        Path folder = root;
        for (Path name : relative) {
            folder = folder.resolve(name);
            if (!folder.equals(root) && !Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
                if (Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
                    throw new ArchiveException(Text.quote(
                                    root.relativize(folder).toString()) + " must be a folder, and is a link or a file");
                }
                Files.createDirectory(folder);
            }
        }
        return folder;
    }

    /** Returns false for the entry "./", with which the tar program starts an archive. */
    private boolean restore(TarArchiveEntry entry, TarArchiveInputStream tar) throws IOException {
        String path = checkedPath(entry.getName());
        if (path.isEmpty() && entry.isDirectory()) {
            return false;
        }
        Path file = root.resolve(path);
        if (entry.isDirectory()) {
            enter(file);
            setMode(file, entry.getMode() | OWNER_BITS);
            if ((entry.getMode() & OWNER_BITS) != OWNER_BITS) {
                lockedFolders.put(file, entry.getMode());
            }
        } else if (entry.isSymbolicLink() && !path.isEmpty()) {
            if (!Links.isPlain(path, entry.getLinkName())) {
                throw new ArchiveException("the link " + Text.quote(path) + " may lead out of the folder, to "
                        + Text.quote(entry.getLinkName()));
            }
            enter(requireNonNull(file.getParent()));
            Files.createSymbolicLink(file, Path.of(entry.getLinkName()));
        } else if (isOrdinaryFile(entry) && !path.isEmpty()) {
            enter(requireNonNull(file.getParent()));
            write(file, entry.getMode(), tar);
        } else {
            throw new ArchiveException(
                    Text.quote(entry.getName()) + " is not an ordinary file, a folder or a symbolic link");
        }
        return true;
    }

    /** A sparse file could fill the disk from a small archive. */
    private static boolean isOrdinaryFile(TarArchiveEntry entry) {
        return (entry.getLinkFlag() == TarConstants.LF_NORMAL || entry.getLinkFlag() == TarConstants.LF_OLDNORM)
                && !entry.isSparse();
    }

    private static String checkedPath(String name) throws ArchiveException {
        List<String> names = Stream.of(name.split("/"))
                .filter(part -> !part.isEmpty() && !part.equals("."))
                .toList();
        if (name.startsWith("/") || names.contains("..")) {
            throw new ArchiveException("the path " + Text.quote(name) + " leads out of the folder");
        }
        return String.join("/", names);
    }

    private void enter(Path folder) throws IOException {
        if (!folder.equals(lastFolder)) {
            lastFolder = createFolders(root, root.relativize(folder));
        }
    }

    private void write(Path file, int mode, TarArchiveInputStream tar) throws IOException {
        try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)) {
            for (int read = tar.read(buffer); read >= 0; read = tar.read(buffer)) {
                out.write(buffer, 0, read);
            }
        }
        Files.setLastModifiedTime(file, modified);
        setMode(file, mode);
    }

    private static void setMode(Path file, int mode) throws IOException {
        Files.setAttribute(file, "unix:mode", mode & Entry.PERMISSION_BITS);
    }
}
