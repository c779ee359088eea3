package io.muster.client;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Problem;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.WarningHeader;
import io.muster.protocol.TlsTrust;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * The command's HTTP client. It calls the service's API and turns error responses into the command's exceptions.
 *
 * <p>Each call blocks the calling thread. Threads may share a client: {@code muster run} uses one from its main thread,
 * its polling thread and its shutdown hook.
 *
 * <p>Input that the service refuses throws {@link InvalidInputException}, and other failures throw
 * {@link CommandFailure}. Only {@link #retryWhileUnavailable} waits for a service that is down. A request may reach the
 * service twice, so callers give every job an id before they submit it.
 */
public final class ApiClient {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(90);
    private static final Duration FIRST_RESPONSE_TIMEOUT = Duration.ofSeconds(15);
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(250);
    private static final int TOO_MANY_REQUESTS = 429;
    private static final Set<Integer> BAD_INPUT_STATUSES = Set.of(400, 404, 409, 413);
    private static final Set<Integer> TRANSIENT_STATUSES = Set.of(502, 503, 504);

    /** Consumes a response body as it arrives. */
    public interface BodyReader<T> {
        T read(InputStream body) throws IOException;
    }

    /** The service cannot be reached or cannot answer now, perhaps only because it is restarting. */
    public static final class ServiceUnavailable extends CommandFailure {
        private static final long serialVersionUID = 1;

        ServiceUnavailable(String message) {
            super(message);
        }
    }

    /** The service no longer keeps the requested data (HTTP 410). */
    public static final class Expired extends CommandFailure {
        private static final long serialVersionUID = 1;

        Expired(String message) {
            super(message);
        }
    }

    /** The service has too much to do now (HTTP 429). */
    public static final class Busy extends CommandFailure {
        private static final long serialVersionUID = 1;

        Busy(String message) {
            super(message);
        }
    }

    /** The service has no such endpoint, probably because it is of an older release. */
    private static final class UnknownEndpoint extends CommandFailure {
        private static final long serialVersionUID = 1;

        UnknownEndpoint(String message) {
            super(message);
        }
    }

    /** The address is looked up for each call, because a restarted service may listen on another port. */
    private final Supplier<ServerConfig> serverLookup;

    /** A connection is reused only with the factory that made it. The key is the trusted certificates. */
    private final Map<String, SSLSocketFactory> socketFactories = new HashMap<>();

    /** Threads that meet the same outage print one warning between them. */
    private final AtomicBoolean outageWasReported = new AtomicBoolean();

    private final Set<String> reportedWarnings = ConcurrentHashMap.newKeySet();
    private volatile boolean hasResponded;

    public ApiClient(Supplier<ServerConfig> serverLookup) {
        this.serverLookup = serverLookup;
    }

    public <T> T get(Endpoint endpoint, Class<T> type) {
        return exchange(endpoint, null, type).body();
    }

    public <T> T post(Endpoint endpoint, byte[] request, Class<T> type) {
        return exchange(endpoint, request, type).body();
    }

    public <T> T delete(Endpoint endpoint, Class<T> type) {
        return upload(endpoint, RequestBody.DELETE, READ_TIMEOUT, type);
    }

    /** Returns empty if the service is of an older release that lacks the endpoint. */
    public static <T> Optional<T> ifSupported(Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (UnknownEndpoint olderService) {
            return Optional.empty();
        }
    }

    /** Sends a POST, or a GET if {@code request} is null. The result also has the status and the warnings. */
    public <T> ApiResponse<T> exchange(Endpoint endpoint, byte @Nullable [] request, Class<T> type) {
        return call(endpoint, request, READ_TIMEOUT, body -> Json.read(body.readAllBytes(), type));
    }

    /** Sends a PUT of raw bytes, or a GET if {@code content} is null, and returns the answer's bytes. */
    public byte[] transfer(Endpoint endpoint, byte @Nullable [] content) {
        return send(
                        endpoint,
                        content == null ? null : RequestBody.put(content),
                        READ_TIMEOUT,
                        InputStream::readAllBytes)
                .body();
    }

    /** Sends a GET for a body of any size, which must keep coming. */
    public <T> T download(Endpoint endpoint, BodyReader<T> reader) {
        return call(endpoint, null, READ_TIMEOUT, reader).body();
    }

    /** Sends a GET without a read timeout, and copies the answer to {@code out}. The result has its size. */
    public ApiResponse<Long> export(Endpoint endpoint, OutputStream out) {
        return call(endpoint, null, Duration.ZERO, body -> body.transferTo(out));
    }

    /** Sends a request that may take long to send and to answer. */
    public <T> T upload(Endpoint endpoint, RequestBody request, Duration timeout, Class<T> type) {
        return send(endpoint, request, timeout, body -> Json.read(body.readAllBytes(), type))
                .body();
    }

    /** Sends a GET without a read timeout, for a body that may stay open as long as a job runs. */
    public <T> T stream(Endpoint endpoint, BodyReader<T> reader) {
        return call(endpoint, null, Duration.ZERO, reader).body();
    }

    /**
     * Repeats a call while the service is unavailable. It gives up after {@link #FIRST_RESPONSE_TIMEOUT} if the service
     * has never responded to this client, and otherwise retries indefinitely.
     */
    public <T> T retryWhileUnavailable(Supplier<T> call) throws InterruptedException {
        long giveUpAt = System.nanoTime() + FIRST_RESPONSE_TIMEOUT.toNanos();
        for (boolean warned = false; ; warned = true) {
            try {
                return call.get();
            } catch (ServiceUnavailable unavailable) {
                if (!hasResponded && System.nanoTime() > giveUpAt) {
                    throw unavailable;
                }
                if (!warned && !outageWasReported.getAndSet(true)) {
                    Console.printErr("muster: waiting for the service: " + unavailable.getMessage());
                }
                Thread.sleep(RETRY_INTERVAL.toMillis());
            }
        }
    }

    /** Sends a POST, or a GET if {@code request} is null, that the service answers within a few seconds. */
    public <T> T callBriefly(Endpoint endpoint, byte @Nullable [] request, BodyReader<T> reader) {
        return call(endpoint, request, FIRST_RESPONSE_TIMEOUT, reader).body();
    }

    /** Repeats a call, without a word to the user, until the service has been unavailable for too long. */
    public <T> T retryFor(Duration limit, Supplier<T> call) throws InterruptedException {
        long giveUpAt = System.nanoTime() + limit.toNanos();
        while (true) {
            try {
                return call.get();
            } catch (ServiceUnavailable unavailable) {
                if (System.nanoTime() > giveUpAt) {
                    throw unavailable;
                }
                Thread.sleep(RETRY_INTERVAL.toMillis());
            }
        }
    }

    private <T> ApiResponse<T> call(
            Endpoint endpoint, byte @Nullable [] request, Duration timeout, BodyReader<T> reader) {
        return send(endpoint, request == null ? null : RequestBody.json(request), timeout, reader);
    }

    private <T> ApiResponse<T> send(
            Endpoint endpoint, @Nullable RequestBody request, Duration timeout, BodyReader<T> reader) {
        ServerConfig server = serverLookup.get();
        try {
            HttpURLConnection connection = (HttpURLConnection)
                    URI.create(server.url() + endpoint.path()).toURL().openConnection();
            if (connection instanceof HttpsURLConnection secure
                    && !server.trustedCertificates().isEmpty()) {
                secure.setSSLSocketFactory(sslSocketFactoryFor(server));
            }
            connection.setConnectTimeout((int) CONNECT_TIMEOUT.toMillis());
            connection.setReadTimeout((int) timeout.toMillis());
            connection.setRequestProperty("Authorization", "Bearer " + server.token());
            connection.setRequestProperty("Accept", "*/*");
            if (request != null) {
                request.sendOn(connection);
            }
            if (connection.getResponseCode() >= HttpURLConnection.HTTP_MULT_CHOICE) {
                warningsOf(connection);
                throw failureOf(connection, server);
            }
            hasResponded = true;
            outageWasReported.set(false);
            try (InputStream body = connection.getInputStream()) {
                return new ApiResponse<>(reader.read(body), connection.getResponseCode(), warningsOf(connection));
            }
        } catch (IOException e) {
            if (e.getCause() instanceof CertificateException) {
                throw new CommandFailure("cannot trust " + server + " (" + Text.rootCauseMessage(e)
                        + "); its certificate must name this host, and MUSTER_CA may name a file with its authority");
            }
            throw new ServiceUnavailable("cannot reach " + server + " ("
                    + (e instanceof UnknownHostException ? "unknown host" : Text.rootCauseMessage(e))
                    + "); is 'muster up' running?");
        } catch (UncheckedIOException notJson) {
            throw new CommandFailure(server + " does not answer like Muster");
        }
    }

    /** Prints the warnings that an answer is stale or incomplete, since they concern every command, and returns the others. */
    private List<String> warningsOf(HttpURLConnection connection) {
        List<String> others = new ArrayList<>();
        IntStream.iterate(0, index -> connection.getHeaderField(index) != null, index -> index + 1)
                .filter(index -> WarningHeader.NAME.equalsIgnoreCase(connection.getHeaderFieldKey(index)))
                .mapToObj(connection::getHeaderField)
                .flatMap(value -> WarningHeader.parse(value).stream())
                .forEach(warning -> Stream.of(WarningHeader.STALE, WarningHeader.INCOMPLETE)
                        .filter(warning::startsWith)
                        .findFirst()
                        .ifPresentOrElse(kind -> printOnce(kind, warning), () -> others.add(warning)));
        return others;
    }

    private void printOnce(String kind, String warning) {
        if (reportedWarnings.add(kind)) {
            Console.printErr("muster: warning: " + warning);
        }
    }

    private synchronized SSLSocketFactory sslSocketFactoryFor(ServerConfig server) throws IOException {
        try {
            SSLSocketFactory factory = socketFactories.get(server.trustedCertificates());
            if (factory == null) {
                factory = TlsTrust.sslContext(server.trustedCertificates()).getSocketFactory();
                socketFactories.put(server.trustedCertificates(), factory);
            }
            return factory;
        } catch (GeneralSecurityException e) {
            throw new InvalidInputException("MUSTER_CA is not a file of certificates in PEM");
        }
    }

    private static RuntimeException failureOf(HttpURLConnection connection, ServerConfig server) throws IOException {
        int status = connection.getResponseCode();
        InputStream body = connection.getErrorStream();
        boolean isProblem =
                body != null && String.valueOf(connection.getContentType()).startsWith(Problem.CONTENT_TYPE);
        Problem problem = isProblem ? Json.read(body.readAllBytes(), Problem.class) : null;
        String detail = problem != null ? problem.detail() : server + " answered with status " + status;
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
            return new CommandFailure(
                    server + (server.token().isEmpty() ? " needs a token" : " refused the token (" + detail + ")")
                            + "; set MUSTER_TOKEN");
        }
        if (problem != null && BAD_INPUT_STATUSES.contains(status)) {
            return failureOf(problem);
        }
        if (status == HttpURLConnection.HTTP_GONE) {
            return new Expired(detail);
        }
        if (status == TOO_MANY_REQUESTS) {
            return new Busy(detail);
        }
        return TRANSIENT_STATUSES.contains(status) ? new ServiceUnavailable(detail) : new CommandFailure(detail);
    }

    private static RuntimeException failureOf(Problem problem) {
        if ("NO_ROUTE".equals(problem.reason())) {
            return new UnknownEndpoint(problem.detail());
        }
        // A later release may have reasons that this one does not know.
        Refusal refusal = Stream.of(Refusal.values())
                .filter(known -> known.name().equals(problem.reason()))
                .findFirst()
                .orElse(Refusal.INVALID);
        return new InvalidInputException(refusal, problem.detail());
    }
}
