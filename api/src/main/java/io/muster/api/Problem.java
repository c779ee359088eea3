package io.muster.api;

/**
 * An HTTP error, as RFC 9457 describes it.
 *
 * @param reason a code for programs; for bad input, the name of a {@link Refusal}
 */
public record Problem(String type, String title, int status, String detail, String reason) {
    public static final String CONTENT_TYPE = "application/problem+json";
}
