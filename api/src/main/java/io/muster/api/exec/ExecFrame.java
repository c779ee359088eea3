package io.muster.api.exec;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One piece of a session's input or output. On the wire it is a byte for its kind, its length in four bytes with the
 * highest first, and its payload.
 */
public final class ExecFrame {
    public static final int MAX_PAYLOAD_BYTES = 64 << 10;
    public static final int HEADER_BYTES = 5;

    /** One write carries whole frames, and at most this many bytes. */
    public static final int MAX_BYTES = HEADER_BYTES + MAX_PAYLOAD_BYTES;

    public static final byte STDIN = 0;
    public static final byte STDOUT = 1;
    public static final byte STDERR = 2;

    /** Ends the standard input of a command without a terminal. It has no payload. */
    public static final byte STDIN_END = 3;

    /** The payload is the terminal's rows and columns, in two bytes each. */
    public static final byte RESIZE = 4;

    /** The last frame of the output. The payload is an {@link ExecEnd} in JSON. */
    public static final byte END = 5;

    private final byte kind;
    private final byte[] payload;

    private ExecFrame(byte kind, byte[] payload) {
        this.kind = kind;
        this.payload = payload;
    }

    /** Returns the frame that carries the first {@code length} bytes of {@code payload}. */
    public static byte[] encode(byte kind, byte[] payload, int length) {
        return ByteBuffer.allocate(HEADER_BYTES + length)
                .put(kind)
                .putInt(length)
                .put(payload, 0, length)
                .array();
    }

    public static byte[] encodeResize(int rows, int columns) {
        ByteBuffer size = ByteBuffer.allocate(2 * Short.BYTES);
        return encode(
                RESIZE, size.putShort((short) rows).putShort((short) columns).array(), size.capacity());
    }

    /** Returns null if the stream ends before the frame begins. */
    public static @Nullable ExecFrame read(InputStream in) throws IOException {
        int kind = in.read();
        if (kind < 0) {
            return null;
        }
        DataInputStream data = new DataInputStream(in);
        int length = data.readInt();
        if (length < 0 || length > MAX_PAYLOAD_BYTES || (kind == RESIZE && length != 2 * Short.BYTES)) {
            throw new IOException("a frame of kind " + kind + " cannot have " + length + " bytes");
        }
        byte[] payload = new byte[length];
        data.readFully(payload);
        return new ExecFrame((byte) kind, payload);
    }

    /** Reads to the end of the stream, and throws if that is inside a frame. */
    public static List<ExecFrame> readAll(InputStream in) throws IOException {
        List<ExecFrame> frames = new ArrayList<>();
        for (ExecFrame frame = read(in); frame != null; frame = read(in)) {
            frames.add(frame);
        }
        return frames;
    }

    public byte kind() {
        return kind;
    }

    public byte[] payload() {
        return payload;
    }
}
