package io.muster.api;

/** The reasons for refusing input. The name is the {@code reason} of a Kafka rejection or of a {@link Problem}. */
public enum Refusal {
    MALFORMED,
    INVALID,
    UNKNOWN_FIELD,
    TOO_LARGE,
    REQUEST_TOO_LARGE,
    TOO_WIDE,
    UNKNOWN_POOL,
    UNKNOWN_QUEUE,
    WRONG_TOPIC,
    FORBIDDEN,
    ID_CONFLICT,
    UNKNOWN_JOB,
    OUTPUT_EXPIRED,
    SESSION_ENDED,
    FULL,
    UNSUPPORTED,
    UNKNOWN_DEPENDENCY,
    DEPENDENCY_CYCLE,
    DEADLINE,
    WRONG_STATE,
    PARTLY_RETRIED,
    UNKNOWN_UPLOAD,
    UNKNOWN_FILE,
    MISSING_PARTS,
    STORE_FULL,
    UNKNOWN_RESERVATION,
    INVALID_RESERVATION,
    CANNOT_RESERVE
}
