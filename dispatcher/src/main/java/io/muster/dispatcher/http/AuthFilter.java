package io.muster.dispatcher.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.job.JobFile;
import io.muster.dispatcher.access.Authenticator;
import io.muster.dispatcher.access.Caller;
import io.muster.protocol.AgentProtocol;
import io.muster.settings.Grant;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.util.Set;

/**
 * Refuses requests that are unauthenticated, lack the role or are too large, before their body is read. It cuts an open
 * request off when a reload takes a right from its caller.
 */
@Singleton
final class AuthFilter {
    /** The filter runs before Quarkus's own check of the body's size, which answers without a problem document. */
    static final int PRIORITY = 10_000;

    private static final String CALLER = Caller.class.getName();
    private static final String ON_REVOKED = CALLER + ".onRevoked";

    private final Provider<Authenticator> authenticator;

    AuthFilter(Provider<Authenticator> authenticator) {
        this.authenticator = authenticator;
    }

    static Caller callerOf(RoutingContext context) {
        return requireNonNull(context.get(CALLER));
    }

    /** Adds a clean-up for the case that this request is cut off. */
    static void alsoWhenRevoked(RoutingContext context, Runnable action) {
        context.put(ON_REVOKED, action);
    }

    void register(@Observes Filters filters) {
        filters.register(this::check, PRIORITY);
    }

    private void check(RoutingContext context) {
        String path = context.normalizedPath();
        // Every path needs a token unless it is listed as open. The agents' routes check their own credentials.
        if (path.startsWith(AgentProtocol.WORKERS_PATH) || MusterApi.isOpen(path)) {
            context.next();
            return;
        }
        context.request().pause();
        Future.fromCompletionStage(
                        authenticator
                                .get()
                                .authenticate(context.request().getHeader("Authorization"))
                                .thenApply(login -> {
                                    authorize(login.caller(), context);
                                    return login;
                                }),
                        context.vertx().getOrCreateContext())
                .onSuccess(login -> {
                    watch(login, context);
                    context.next();
                })
                .onFailure(failure -> Problems.send(context, Problems.describe(failure)));
    }

    private static void watch(Authenticator.Login login, RoutingContext context) {
        if (context.response().closed()) {
            return;
        }
        Context eventLoop = context.vertx().getOrCreateContext();
        context.addEndHandler(ended -> login.end());
        login.whenRevoked(() -> eventLoop.runOnContext(unused -> {
            // Once the response has ended, its connection may carry someone else's request from a standby.
            if (!context.response().ended()) {
                ResponseStream.abort(context.request());
            }
            context.<Runnable>get(ON_REVOKED, () -> {}).run();
        }));
    }

    private static void authorize(Caller caller, RoutingContext context) {
        boolean reads = Set.of(HttpMethod.GET, HttpMethod.HEAD)
                .contains(context.request().method());
        if (!MusterApi.isJoin(context.normalizedPath())) {
            caller.require(reads ? Grant.Role.VIEWER : Grant.Role.SUBMITTER);
        }
        if (MusterApi.isRestore(context.normalizedPath())) {
            caller.require(Grant.Role.ADMIN);
        } else {
            JobFile.checkSize(
                    Long.parseLong(requireNonNullElse(context.request().getHeader("Content-Length"), "0")));
        }
        context.put(CALLER, caller);
    }
}
