package io.muster.dispatcher.http;

import io.muster.dispatcher.Bearer;
import org.jspecify.annotations.Nullable;

/** The secret that opens the API. */
public final class AdminToken {
    static final String USER = "admin";

    private final String secret;

    public AdminToken(String secret) {
        this.secret = secret;
    }

    boolean isIn(@Nullable String authorization) {
        return Bearer.matches(authorization, secret);
    }
}
