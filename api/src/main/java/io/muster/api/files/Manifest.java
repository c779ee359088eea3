package io.muster.api.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/**
 * Describes one stored folder. Its parts, in order, make up the folder's archive, which the service never opens.
 *
 * @param parts at most {@link #MAX_PARTS}. A part may occur more than once, and an empty folder may have none
 * @param unpackedBytes the sum of the files' sizes, as the sender states it
 * @param files the number of files, folders and links, as the sender states it
 */
public record Manifest(List<Part> parts, long unpackedBytes, long files) {
    public static final int MAX_PART_BYTES = 4 << 20;
    public static final int MAX_PARTS = 20_000;

    /** About what each part adds to a manifest as JSON. */
    public static final int JSON_BYTES_PER_PART = 100;

    /** A piece of an archive, of 1 to {@link #MAX_PART_BYTES} bytes. */
    public record Part(String digest, int bytes) {}

    /**
     * Returns the name of the folder, which a job's {@code upload} holds. It is the digest of a text and not of the
     * JSON, so that it does not depend on who wrote the JSON.
     */
    public String digest() {
        StringBuilder text = new StringBuilder("muster manifest 1\n" + unpackedBytes + " " + files + "\n");
        parts.forEach(part ->
                text.append(part.digest()).append(' ').append(part.bytes()).append('\n'));
        return Digests.of(text.toString().getBytes(UTF_8));
    }

    /** Returns the size of the archive. */
    public long archiveBytes() {
        return parts.stream().mapToLong(Part::bytes).sum();
    }
}
