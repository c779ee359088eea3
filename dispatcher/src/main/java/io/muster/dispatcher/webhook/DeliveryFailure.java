package io.muster.dispatcher.webhook;

import java.time.Duration;

/**
 * Why one try did not deliver a message.
 *
 * @param cause text for the log, which holds no part of the address or of the answer's body
 * @param retryAfter how long the endpoint asked to be left alone, or zero
 */
record DeliveryFailure(Kind kind, String cause, Duration retryAfter) {
    enum Kind {
        /** Another try may succeed. */
        TEMPORARY,
        /** The endpoint did not answer, so a try may take the whole timeout. */
        NO_ANSWER,
        /** The endpoint said that it will never take this message. */
        PERMANENT
    }

    static DeliveryFailure of(Kind kind, String cause) {
        return new DeliveryFailure(kind, cause, Duration.ZERO);
    }
}
