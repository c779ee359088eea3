package io.muster.dispatcher.exec;

import io.muster.api.InvalidInputException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Holds the frames of one direction of a session, between one writer and one reader.
 *
 * <p>Both name the position in the stream at which they are, so either may repeat a call whose answer was lost. Frames
 * are dropped when the reader asks for what follows them. While the buffer is full it takes no more, which slows the
 * writer down to the reader.
 */
final class FrameBuffer {
    static final int CAPACITY_BYTES = 128 << 10;

    /** Each write costs an array, so many small ones fill the buffer too. */
    private static final int MAX_WRITES = 1024;

    private final Duration maxWait;
    private final Deque<byte[]> writes = new ArrayDeque<>();
    private long start;
    private long end;
    private boolean closed;

    /** Completes at the next change. A new one also releases any earlier call of the same side. */
    private CompletableFuture<Boolean> reader = new CompletableFuture<>();

    private CompletableFuture<Boolean> writer = new CompletableFuture<>();

    FrameBuffer(Duration maxWait) {
        this.maxWait = maxWait;
    }

    /** Completes with the position after all that has been taken. If there is no room, it first waits for some. */
    synchronized CompletableFuture<Long> write(long position, byte[] frames) {
        if (frames.length == 0 || closed || position + frames.length == end) {
            return CompletableFuture.completedFuture(end);
        }
        InvalidInputException.check(position == end, "position", "must be " + end + ", where the last write ended");
        if (end - start >= CAPACITY_BYTES || writes.size() >= MAX_WRITES) {
            writer = waitInPlaceOf(writer);
            return writer.thenApply(woken -> position);
        }
        append(frames);
        return CompletableFuture.completedFuture(end);
    }

    /** Completes with the frames from the position on. It waits for some, and gives none if none come in time. */
    synchronized CompletableFuture<byte[]> read(long position) {
        InvalidInputException.check(position <= end, "position", "is past the " + end + " bytes written so far");
        while (!writes.isEmpty() && start + writes.getFirst().length <= position) {
            start += writes.removeFirst().length;
            writer.complete(true);
        }
        InvalidInputException.check(position == start, "position", "must be where the last read began or ended");
        if (!writes.isEmpty() || closed) {
            return CompletableFuture.completedFuture(framesFrom(position));
        }
        reader = waitInPlaceOf(reader);
        return reader.thenApply(woken -> framesFrom(position));
    }

    /** Appends the last frames whether or not there is room, and ends every wait. */
    synchronized void close(byte[] last) {
        closed = true;
        append(last);
        writer.complete(true);
    }

    synchronized boolean isDrained(long position) {
        return closed && position >= end;
    }

    private void append(byte[] frames) {
        if (frames.length > 0) {
            writes.add(frames);
            end += frames.length;
        }
        reader.complete(true);
    }

    private synchronized byte[] framesFrom(long position) {
        if (position != start) {
            return new byte[0];
        }
        ByteBuffer frames = ByteBuffer.allocate((int) (end - start));
        writes.forEach(frames::put);
        return frames.array();
    }

    private CompletableFuture<Boolean> waitInPlaceOf(CompletableFuture<Boolean> earlier) {
        earlier.complete(false);
        return new CompletableFuture<Boolean>().completeOnTimeout(false, maxWait.toMillis(), TimeUnit.MILLISECONDS);
    }
}
