package io.muster.archive;

import io.muster.api.files.Manifest;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Random;

/**
 * Cuts a stream into parts at places that the content chooses: wherever a rolling "gear" hash of the last 64 bytes has
 * its top bits clear. An edit thus changes the part that holds it, and seldom the next, even if it moves all that follows.
 * Parts are about 2 MiB on average.
 */
final class PartCutter extends OutputStream {
    private static final int MIN_PART_BYTES = 1 << 20;
    private static final long CUT_BITS = -1L << (Long.SIZE - 20);

    /** Java specifies this generator's values. Other values would give every folder another digest. */
    private static final long[] GEAR = gear(new Random(1));

    /** Receives each part. The buffer is reused afterwards. */
    interface Receiver {
        void accept(byte[] buffer, int length) throws IOException;
    }

    private final Receiver receiver;
    private byte[] buffer = new byte[64 << 10];
    private int length;
    private long hash;

    PartCutter(Receiver receiver) {
        this.receiver = receiver;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
        for (int from = offset, end = offset + count; from < end; ) {
            int stop = Math.min(end, from + Manifest.MAX_PART_BYTES - length);
            int cut = findCut(bytes, from + Math.max(0, MIN_PART_BYTES - length), stop);
            int to = cut < 0 ? stop : cut;
            append(bytes, from, to - from);
            from = to;
            if (cut >= 0 || length == Manifest.MAX_PART_BYTES) {
                endPart();
            }
        }
    }

    @Override
    public void close() throws IOException {
        if (length > 0) {
            endPart();
        }
    }

    /** Returns the position after the byte that ends the part, or -1 if none of these does. */
    private int findCut(byte[] bytes, int from, int to) {
        long rolling = hash;
        for (int i = from; i < to; i++) {
            rolling = (rolling << 1) + GEAR[bytes[i] & 0xff];
            if ((rolling & CUT_BITS) == 0) {
                return i + 1;
            }
        }
        hash = rolling;
        return -1;
    }

    private void append(byte[] bytes, int from, int count) {
        if (length + count > buffer.length) {
            buffer = Arrays.copyOf(buffer, Manifest.MAX_PART_BYTES);
        }
        System.arraycopy(bytes, from, buffer, length, count);
        length += count;
    }

    private void endPart() throws IOException {
        receiver.accept(buffer, length);
        length = 0;
        hash = 0;
    }

    private static long[] gear(Random random) {
        long[] values = new long[256];
        Arrays.setAll(values, index -> random.nextLong());
        return values;
    }
}
