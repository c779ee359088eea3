package io.muster.api;

import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Validates job ids and the names of pools and queues. A valid name is safe in a path, a URL or a label. */
public final class Names {
    /** The pool and the queue of a job that names none. */
    public static final String DEFAULT = "default";

    private static final String RULE = "[A-Za-z0-9][A-Za-z0-9._-]{0,127}";
    private static final int MAX_LENGTH = 128;

    private Names() {}

    /** Checks {@link #RULE} with a loop, because a regular expression here slows the simulator measurably. */
    public static boolean isValid(String name) {
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            boolean alphanumeric = c < 128 && Character.isLetterOrDigit(c);
            if (!alphanumeric && (i == 0 || "._-".indexOf(c) < 0)) {
                return false;
            }
        }
        return !name.isEmpty() && name.length() <= MAX_LENGTH;
    }

    public static void check(String field, @Nullable String name) {
        if (name != null && !isValid(name)) {
            InvalidInputException.check(false, field, Text.quote(name) + " must match " + RULE);
        }
    }

    /** A secret's name is used both as a file name and as a variable name, so it must be valid as either. */
    public static void checkSecret(String field, String name) {
        InvalidInputException.check(
                name.matches("(?!MUSTER_)[A-Za-z_]\\w{0,127}"),
                field,
                "must be names of variables, such as HF_TOKEN, that do not start with MUSTER_");
    }

    /** An id has 64 random bits, so that two clients do not choose the same one. */
    public static String newJobId() {
        return "j" + HexFormat.of().toHexDigits(Randomness.SOURCE.nextLong());
    }

    public static String newReservationId() {
        return "r" + HexFormat.of().toHexDigits(Randomness.SOURCE.nextLong());
    }

    /** Delays creating the slow {@link SecureRandom} until an id is needed. */
    private static final class Randomness {
        static final SecureRandom SOURCE = new SecureRandom();
    }
}
