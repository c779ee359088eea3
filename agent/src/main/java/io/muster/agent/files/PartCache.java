package io.muster.agent.files;

import io.muster.api.files.Digests;
import io.muster.api.files.Manifest;
import io.muster.archive.PackedFolder;
import io.muster.archive.PartSource;
import io.muster.protocol.CacheReport;
import io.muster.protocol.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps on the worker's disk the parts that its tasks used last. A part serves only the queue that it was fetched for.
 * A part that is lost or damaged, or that cannot be written, is fetched again.
 */
final class PartCache {
    /** The cache never takes the last of a disk from the tasks. */
    private static final long MIN_FREE_BYTES = 1L << 30;

    /** A part counts for at least this much, which bounds the index in memory. */
    private static final int MIN_COUNTED_BYTES = 64 << 10;

    private record Kept(int bytes, long checksum, int fingerprint) {
        int countedBytes() {
            return Math.max(bytes, MIN_COUNTED_BYTES);
        }
    }

    private final Path folder;
    private final long maxBytes;

    /** The least recently used part comes first. */
    private final Map<Path, Kept> index = new LinkedHashMap<>(16, 0.75f, true);

    private final FetchRate rate = new FetchRate();
    private long usedBytes;
    private long version;
    private @Nullable CacheReport report;

    PartCache(Path folder, long maxBytes) {
        this.folder = folder;
        this.maxBytes = maxBytes;
    }

    /**
     * Returns a source for one task. Its parts do not evict each other: a folder that is larger than the cache keeps its
     * start there, and would otherwise keep nothing that the next task can use.
     */
    PartSource over(PartSource remote, String queue) {
        Set<Path> inUse = new HashSet<>();
        return part -> {
            Path file = fileOf(queue, part);
            inUse.add(file);
            Optional<byte[]> cached = read(file);
            if (cached.isPresent()) {
                return cached.get();
            }
            long askedAt = System.nanoTime();
            byte[] content = remote.get(part);
            // Writing the part is not counted, as a worker that holds it takes about as long to read it.
            measure(content.length, System.nanoTime() - askedAt);
            write(file, content, CacheReport.fingerprint(queue, part.digest()), inUse);
            return content;
        };
    }

    /** Rises whenever the {@link #report} changes. */
    synchronized long version() {
        return version;
    }

    synchronized CacheReport report() {
        if (report == null || report.version() != version) {
            report = CacheReport.of(
                    version, index.values().stream().map(Kept::fingerprint).toList(), rate.bytesPerSecond());
        }
        return report;
    }

    synchronized void delete() {
        version++;
        index.clear();
        usedBytes = 0;
        try {
            Folders.delete(folder);
        } catch (IOException e) {
            System.err.println("cannot delete the cache of files: " + e);
        }
    }

    private Path fileOf(String queue, Manifest.Part part) {
        return folder.resolve(queue).resolve(part.digest().substring(Digests.PREFIX.length()));
    }

    private synchronized Optional<byte[]> read(Path file) {
        Kept kept = index.get(file);
        if (kept == null) {
            return Optional.empty();
        }
        try {
            byte[] content = Files.size(file) == kept.bytes() ? Files.readAllBytes(file) : new byte[0];
            if (content.length > 0 && PackedFolder.checksum(content, content.length) == kept.checksum()) {
                return Optional.of(content);
            }
        } catch (IOException e) {
            System.err.println("cannot read a cached part: " + e);
        }
        index.remove(file);
        forget(file, kept);
        return Optional.empty();
    }

    private synchronized void measure(int bytes, long nanos) {
        rate.add(bytes, nanos);
    }

    private synchronized void write(Path file, byte[] content, int fingerprint, Set<Path> inUse) {
        version++;
        if (index.isEmpty()) {
            // An earlier agent in this folder may have left parts that no index knows.
            delete();
        }
        Kept kept = new Kept(content.length, PackedFolder.checksum(content, content.length), fingerprint);
        try {
            Files.createDirectories(file.getParent());
            if (!index.containsKey(file) && makeRoom(kept.countedBytes(), inUse)) {
                index.put(file, kept);
                usedBytes += kept.countedBytes();
                Files.write(file, content);
            }
        } catch (IOException e) {
            System.err.println("cannot cache a part: " + e);
        }
    }

    private boolean makeRoom(int bytes, Set<Path> inUse) {
        Iterator<Map.Entry<Path, Kept>> oldestFirst = index.entrySet().iterator();
        while (usedBytes + bytes > maxBytes || folder.toFile().getUsableSpace() < MIN_FREE_BYTES + bytes) {
            Map.Entry<Path, Kept> oldest = oldestFirst.hasNext() ? oldestFirst.next() : null;
            if (oldest == null || inUse.contains(oldest.getKey())) {
                return false;
            }
            forget(oldest.getKey(), oldest.getValue());
            oldestFirst.remove();
        }
        return true;
    }

    private void forget(Path file, Kept kept) {
        version++;
        usedBytes -= kept.countedBytes();
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            System.err.println("cannot delete a cached part: " + e);
        }
    }
}
