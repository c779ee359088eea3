package io.muster.archive;

import io.muster.api.files.Digests;
import io.muster.api.files.Manifest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32C;

/**
 * A snapshot with the manifest of its archive. The archive itself is never kept: the files are read once to name the
 * parts, and again only if the store lacks some.
 */
public final class PackedFolder {
    /** Hears of the bytes that have been read since its last call. It may throw to stop the work. */
    public interface Progress {
        void advance(long bytes) throws IOException;
    }

    /** Stores one part. */
    public interface PartSink {
        void put(String digest, byte[] content) throws IOException;
    }

    private final Snapshot snapshot;
    private final Manifest manifest;

    /** These show that the second reading gives the same parts, at a small share of the digests' cost. */
    private final List<Long> checksums;

    private PackedFolder(Snapshot snapshot, Manifest manifest, List<Long> checksums) {
        this.snapshot = snapshot;
        this.manifest = manifest;
        this.checksums = checksums;
    }

    /** Reads the files. {@code maxBytes} limits both them and their archive. */
    public static PackedFolder of(Snapshot snapshot, long maxBytes, Progress progress) throws IOException {
        snapshot.checkSize(snapshot.bytes(), maxBytes);
        List<Manifest.Part> parts = new ArrayList<>();
        List<Long> checksums = new ArrayList<>();
        if (!snapshot.entries().isEmpty()) {
            new TarWriter(snapshot, new PartCutter((buffer, length) -> {
                        parts.add(new Manifest.Part(Digests.of(buffer, 0, length), length));
                        checksums.add(checksum(buffer, length));
                        progress.advance(length);
                    }))
                    .write();
        }
        Manifest manifest =
                new Manifest(parts, snapshot.bytes(), snapshot.entries().size());
        snapshot.checkSize(manifest.archiveBytes(), maxBytes);
        return new PackedFolder(snapshot, manifest, checksums);
    }

    /** Returns a checksum that finds accidents, and not forgeries. */
    public static long checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return crc.getValue();
    }

    public Manifest manifest() {
        return manifest;
    }

    /** Returns each part's digest once. */
    public List<String> digests() {
        return manifest.parts().stream().map(Manifest.Part::digest).distinct().toList();
    }

    public long bytesOf(Collection<String> digests) {
        Set<String> wanted = new HashSet<>(digests);
        return manifest.parts().stream()
                .distinct()
                .filter(part -> wanted.contains(part.digest()))
                .mapToLong(Manifest.Part::bytes)
                .sum();
    }

    /** Gives the sink each of these parts once. */
    public void send(Collection<String> digests, PartSink sink) throws IOException {
        if (!digests.isEmpty()) {
            new Sender(digests, sink).writer.write();
        }
    }

    private final class Sender implements PartCutter.Receiver {
        private final TarWriter writer = new TarWriter(snapshot, new PartCutter(this));
        private final Set<String> unsent;
        private final PartSink sink;
        private int index;

        Sender(Collection<String> digests, PartSink sink) {
            this.unsent = new HashSet<>(digests);
            this.sink = sink;
        }

        @Override
        public void accept(byte[] buffer, int length) throws IOException {
            if (index == checksums.size() || checksums.get(index) != checksum(buffer, length)) {
                throw new ArchiveException.FileChanged(writer.current());
            }
            String digest = manifest.parts().get(index++).digest();
            if (unsent.remove(digest)) {
                sink.put(digest, Arrays.copyOf(buffer, length));
            }
        }
    }
}
