package io.muster.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.standardwebhooks.Webhook;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.muster.api.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.http.HttpHeaders;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Receives webhooks on loopback. It checks signatures with the reference library, and bodies as Slack does. */
final class WebhookReceiver implements AutoCloseable {
    static final String KEY =
            "whsec_" + Base64.getEncoder().encodeToString("a key that only the tests use".getBytes(UTF_8));

    /** The path of the mock of Slack, whose address is its only protection. */
    static final String SLACK = "/services/T000/B000/slacksecret";

    /** The path of an endpoint that takes a request and never answers. */
    static final String SILENT = "/silent";

    record Request(String path, String id, JsonNode body, int status) {
        /** The event's type and subject, such as "job.failed train". */
        String event() {
            return body.path("type").asText().replace("muster.", "") + " "
                    + body.path("subject").asText();
        }
    }

    private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private final Map<String, Integer> statuses = new ConcurrentHashMap<>();

    WebhookReceiver() throws IOException {
        server.createContext("/", this::receive);
        server.start();
    }

    String urlOf(String path) {
        return "http://127.0.0.1:" + server.getAddress().getPort() + path;
    }

    /** Sets the status for valid requests to this path. */
    void answer(String path, int status) {
        statuses.put(path, status);
    }

    List<Request> requests(String path) {
        return requests.stream().filter(request -> request.path().equals(path)).toList();
    }

    /** The events that were answered with 200, without the repeats that a receiver would drop by their id. */
    List<String> taken(String path) {
        Set<String> seen = new HashSet<>();
        return requests(path).stream()
                .filter(request -> request.status() == 200 && seen.add(request.id()))
                .map(Request::event)
                .toList();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void receive(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        byte[] bytes = exchange.getRequestBody().readAllBytes();
        JsonNode body = Json.read(bytes, JsonNode.class);
        boolean isValid = exchange.getRequestMethod().equals("POST")
                && "application/json".equals(exchange.getRequestHeaders().getFirst("Content-Type"))
                && (path.equals(SLACK) ? body.path("text").isTextual() : isSigned(exchange, bytes));
        int status = isValid ? statuses.getOrDefault(path, 200) : 400;
        requests.add(new Request(path, exchange.getRequestHeaders().getFirst("webhook-id"), body, status));
        if (!path.equals(SILENT)) {
            try (exchange) {
                exchange.sendResponseHeaders(status, 2);
                exchange.getResponseBody().write("ok".getBytes(UTF_8));
            }
        }
    }

    private static boolean isSigned(HttpExchange exchange, byte[] body) {
        try {
            new Webhook(KEY)
                    .verify(
                            new String(body, UTF_8),
                            HttpHeaders.of(exchange.getRequestHeaders(), (name, value) -> true));
            return true;
        } catch (Exception notVerified) {
            return false;
        }
    }
}
