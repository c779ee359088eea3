package io.muster.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.muster.api.Text;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Lists a folder in an order that depends only on the names. It follows no link, and opens no file. */
public final class FolderScanner {
    /** With {@link #MAX_PATH_BYTES}, this keeps a list within an agent's heap. */
    public static final int MAX_ENTRIES = 100_000;

    private static final int MAX_PATH_BYTES = 10_000_000;

    private record Chosen(Entry entry, Selection.Choice choice) {}

    private final Path root;
    private final Selection selection;
    private final long maxEntries;
    private final List<Entry> entries = new ArrayList<>();
    private final List<String> escapingLinks = new ArrayList<>();
    private final List<String> specialFiles = new ArrayList<>();
    private long count;
    private long pathBytes;

    private FolderScanner(Path root, Selection selection, long maxEntries) {
        this.root = root;
        this.selection = selection;
        this.maxEntries = Math.min(maxEntries, MAX_ENTRIES);
    }

    public static Snapshot scan(Path folder, Selection selection, long maxEntries) throws IOException {
        FolderScanner scanner = new FolderScanner(folder.toRealPath(), selection, maxEntries);
        scanner.visit("");
        return new Snapshot(scanner.root, scanner.entries, scanner.escapingLinks, scanner.specialFiles);
    }

    private void visit(String prefix) throws IOException {
        for (Chosen child : childrenOf(prefix)) {
            if (child.choice() == Selection.Choice.TAKE) {
                take(child.entry());
            }
            if (child.entry().kind() == Entry.Kind.FOLDER) {
                visit(child.entry().path() + "/");
            }
        }
    }

    private List<Chosen> childrenOf(String prefix) throws IOException {
        List<Chosen> children = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(root.resolve(prefix))) {
            for (Path file : files) {
                choose(file, prefix).ifPresent(children::add);
            }
        } catch (DirectoryIteratorException e) {
            throw requireNonNull(e.getCause());
        } catch (NoSuchFileException e) {
            throw new ArchiveException.FileChanged(prefix);
        }
        children.sort(comparing(child -> child.entry().path()));
        return children;
    }

    private Optional<Chosen> choose(Path file, String prefix) throws IOException {
        Entry entry;
        try {
            entry = Entry.read(file, prefix + file.getFileName());
        } catch (NoSuchFileException justDeleted) {
            return Optional.empty();
        }
        boolean isFolder = entry.kind() == Entry.Kind.FOLDER;
        Selection.Choice choice = selection.choose(entry.path(), isFolder);
        if (choice == Selection.Choice.SKIP || (choice == Selection.Choice.SEARCH && !isFolder)) {
            return Optional.empty();
        }
        checkName(file, entry.path());
        if (choice == Selection.Choice.TAKE) {
            if (++count > maxEntries) {
                throw new ArchiveException(String.format(
                        Locale.ROOT,
                        "there are more files and folders than the limit of %,d, which was reached in %s",
                        maxEntries,
                        Text.quote(prefix.isEmpty() ? "." : prefix)));
            }
            countPath(entry.path());
        }
        return Optional.of(new Chosen(entry, choice));
    }

    private void take(Entry entry) throws IOException {
        switch (entry.kind()) {
            case FILE, FOLDER -> entries.add(entry);
            case SPECIAL -> specialFiles.add(entry.path());
            case LINK -> {
                Optional<String> target = Links.plainTargetOf(root, entry.path());
                if (target.isPresent()) {
                    countPath(target.get());
                    entries.add(entry.linkingTo(target.get()));
                } else {
                    escapingLinks.add(entry.path());
                }
            }
        }
    }

    private void countPath(String path) throws ArchiveException {
        pathBytes += path.getBytes(UTF_8).length;
        if (pathBytes > MAX_PATH_BYTES) {
            throw new ArchiveException("the files' paths together are past the limit of 10 MB");
        }
    }

    /** Java replaces the bytes that it cannot decode, so such a name no longer leads to its file. */
    private void checkName(Path file, String path) throws ArchiveException {
        boolean isText;
        try {
            isText = root.resolve(path).equals(file);
        } catch (InvalidPathException e) {
            isText = false;
        }
        if (!isText) {
            throw new ArchiveException("the name " + Text.quote(path) + " is not in UTF-8");
        }
    }
}
