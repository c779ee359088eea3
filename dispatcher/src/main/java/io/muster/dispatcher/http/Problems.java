package io.muster.dispatcher.http;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Problem;
import io.muster.api.Text;
import io.muster.dispatcher.state.UnavailableException;
import io.netty.handler.codec.http.HttpResponseStatus;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.KafkaException;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Turns every failure into a problem document. */
final class Problems {
    private static final Logger LOG = Logger.getLogger(Problems.class);

    @ServerExceptionMapper
    Response answer(Throwable failure) {
        Problem problem = describe(
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure);
        boolean mayPass = problem.status() == 429 || problem.status() == 503;
        return Response.status(problem.status())
                .type(Problem.CONTENT_TYPE)
                .header("Retry-After", mayPass ? "1" : null)
                .entity(Json.write(problem))
                .build();
    }

    static Problem of(int status, String reason, String detail) {
        return new Problem("about:blank", HttpResponseStatus.valueOf(status).reasonPhrase(), status, detail, reason);
    }

    static Problem of(InvalidInputException refusal) {
        int status = switch (refusal.refusal()) {
            case MALFORMED, INVALID, UNKNOWN_FIELD, TOO_LARGE, TOO_WIDE, UNKNOWN_POOL, UNKNOWN_QUEUE, WRONG_TOPIC ->
                400;
            case UNKNOWN_JOB -> 404;
            case ID_CONFLICT -> 409;
            case OUTPUT_EXPIRED -> 410;
            case REQUEST_TOO_LARGE -> 413;
            case FULL -> 429;
        };
        return of(status, refusal.refusal().name(), refusal.getMessage());
    }

    private static Problem describe(Throwable failure) {
        if (failure instanceof InvalidInputException refusal) {
            return of(refusal);
        }
        if (failure instanceof UnavailableException
                || failure instanceof KafkaException
                || failure instanceof IOException) {
            return of(503, "UNAVAILABLE", Text.cause(failure));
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
