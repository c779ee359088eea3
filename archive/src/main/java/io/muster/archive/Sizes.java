package io.muster.archive;

import io.muster.api.Quantities;

/** Formats the sizes of files for messages. */
public final class Sizes {
    private Sizes() {}

    /** Returns, for example, "512 B" or "1.5 MiB". */
    public static String describe(long bytes) {
        return bytes < 1024
                ? bytes + " B"
                : Quantities.describeMemory(bytes).replaceFirst("(?<=\\d)(?=[A-Z])", " ") + "B";
    }
}
