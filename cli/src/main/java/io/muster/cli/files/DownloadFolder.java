package io.muster.cli.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.muster.api.files.Manifest;
import io.muster.archive.PartSource;
import io.muster.archive.Unpacker;
import io.muster.protocol.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The folder that a download fills. Each task's outputs are unpacked aside, and moved in only once they are whole and
 * nothing is in their way. No link in the folder is followed.
 *
 * @param overwrite whether a file or link that differs may be replaced. A folder never is
 */
record DownloadFolder(Path root, boolean overwrite) {
    private static final String MARK_TEXT =
            "muster download made this folder. An upload of a folder above it leaves it out.\n";

    /** Returns the paths that are in the way. If there are any, nothing has been changed. */
    List<Path> add(Path place, Manifest manifest, PartSource parts) throws IOException {
        if (!Files.isDirectory(root)) {
            Files.writeString(Files.createDirectories(root).resolve(IgnoreRules.DOWNLOAD_MARK), MARK_TEXT);
        }
        Path aside = Files.createTempDirectory(root, ".muster-partial-");
        Thread onSignal = new Thread(() -> deleteAfterSignal(aside));
        Runtime.getRuntime().addShutdownHook(onSignal);
        try {
            Unpacker.unpackMovable(manifest, parts, Unpacker.createFolders(aside, place));
            List<Path> conflicts = new ArrayList<>();
            findConflicts(aside, root, conflicts);
            if (conflicts.isEmpty()) {
                moveChildren(aside, root);
            }
            return conflicts;
        } finally {
            Runtime.getRuntime().removeShutdownHook(onSignal);
            Folders.delete(aside);
        }
    }

    private void findConflicts(Path from, Path to, List<Path> conflicts) throws IOException {
        for (Path source : childrenOf(from)) {
            Path target = to.resolve(source.getFileName());
            if (isFolder(source) && isFolder(target)) {
                findConflicts(source, target, conflicts);
            } else if (isFolder(target)
                    || (!overwrite && Files.exists(target, NOFOLLOW_LINKS) && !isSame(source, target))) {
                conflicts.add(target);
            }
        }
    }

    private static void moveChildren(Path from, Path to) throws IOException {
        for (Path source : childrenOf(from)) {
            Path target = to.resolve(source.getFileName());
            if (isFolder(target)) {
                moveChildren(source, target);
            } else if (!isSame(source, target)) {
                Files.move(source, target, StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    private static boolean isSame(Path source, Path target) throws IOException {
        if (Files.isSymbolicLink(source) && Files.isSymbolicLink(target)) {
            return Files.readSymbolicLink(source).equals(Files.readSymbolicLink(target));
        }
        return Files.isRegularFile(source, NOFOLLOW_LINKS)
                && Files.isRegularFile(target, NOFOLLOW_LINKS)
                && Files.mismatch(source, target) < 0;
    }

    private static boolean isFolder(Path path) {
        return Files.isDirectory(path, NOFOLLOW_LINKS);
    }

    private static List<Path> childrenOf(Path folder) throws IOException {
        try (Stream<Path> children = Files.list(folder)) {
            return children.sorted().toList();
        }
    }

    private static void deleteAfterSignal(Path aside) {
        try {
            Folders.delete(aside);
        } catch (IOException stillWritten) {
            System.err.println("muster: " + aside + " holds part of the download, and may be deleted");
        }
    }
}
