package io.muster.dispatcher.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Derives each worker's credential from one key, so that nothing need be stored for it to survive a restart. */
public final class WorkerCredentials {
    private static final String ALGORITHM = "HmacSHA256";

    private final SecretKeySpec key;

    public WorkerCredentials(String key) {
        this.key = new SecretKeySpec(key.getBytes(UTF_8), ALGORITHM);
    }

    String of(String worker) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            return HexFormat.of().formatHex(mac.doFinal(worker.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
