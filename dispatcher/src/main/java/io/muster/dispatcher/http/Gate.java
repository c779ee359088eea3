package io.muster.dispatcher.http;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Problem;
import io.muster.api.agent.AgentProtocol;
import io.muster.api.job.JobFile;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;

/** Turns away, before their body is read, the requests that lack the token or are too large. */
@Singleton
final class Gate {
    /** Above Quarkus's own check of the body's size, which answers without a problem document. */
    private static final int PRIORITY = 10_000;

    private final Provider<AdminToken> token;

    Gate(Provider<AdminToken> token) {
        this.token = token;
    }

    void register(@Observes Filters filters) {
        filters.register(this::check, PRIORITY);
    }

    private void check(RoutingContext context) {
        String path = context.normalizedPath();
        // All that is not known to be open is closed. Agents show credentials of their own.
        if (path.startsWith("/q/") || path.startsWith(AgentProtocol.WORKERS_PATH)) {
            context.next();
        } else if (!token.get().isIn(context.request().getHeader("Authorization"))) {
            refuse(
                    context.response().putHeader("WWW-Authenticate", "Bearer"),
                    Problems.of(
                            401,
                            "UNAUTHORIZED",
                            "this needs the header 'Authorization: Bearer TOKEN' with the service's token"));
        } else {
            checkLength(context);
        }
    }

    private static void checkLength(RoutingContext context) {
        try {
            JobFile.checkSize(
                    Long.parseLong(requireNonNullElse(context.request().getHeader("Content-Length"), "0")));
        } catch (InvalidInputException e) {
            refuse(context.response(), Problems.of(e));
            return;
        }
        context.next();
    }

    private static void refuse(HttpServerResponse response, Problem problem) {
        response.setStatusCode(problem.status())
                .putHeader("Content-Type", Problem.CONTENT_TYPE)
                .end(Buffer.buffer(Json.write(problem)));
    }
}
