package io.muster.dispatcher.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.job.JobSpec;
import io.muster.api.job.SealedEnv;
import io.muster.api.job.SealedEnvRules;
import io.muster.protocol.Hmac;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts and opens the job field {@code sealedEnv}, with AES-GCM. Each pair of a user and a queue has its own key,
 * derived from the one that the dispatchers share.
 *
 * <p>Unlike a {@link BrowserStateCipher}, it derives the nonce from the variables. So the same variables give the same text, and a
 * command that is repeated with the same job id submits the same job.
 */
public final class SealedEnvs {
    private static final String VERSION = "v1.";
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;

    /** No name or value holds this character, and no name holds an equals sign. */
    private static final String SEPARATOR = "\0";

    private final String sharedKey;

    public SealedEnvs(String sharedKey) {
        this.sharedKey = sharedKey;
    }

    public String seal(Map<String, String> variables, String user, String queue) {
        String plain = new TreeMap<>(variables)
                .entrySet().stream()
                        .map(variable -> variable.getKey() + "=" + variable.getValue())
                        .collect(joining(SEPARATOR));
        byte[] nonce = HexFormat.of().parseHex(Hmac.of(keyFor("nonce", user, queue), plain), 0, 2 * NONCE_BYTES);
        try {
            byte[] encrypted = cipher(Cipher.ENCRYPT_MODE, nonce, user, queue).doFinal(plain.getBytes(UTF_8));
            ByteBuffer bytes = ByteBuffer.allocate(NONCE_BYTES + encrypted.length);
            return VERSION
                    + Base64.getUrlEncoder()
                            .withoutPadding()
                            .encodeToString(bytes.put(nonce).put(encrypted).array());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns nothing unless the text was sealed for this user and queue, under the present key. */
    public Optional<Map<String, String>> open(String text, String user, String queue) {
        return decode(text)
                .flatMap(bytes -> decrypt(bytes, user, queue))
                .map(plain -> Stream.of(plain.split(SEPARATOR, -1))
                        .map(variable -> variable.split("=", 2))
                        .collect(toMap(pair -> pair[0], pair -> pair[1])));
    }

    /** Refuses a job of this user whose tasks could not be given its {@code sealedEnv}. The job names its queue. */
    public void check(JobSpec job, String user) {
        String text = job.sealedEnv();
        if (text == null) {
            return;
        }
        InvalidInputException.check(
                !text.equals(SealedEnv.HIDDEN),
                "sealedEnv",
                "is only what a job's view shows in place of the text; seal the variables again");
        SealedEnvRules.checkJob(
                job,
                open(text, user, requireNonNull(job.queue()))
                        .orElseThrow(() -> new InvalidInputException(
                                Refusal.FORBIDDEN,
                                "sealedEnv was not sealed for user " + Text.quote(user) + " and queue " + job.queue()
                                        + " with the service's present key; seal the variables again")));
    }

    private static Optional<byte[]> decode(String text) {
        try {
            return Optional.of(text)
                    .filter(given -> given.startsWith(VERSION))
                    .map(given -> Base64.getUrlDecoder().decode(given.substring(VERSION.length())))
                    .filter(bytes -> bytes.length > NONCE_BYTES + TAG_BYTES);
        } catch (IllegalArgumentException notBase64) {
            return Optional.empty();
        }
    }

    private Optional<String> decrypt(byte[] bytes, String user, String queue) {
        try {
            byte[] plain = cipher(Cipher.DECRYPT_MODE, bytes, user, queue)
                    .doFinal(bytes, NONCE_BYTES, bytes.length - NONCE_BYTES);
            return Optional.of(new String(plain, UTF_8));
        } catch (AEADBadTagException e) {
            return Optional.empty();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private Cipher cipher(int mode, byte[] startingWithNonce, String user, String queue)
            throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                mode,
                new SecretKeySpec(HexFormat.of().parseHex(keyFor("cipher", user, queue)), "AES"),
                new GCMParameterSpec(TAG_BYTES * Byte.SIZE, startingWithNonce, 0, NONCE_BYTES));
        return cipher;
    }

    /** A queue's name has no space, so no two pairs give the same text here. */
    private String keyFor(String use, String user, String queue) {
        return Hmac.of(sharedKey, "sealed-env " + use + " " + queue + " " + user);
    }
}
