package io.muster.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/** Writes a snapshot as a POSIX tar archive. It records no times and no owners, so equal folders give equal bytes. */
final class TarWriter {
    private final Snapshot snapshot;
    private final TarArchiveOutputStream tar;
    private final byte[] buffer = new byte[64 << 10];
    private String current = "";

    TarWriter(Snapshot snapshot, OutputStream out) {
        this.snapshot = snapshot;
        tar = new TarArchiveOutputStream(out, UTF_8.name());
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
        tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
        tar.setAddPaxHeadersForNonAsciiNames(true);
    }

    /** Closes the stream, unless it fails. */
    void write() throws IOException {
        for (Entry entry : snapshot.entries()) {
            current = entry.path();
            tar.putArchiveEntry(headerOf(entry));
            if (entry.kind() == Entry.Kind.FILE) {
                copy(entry);
            }
            tar.closeArchiveEntry();
        }
        tar.close();
    }

    /** Returns the path of the entry that is being written. */
    String current() {
        return current;
    }

    private static TarArchiveEntry headerOf(Entry entry) {
        TarArchiveEntry header = switch (entry.kind()) {
            case FOLDER -> new TarArchiveEntry(entry.path() + "/", TarConstants.LF_DIR);
            case LINK -> new TarArchiveEntry(entry.path(), TarConstants.LF_SYMLINK);
            default -> new TarArchiveEntry(entry.path(), TarConstants.LF_NORMAL);
        };
        header.setModTime(0);
        header.setMode(entry.mode());
        header.setSize(entry.size());
        header.setLinkName(entry.target());
        return header;
    }

    private void copy(Entry entry) throws IOException {
        Path file = snapshot.root().resolve(entry.path());
        try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
            for (long left = entry.size(); left > 0; ) {
                int read = in.read(buffer, 0, (int) Math.min(left, buffer.length));
                if (read < 0) {
                    throw new ArchiveException.FileChanged(entry.path());
                }
                tar.write(buffer, 0, read);
                left -= read;
            }
            if (Entry.read(file, entry.path()).fingerprint() != entry.fingerprint()) {
                throw new ArchiveException.FileChanged(entry.path());
            }
        } catch (NoSuchFileException e) {
            throw new ArchiveException.FileChanged(entry.path());
        }
    }
}
