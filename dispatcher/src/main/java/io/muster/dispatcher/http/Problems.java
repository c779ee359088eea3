package io.muster.dispatcher.http;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Problem;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.dispatcher.access.UnknownCallerException;
import io.muster.dispatcher.failure.UnavailableException;
import io.muster.dispatcher.loop.Leadership;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Provider;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.KafkaException;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Turns every failure into a problem document. */
final class Problems {
    private static final Logger LOG = Logger.getLogger(Problems.class);

    private final Provider<Leadership> leadership;

    Problems(Provider<Leadership> leadership) {
        this.leadership = leadership;
    }

    @ServerExceptionMapper
    Response answer(Throwable failure) {
        Problem described = describe(failure);
        // A job or a reservation that is missing from a stale state may still exist.
        boolean inDoubt = Set.of(Refusal.UNKNOWN_JOB.name(), Refusal.UNKNOWN_RESERVATION.name())
                        .contains(described.reason())
                && !leadership.get().isActive();
        Problem problem =
                inDoubt ? describe(new UnavailableException(leadership.get().inactiveReason())) : described;
        Response.ResponseBuilder response = Response.status(problem.status()).entity(Json.write(problem));
        headersOf(problem).forEach(response::header);
        return response.build();
    }

    /**
     * Answers a request that has not reached a resource. It discards the body, so that a client that is still sending
     * gets the answer.
     */
    static void send(RoutingContext context, Problem problem) {
        context.request().resume();
        context.response().headers().addAll(headersOf(problem));
        context.response().setStatusCode(problem.status()).end(Buffer.buffer(Json.write(problem)));
    }

    private static Map<String, String> headersOf(Problem problem) {
        return switch (problem.status()) {
            case 401 -> Map.of("Content-Type", Problem.CONTENT_TYPE, "WWW-Authenticate", "Bearer");
            case 429, 503 -> Map.of("Content-Type", Problem.CONTENT_TYPE, "Retry-After", "1");
            default -> Map.of("Content-Type", Problem.CONTENT_TYPE);
        };
    }

    private static Problem of(int status, String reason, String detail) {
        return new Problem("about:blank", HttpResponseStatus.valueOf(status).reasonPhrase(), status, detail, reason);
    }

    private static Problem of(InvalidInputException refusal) {
        int status = switch (refusal.refusal()) {
            case MALFORMED,
                    INVALID,
                    UNKNOWN_FIELD,
                    TOO_LARGE,
                    TOO_WIDE,
                    UNKNOWN_POOL,
                    UNKNOWN_QUEUE,
                    WRONG_TOPIC,
                    UNSUPPORTED,
                    UNKNOWN_DEPENDENCY,
                    DEPENDENCY_CYCLE,
                    UNKNOWN_UPLOAD,
                    INVALID_RESERVATION,
                    DEADLINE -> 400;
            case FORBIDDEN -> 403;
            case UNKNOWN_JOB, UNKNOWN_FILE, UNKNOWN_RESERVATION -> 404;
            case ID_CONFLICT, WRONG_STATE, PARTLY_RETRIED, MISSING_PARTS, CANNOT_RESERVE -> 409;
            case OUTPUT_EXPIRED, SESSION_ENDED -> 410;
            case REQUEST_TOO_LARGE -> 413;
            case FULL -> 429;
            case STORE_FULL -> 507;
        };
        return of(status, refusal.refusal().name(), refusal.getMessage());
    }

    static Problem describe(Throwable failure) {
        if (failure instanceof CompletionException && failure.getCause() != null) {
            return describe(failure.getCause());
        }
        if (failure instanceof UnknownCallerException) {
            return of(401, "UNAUTHORIZED", Text.rootCauseMessage(failure));
        }
        if (failure instanceof InvalidInputException refusal) {
            return of(refusal);
        }
        if (failure instanceof UnavailableException
                || failure instanceof KafkaException
                || failure instanceof IOException) {
            return of(503, "UNAVAILABLE", Text.rootCauseMessage(failure));
        }
        if (failure instanceof WebApplicationException unrouted) {
            return of(
                    unrouted.getResponse().getStatus(),
                    "NO_ROUTE",
                    "no route takes this method, path and Accept header; /q/openapi lists the routes");
        }
        LOG.error("A request failed", failure);
        return of(500, "INTERNAL", "the service failed; its log has the cause");
    }
}
