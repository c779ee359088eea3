package io.muster.dispatcher.agents;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Text;
import io.muster.dispatcher.access.WorkerCredentials;
import io.muster.protocol.AgentFileRoutes;
import io.muster.protocol.AgentProtocol;
import io.muster.protocol.AgentStatus;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.jboss.logging.Logger;

/** The HTTP routes for agents. They are not part of the public API, and never block a thread. */
@Singleton
final class AgentRoutes {
    private static final Logger LOG = Logger.getLogger(AgentRoutes.class);
    private static final String WORKER = AgentProtocol.WORKERS_PATH + ":worker";
    private static final String READS_OWN_BODY = "readsOwnBody";

    private final Provider<AgentSync> agentSync;
    private final Provider<OutputUpload> outputUpload;
    private final Provider<WorkerCredentials> credentials;

    AgentRoutes(
            Provider<AgentSync> agentSync,
            Provider<OutputUpload> outputUpload,
            Provider<WorkerCredentials> credentials) {
        this.agentSync = agentSync;
        this.outputUpload = outputUpload;
        this.credentials = credentials;
    }

    void register(@Observes Router router, ExecCalls execs) {
        router.post(WORKER + "/*").handler(this::authenticate).failureHandler(AgentRoutes::ignoreClosedConnection);
        BodyHandler bodies = BodyHandler.create(false).setBodyLimit(AgentProtocol.MAX_CHUNK_BYTES);
        // The routes for files read their own bodies, which are larger.
        router.post(WORKER + AgentFileRoutes.ROOT + "/*")
                .handler(context -> context.put(READS_OWN_BODY, true).next());
        router.post(WORKER + "/*").handler(context -> {
            if (context.get(READS_OWN_BODY, false)) {
                context.next();
            } else {
                bodies.handle(context);
            }
        });
        router.post(WORKER + AgentProtocol.SYNC).handler(context -> answer(context, this::sync));
        router.post(WORKER + AgentProtocol.LEAVE).handler(context -> answer(context, this::leave));
        router.post(WORKER + AgentProtocol.OUTPUT).handler(context -> answer(context, this::upload));
        router.post(WORKER + ExecCalls.PATH)
                .handler(context -> answer(context, call -> execs.answer(call, bodyOf(call))));
    }

    private void authenticate(RoutingContext context) {
        if (credentials.get().accepts(context.request().getHeader("Authorization"), context.pathParam("worker"))) {
            context.next();
        } else {
            context.response().setStatusCode(401).end();
        }
    }

    /** An agent may exit while it sends a call. Quarkus would log that as an error of the service. */
    private static void ignoreClosedConnection(RoutingContext context) {
        if (!(context.failure() instanceof HttpClosedException)) {
            context.next();
        }
    }

    private CompletableFuture<Consumer<HttpServerResponse>> sync(RoutingContext context) {
        AgentStatus status = Json.read(bodyOf(context), AgentStatus.class);
        return agentSync
                .get()
                .sync(context.pathParam("worker"), status)
                .thenApply(orders -> response -> orders.ifPresentOrElse(
                        present -> response.putHeader("Content-Type", "application/json")
                                .end(Buffer.buffer(Json.write(present))),
                        () -> response.setStatusCode(410).end()));
    }

    private CompletableFuture<Consumer<HttpServerResponse>> upload(RoutingContext context) {
        long position = Long.parseLong(context.request().getParam("position"));
        long revision = Long.parseLong(context.request().getParam("revision"));
        return outputUpload
                .get()
                .upload(
                        context.pathParam("worker"),
                        context.request().getParam("task", ""),
                        revision,
                        position,
                        bodyOf(context))
                .thenApply(taken ->
                        response -> response.setStatusCode(taken ? 204 : 410).end());
    }

    private CompletableFuture<Consumer<HttpServerResponse>> leave(RoutingContext context) {
        agentSync.get().leave(context.pathParam("worker"));
        return CompletableFuture.completedFuture(
                response -> response.setStatusCode(204).end());
    }

    private static void answer(
            RoutingContext context, Function<RoutingContext, CompletableFuture<Consumer<HttpServerResponse>>> route) {
        Future.fromCompletionStage(
                        CompletableFuture.completedFuture(context).thenCompose(route),
                        context.vertx().getOrCreateContext())
                .onSuccess(reply -> reply.accept(context.response()))
                .onFailure(failure ->
                        context.response().setStatusCode(statusFor(failure)).end());
    }

    /** An agent repeats a call after 503, and drops a chunk of output after 422. */
    private static int statusFor(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof ApiException && !(cause instanceof RetriableException)) {
            LOG.warnf("Kafka refused a task's output: %s", Text.rootCauseMessage(failure));
            return 422;
        }
        return cause instanceof UncheckedIOException
                        || cause instanceof NumberFormatException
                        || cause instanceof InvalidInputException
                ? 400
                : 503;
    }

    private static byte[] bodyOf(RoutingContext context) {
        return context.body().isEmpty() ? new byte[0] : context.body().buffer().getBytes();
    }
}
