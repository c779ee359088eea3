package io.muster.api.files;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A digest names content. It is {@code sha256:} and 64 hexadecimal digits in lower case. */
public final class Digests {
    public static final String PREFIX = "sha256:";

    private static final Pattern FORM = Pattern.compile(PREFIX + "[0-9a-f]{64}");

    private Digests() {}

    public static String of(byte[] content) {
        return of(content, 0, content.length);
    }

    public static String of(byte[] content, int offset, int length) {
        try {
            MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
            sha256.update(content, offset, length);
            return PREFIX + HexFormat.of().formatHex(sha256.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The prefix and the first 12 digits, which are enough for a person to tell digests apart. */
    public static String abbreviate(String digest) {
        return digest.substring(0, Math.min(digest.length(), PREFIX.length() + 12));
    }

    public static boolean isValid(@Nullable String text) {
        return text != null && FORM.matcher(text).matches();
    }

    public static void check(String field, @Nullable String text) {
        if (!isValid(text)) {
            InvalidInputException.check(
                    false,
                    field,
                    Text.quote(String.valueOf(text))
                            + " is not a digest, which is sha256: and 64 hexadecimal digits in lower case");
        }
    }
}
