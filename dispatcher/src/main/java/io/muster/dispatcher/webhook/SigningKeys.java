package io.muster.dispatcher.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.muster.api.InvalidInputException;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs requests by the symmetric scheme of Standard Webhooks. Several keys let a receiver change over with no gap. */
final class SigningKeys {
    private static final String PREFIX = "whsec_";
    private static final String ALGORITHM = "HmacSHA256";
    private static final int MIN_KEY_BYTES = 24;
    private static final int MAX_KEY_BYTES = 64;
    private static final int MAX_KEYS = 4;

    private final List<SecretKeySpec> keys;

    private SigningKeys(List<SecretKeySpec> keys) {
        this.keys = keys;
    }

    /** Reads one key from each line. */
    static SigningKeys parse(String text) {
        List<SecretKeySpec> keys = text.lines()
                .filter(line -> !line.isBlank())
                .map(SigningKeys::parseKey)
                .toList();
        InvalidInputException.check(
                !keys.isEmpty() && keys.size() <= MAX_KEYS, "it", "must hold from 1 to " + MAX_KEYS + " keys");
        return new SigningKeys(keys);
    }

    /** Returns the value of the header {@code webhook-signature}. */
    String sign(String id, long timestamp, byte[] body) {
        byte[] metadata = (id + "." + timestamp + ".").getBytes(UTF_8);
        return keys.stream()
                .map(key -> "v1," + Base64.getEncoder().encodeToString(hmac(key, metadata, body)))
                .collect(joining(" "));
    }

    private static byte[] hmac(SecretKeySpec key, byte[] metadata, byte[] body) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            mac.update(metadata);
            return mac.doFinal(body);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static SecretKeySpec parseKey(String line) {
        String text = line.strip();
        try {
            byte[] key = text.startsWith(PREFIX) ? Base64.getDecoder().decode(text.substring(PREFIX.length())) : null;
            if (key != null && key.length >= MIN_KEY_BYTES && key.length <= MAX_KEY_BYTES) {
                return new SecretKeySpec(key, ALGORITHM);
            }
        } catch (IllegalArgumentException notBase64) {
            // The decoder's message would quote a character of the key.
        }
        throw new InvalidInputException("a key must be " + PREFIX + " and then 24 to 64 random bytes in base64");
    }
}
