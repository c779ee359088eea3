package io.muster.archive;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import io.muster.api.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The list of what to take from a folder.
 *
 * @param root a real path
 * @param entries in the archive's order
 * @param escapingLinks the paths of links that were left out because they lead out of the folder
 * @param specialFiles the paths of sockets, pipes and devices, which were left out
 */
public record Snapshot(Path root, List<Entry> entries, List<String> escapingLinks, List<String> specialFiles) {
    private static final int NAMED = 3;

    public long bytes() {
        return entries.stream().mapToLong(Entry::size).sum();
    }

    /** Returns the number of files and links. */
    public long fileCount() {
        return entries.stream()
                .filter(entry -> entry.kind() != Entry.Kind.FOLDER)
                .count();
    }

    /** Returns, for example, "12 files, 1.5 MiB". */
    public String summary() {
        return Text.count(fileCount(), "file") + ", " + Sizes.describe(bytes());
    }

    /** Returns a number that differs once any entry has been added, changed or removed. */
    public long version() {
        return entries.stream().mapToLong(Entry::fingerprint).reduce(0, (sum, next) -> 31 * sum + next);
    }

    public Snapshot without(Predicate<Entry> unwanted) {
        return new Snapshot(root, entries.stream().filter(unwanted.negate()).toList(), escapingLinks, specialFiles);
    }

    /** Keeps only whether a file is executable, so that the digest does not depend on a umask. */
    public Snapshot withUsualPermissions() {
        return new Snapshot(
                root, entries.stream().map(Entry::withUsualPermissions).toList(), escapingLinks, specialFiles);
    }

    /** Throws if a link had to be left out. */
    public void checkLinks() throws IOException {
        if (!escapingLinks.isEmpty()) {
            String first = escapingLinks.get(0);
            int others = escapingLinks.size() - 1;
            throw new ArchiveException("the link " + Text.quote(first) + " leads out of the folder, to "
                    + Text.quote(Files.readSymbolicLink(root.resolve(first)).toString())
                    + (others == 0 ? "" : " (and " + others + " more)"));
        }
    }

    /** Throws if {@code size}, which is that of the files or of their archive, is past the limit. */
    public void checkSize(long size, long maxBytes) throws ArchiveException {
        if (size > maxBytes) {
            throw new ArchiveException("the files take " + Sizes.describe(size) + ", past the limit of "
                    + Sizes.describe(maxBytes) + "; " + describeLargest());
        }
    }

    public String describeLargest() {
        return "the largest: "
                + entries.stream()
                        .filter(entry -> entry.kind() == Entry.Kind.FILE)
                        .sorted(comparingLong(Entry::size).reversed())
                        .limit(NAMED)
                        .map(entry -> Text.quote(entry.path()) + " (" + Sizes.describe(entry.size()) + ")")
                        .collect(joining(", "));
    }

    /** Says what a copy lacks that its user may expect to find in it. */
    public List<String> warnings() throws IOException {
        List<String> warnings = new ArrayList<>();
        if (!specialFiles.isEmpty()) {
            warnings.add("sockets, pipes and devices are left out: " + quoted(specialFiles));
        }
        List<String> broken = linksToWhatIsLeftOut();
        if (!broken.isEmpty()) {
            warnings.add("these links lead to files that are left out: " + quoted(broken));
        }
        return warnings;
    }

    private List<String> linksToWhatIsLeftOut() throws IOException {
        List<String> links = entries.stream()
                .filter(entry -> entry.kind() == Entry.Kind.LINK)
                .map(Entry::path)
                .filter(path -> Files.exists(root.resolve(path)))
                .toList();
        List<String> broken = new ArrayList<>();
        Set<String> taken =
                links.isEmpty() ? Set.of() : entries.stream().map(Entry::path).collect(Collectors.toSet());
        for (String link : links) {
            Path end = root.resolve(link).toRealPath();
            if (!end.equals(root) && !taken.contains(root.relativize(end).toString())) {
                broken.add(link);
            }
        }
        return broken;
    }

    private static String quoted(List<String> paths) {
        return Text.list(paths.stream().map(Text::quote).toList(), NAMED);
    }
}
