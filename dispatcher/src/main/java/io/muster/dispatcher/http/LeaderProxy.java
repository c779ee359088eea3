package io.muster.dispatcher.http;

import io.muster.api.Json;
import io.muster.api.Problem;
import io.muster.dispatcher.access.ServerCertificate;
import io.muster.dispatcher.election.Election;
import io.muster.dispatcher.election.LeaderStatus;
import io.muster.dispatcher.failure.UnavailableException;
import io.muster.protocol.TlsTrust;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.net.TrustOptions;
import io.vertx.ext.web.RoutingContext;
import io.vertx.httpproxy.Body;
import io.vertx.httpproxy.HttpProxy;
import io.vertx.httpproxy.ProxyContext;
import io.vertx.httpproxy.ProxyInterceptor;
import io.vertx.httpproxy.ProxyResponse;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** On a standby, forwards each request unchanged to the leader, which checks its token. */
public final class LeaderProxy implements AutoCloseable {
    /** This header stops a loop between two dispatchers that each take the other for the leader. */
    private static final String FORWARDED_HEADER = "Muster-Forwarded";

    /** Every agent keeps a request open. */
    private static final int MAX_CONNECTIONS = 50_000;

    private record Upstream(String leader, HttpClient client, HttpProxy proxy) {}

    private final Election election;
    private final @Nullable ServerCertificate certificate;
    private @Nullable Upstream upstream;
    private volatile boolean closed;

    public LeaderProxy(Election election, @Nullable ServerCertificate certificate) {
        this.election = election;
        this.certificate = certificate;
    }

    /** Aborts the requests that wait for a previous leader, which may never answer. */
    public synchronized void dropIfOutdated() {
        LeaderStatus status = election.status();
        if (upstream != null
                && (status.isLeader()
                        || (status.isStandby() && !upstream.leader().equals(status.otherLeader())))) {
            dropUpstream();
        }
    }

    /** Aborts the forwarded requests, which their clients then repeat elsewhere, and forwards no more. */
    @Override
    public synchronized void close() {
        closed = true;
        dropUpstream();
    }

    private void dropUpstream() {
        if (upstream != null) {
            upstream.client().close();
            upstream = null;
        }
    }

    void filter(RoutingContext context) {
        String leader = election.status().otherLeader();
        if (leader == null
                || closed
                || MusterApi.isOpen(context.normalizedPath())
                || context.request().headers().contains(FORWARDED_HEADER)) {
            context.next();
            return;
        }
        if (Set.of(HttpMethod.POST, HttpMethod.PUT).contains(context.request().method())
                && !context.request().headers().contains("Content-Length")) {
            // HTTP/2 needs no header to stream a body, but the hop to the leader does.
            context.request().headers().set("Transfer-Encoding", "chunked");
        }
        proxyTo(leader, context.vertx()).handle(context.request());
    }

    private synchronized HttpProxy proxyTo(String leader, Vertx vertx) {
        dropIfOutdated();
        if (upstream == null) {
            URI url = URI.create(leader);
            String host = url.getHost().replaceAll("[\\[\\]]", "");
            HttpClient client =
                    vertx.createHttpClient(options().setSsl(url.getScheme().equals("https")));
            upstream = new Upstream(
                    leader,
                    client,
                    HttpProxy.reverseProxy(client)
                            .originRequestProvider((request, same) -> client.request(new RequestOptions()
                                    .setServer(SocketAddress.inetSocketAddress(url.getPort(), host))
                                    .setHost(nameToExpect(host))
                                    .setPort(url.getPort())))
                            .addInterceptor(new Outgoing(leader)));
        }
        return upstream.proxy();
    }

    private HttpClientOptions options() {
        HttpClientOptions options =
                new HttpClientOptions().setMaxPoolSize(MAX_CONNECTIONS).setConnectTimeout(3000);
        try {
            return certificate == null
                    ? options
                    : options.setForceSni(true)
                            .setTrustOptions(TrustOptions.wrap(TlsTrust.trustManagers(certificate.trusted())));
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Replicas share a certificate, which is for their Service and not for the address of a pod. */
    private String nameToExpect(String host) {
        return certificate == null
                        || certificate.names().contains(host)
                        || certificate.names().isEmpty()
                ? host
                : certificate.names().get(0).replace("*", "muster");
    }

    private record Outgoing(String leader) implements ProxyInterceptor {
        @Override
        public Future<ProxyResponse> handleProxyRequest(ProxyContext context) {
            context.request().putHeader(FORWARDED_HEADER, "true");
            return context.sendRequest()
                    .otherwise(
                            failure -> context.request()
                                    .release()
                                    .response()
                                    .setStatusCode(503)
                                    .putHeader("Content-Type", Problem.CONTENT_TYPE)
                                    .putHeader("Retry-After", "1")
                                    .setBody(
                                            Body.body(
                                                    Buffer.buffer(
                                                            Json.write(
                                                                    Problems.describe(
                                                                            new UnavailableException(
                                                                                    "the leader at " + leader
                                                                                            + " does not answer, and a standby will take over; it is safe to send this again with the same id")))))));
        }
    }

    /** Registers the filter at start-up, before the proxy itself exists. */
    @Singleton
    record Registration(Provider<LeaderProxy> proxy) {
        void register(@Observes Filters filters) {
            filters.register(context -> proxy.get().filter(context), AuthFilter.PRIORITY + 1);
        }
    }
}
