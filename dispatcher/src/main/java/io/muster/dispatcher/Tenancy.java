package io.muster.dispatcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/**
 * This service's place among those that use one data folder. Dispatchers of the same Kafka topics may share one, so
 * that either can take over the other's local workers. Each holds one byte of a lock file.
 */
final class Tenancy {
    private static final int PLACES = 16;

    private final FileChannel file;
    private final FileLock own;

    private Tenancy(FileChannel file, FileLock own) {
        this.file = file;
        this.own = own;
    }

    /** {@code cluster} says which topics it serves; nothing, if others serve different ones. */
    static Optional<Tenancy> take(Path lockFile, String cluster) throws IOException {
        FileChannel file = FileChannel.open(
                lockFile, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        ByteBuffer wanted = UTF_8.encode(cluster);
        // One newcomer at a time, or two could each take the other for a service that is settled.
        FileLock door = file.lock(PLACES, 1, false);
        try {
            if (isFree(file, 0, PLACES)) {
                file.truncate(0).write(wanted.duplicate(), 0);
            }
            ByteBuffer served = ByteBuffer.allocate((int) file.size());
            file.read(served, 0);
            for (int place = 0; place < PLACES && served.rewind().equals(wanted); place++) {
                FileLock own = file.tryLock(place, 1, false);
                if (own != null) {
                    return Optional.of(new Tenancy(file, own));
                }
            }
            return Optional.empty();
        } finally {
            door.release();
        }
    }

    long place() {
        return own.position();
    }

    synchronized boolean isAlone() {
        try {
            return isFree(file, 0, place()) && isFree(file, place() + 1, PLACES);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Says whether it is the last. If so it keeps its place, so that the folder stays its own until it has exited. */
    synchronized boolean leave() throws IOException {
        FileLock door = file.lock(PLACES, 1, false);
        try {
            boolean last = isAlone();
            if (!last) {
                own.release();
            }
            return last;
        } finally {
            door.release();
        }
    }

    private static boolean isFree(FileChannel file, long from, long to) throws IOException {
        if (from >= to) {
            return true;
        }
        try (FileLock probe = file.tryLock(from, to - from, true)) {
            return probe != null;
        }
    }
}
