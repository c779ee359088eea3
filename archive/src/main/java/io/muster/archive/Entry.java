package io.muster.archive;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * One file, folder or link, as it was when it was listed.
 *
 * @param path relative to the listed folder, with slashes
 * @param mode the nine permission bits
 * @param size 0 for anything but a file
 * @param version differs once the entry has been changed or replaced
 * @param target empty for anything but a link
 */
public record Entry(String path, Kind kind, int mode, long size, long version, String target) {
    static final int PERMISSION_BITS = 0777;

    private static final int TYPE_BITS = 0170000;

    /** What an entry is. An archive holds no special files, such as sockets and devices. */
    public enum Kind {
        FILE,
        FOLDER,
        LINK,
        SPECIAL
    }

    /** Does not follow a link, and does not read its target. */
    static Entry read(Path file, String path) throws IOException {
        Map<String, Object> stat =
                Files.readAttributes(file, "unix:mode,size,lastModifiedTime,ctime", LinkOption.NOFOLLOW_LINKS);
        int mode = (Integer) requireNonNull(stat.get("mode"));
        Kind kind = switch (mode & TYPE_BITS) {
            case 0100000 -> Kind.FILE;
            case 0040000 -> Kind.FOLDER;
            case 0120000 -> Kind.LINK;
            default -> Kind.SPECIAL;
        };
        // A program can set the time of modification, but not that of the inode's last change.
        long version = 31 * nanos(stat, "lastModifiedTime") + nanos(stat, "ctime");
        long size = kind == Kind.FILE ? (Long) requireNonNull(stat.get("size")) : 0;
        return new Entry(path, kind, mode & PERMISSION_BITS, size, version, "");
    }

    /** Returns a number that tells this entry from others, and from itself after a change. */
    public long fingerprint() {
        return (path.hashCode() * 0x9E3779B97F4A7C15L + size) * 31 + version;
    }

    /** A link's mode means nothing and differs between systems, so it must not reach the digest. */
    Entry linkingTo(String innerTarget) {
        return new Entry(path, kind, PERMISSION_BITS, 0, version, innerTarget);
    }

    Entry withUsualPermissions() {
        boolean isExecutable = kind == Kind.FOLDER || (mode & 0100) != 0;
        return kind == Kind.LINK ? this : new Entry(path, kind, isExecutable ? 0755 : 0644, size, version, target);
    }

    private static long nanos(Map<String, Object> stat, String name) {
        return ((FileTime) requireNonNull(stat.get(name))).to(TimeUnit.NANOSECONDS);
    }
}
