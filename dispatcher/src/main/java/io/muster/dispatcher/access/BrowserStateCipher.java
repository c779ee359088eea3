package io.muster.dispatcher.access;

import com.nimbusds.jose.EncryptionMethod;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWEAlgorithm;
import com.nimbusds.jose.JWEHeader;
import com.nimbusds.jose.JWEObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.DirectDecrypter;
import com.nimbusds.jose.crypto.DirectEncrypter;
import io.muster.api.Json;
import io.muster.protocol.Hmac;
import java.text.ParseException;
import java.util.HexFormat;
import java.util.Optional;

/**
 * Encrypts a value that a browser keeps for the service. The browser can neither read nor change it, and every
 * dispatcher with the same key can open it.
 */
final class BrowserStateCipher<T> {
    private final Class<T> type;
    private final byte[] key;

    /** A value opens only for the purpose that it was sealed for. */
    BrowserStateCipher(Class<T> type, String sharedKey, String purpose) {
        this.type = type;
        this.key = HexFormat.of().parseHex(Hmac.of(sharedKey, purpose));
    }

    String seal(T value) {
        JWEObject sealed = new JWEObject(
                new JWEHeader(JWEAlgorithm.DIR, EncryptionMethod.A256GCM), new Payload(Json.write(value)));
        try {
            sealed.encrypt(new DirectEncrypter(key));
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
        return sealed.serialize();
    }

    Optional<T> open(String text) {
        try {
            JWEObject sealed = JWEObject.parse(text);
            sealed.decrypt(new DirectDecrypter(key));
            return Optional.of(Json.read(sealed.getPayload().toBytes(), type));
        } catch (ParseException | JOSEException | RuntimeException e) {
            return Optional.empty();
        }
    }
}
