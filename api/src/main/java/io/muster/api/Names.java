package io.muster.api;

import java.security.SecureRandom;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The rule for the ids of jobs and the names of pools and queues, which are safe in a path, a URL or a label. */
public final class Names {
    /** The pool and the queue of a job that names none. */
    public static final String DEFAULT = "default";

    private static final String RULE = "[A-Za-z0-9][A-Za-z0-9._-]{0,127}";
    private static final int LONGEST = 128;

    private Names() {}

    /** Spelled out, because a regular expression here shows in the simulator's profile. */
    public static boolean isValid(String name) {
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            boolean alphanumeric = c < 128 && Character.isLetterOrDigit(c);
            if (!alphanumeric && (i == 0 || "._-".indexOf(c) < 0)) {
                return false;
            }
        }
        return !name.isEmpty() && name.length() <= LONGEST;
    }

    public static void check(String field, @Nullable String name) {
        if (name != null && !isValid(name)) {
            InvalidInputException.check(false, field, Text.quote(name) + " must match " + RULE);
        }
    }

    /** A secret's name is that of a file and of a variable. */
    public static void checkSecret(String field, String name) {
        InvalidInputException.check(
                name.matches("(?!MUSTER_)[A-Za-z_]\\w{0,127}"),
                field,
                "must be names of variables, such as HF_TOKEN, that do not start with MUSTER_");
    }

    /** 64 random bits, so that two clients never draw the same. */
    public static String newJobId() {
        return "j" + HexFormat.of().toHexDigits(Randomness.SOURCE.nextLong());
    }

    /** Loaded only by those who make ids. */
    private static final class Randomness {
        static final SecureRandom SOURCE = new SecureRandom();
    }
}
