package io.muster.dispatcher.agents;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Refusal;
import io.muster.api.exec.ExecEnd;
import io.muster.dispatcher.exec.ExecSession;
import io.muster.dispatcher.exec.ExecSessions;
import io.muster.dispatcher.loop.Leadership;
import io.muster.protocol.ExecOrder;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Answers the calls that an agent makes for a session of {@code muster exec}. {@link ExecOrder} describes them. */
@Singleton
record ExecCalls(Provider<ExecSessions> sessions, Provider<Leadership> leadership) {
    static final String PATH = ExecOrder.PATH + ":session/:call";

    CompletableFuture<Consumer<HttpServerResponse>> answer(RoutingContext context, byte[] body) {
        leadership.get().requireActive();
        try {
            ExecSession session = sessions.get().ofAgent(context.pathParam("worker"), context.pathParam("session"));
            return call(session, context, body).thenApply(bytes -> response -> response.end(Buffer.buffer(bytes)));
        } catch (InvalidInputException e) {
            if (e.refusal() != Refusal.SESSION_ENDED) {
                throw e;
            }
            return CompletableFuture.completedFuture(
                    response -> response.setStatusCode(410).end());
        }
    }

    private static CompletableFuture<byte[]> call(ExecSession session, RoutingContext context, byte[] body) {
        long position = Long.parseLong(context.request().getParam("position", "0"));
        return switch (context.pathParam("call")) {
            case ExecOrder.INPUT -> session.readInput(position);
            case ExecOrder.OUTPUT -> session.writeOutput(position, body).thenApply(Json::write);
            case ExecOrder.END -> {
                session.end(Json.read(body, ExecEnd.class));
                yield CompletableFuture.completedFuture(new byte[0]);
            }
            default -> throw new InvalidInputException("a session has no such call");
        };
    }
}
