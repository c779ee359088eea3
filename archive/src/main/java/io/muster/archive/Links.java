package io.muster.archive;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Keeps links inside their folder.
 *
 * <p>An archive holds only <em>plain</em> links: the target first goes up, no further than the archive's top, and then
 * only down. A link's parents are real folders, so the way up stays inside. Every link on the way down is plain too.
 * So no chain of links can leave the folder, even if several archives are unpacked into it.
 */
final class Links {
    private Links() {}

    /** {@code path} is the link's own, relative to the archive's top. */
    static boolean isPlain(String path, String target) {
        long stepsUpLeft = path.chars().filter(character -> character == '/').count();
        for (String name : target.split("/", -1)) {
            if (name.equals("..")) {
                if (--stepsUpLeft < 0) {
                    return false;
                }
            } else if (!name.isEmpty() && !name.equals(".")) {
                stepsUpLeft = 0;
            }
        }
        return !target.isEmpty() && !target.startsWith("/");
    }

    /**
     * Returns a plain target that leads where this link does, or nothing if that is outside the folder. An absolute link
     * into the folder thus still works in a copy.
     *
     * @param root a real path
     */
    static Optional<String> plainTargetOf(Path root, String path) throws IOException {
        Path link = root.resolve(path);
        Path target = Files.readSymbolicLink(link);
        if (isPlain(path, target.toString())) {
            return Optional.of(target.toString());
        }
        Path parent = requireNonNull(link.getParent());
        Path end = realPathOf(parent.resolve(target));
        if (!end.startsWith(root)) {
            return Optional.empty();
        }
        return Optional.of(end.equals(parent) ? "." : parent.relativize(end).toString());
    }

    /** Resolves as much of the path as exists, since a link may dangle. */
    private static Path realPathOf(Path path) throws IOException {
        return Files.exists(path)
                ? path.toRealPath()
                : realPathOf(requireNonNull(path.getParent()))
                        .resolve(path.getFileName())
                        .normalize();
    }
}
