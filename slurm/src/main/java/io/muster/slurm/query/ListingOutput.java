package io.muster.slurm.query;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Standard output, in UTF-8 whatever the locale, and buffered because a listing may have a million lines. */
public final class ListingOutput implements AutoCloseable {
    private static final int BUFFER_CHARS = 1 << 15;

    private final StringBuilder buffer = new StringBuilder();

    public void line(String text) {
        buffer.append(text).append('\n');
        if (buffer.length() > BUFFER_CHARS) {
            close();
        }
    }

    /** Whether the reader has gone, as {@code head} does. */
    boolean isBroken() {
        return System.out.checkError();
    }

    /** Writes what is buffered. */
    @Override
    public void close() {
        System.out.writeBytes(buffer.toString().getBytes(UTF_8));
        System.out.flush();
        buffer.setLength(0);
    }
}
