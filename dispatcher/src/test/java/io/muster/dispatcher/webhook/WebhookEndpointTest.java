package io.muster.dispatcher.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.muster.dispatcher.access.SecretFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebhookEndpointTest {
    private static final String KEY =
            "whsec_" + Base64.getEncoder().encodeToString("k".repeat(24).getBytes(UTF_8));
    private static final WebhookMessage MESSAGE =
            new WebhookMessage("id", "muster.job.failed", "job", Instant.EPOCH, "{}".getBytes(UTF_8));

    private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    private final List<HttpExchange> requests = new CopyOnWriteArrayList<>();
    private volatile HttpHandler answer = status(204);

    @TempDir
    Path secrets;

    WebhookEndpointTest() throws IOException {}

    @BeforeEach
    void start() throws IOException {
        server.createContext("/", exchange -> {
            requests.add(exchange);
            answer.handle(exchange);
        });
        server.start();
        Files.writeString(secrets.resolve("KEY"), KEY + "\n");
        Files.writeString(
                secrets.resolve("URL"),
                "http://127.0.0.1:" + server.getAddress().getPort() + "/hunter2\n");
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private static HttpHandler status(int status) {
        return exchange -> {
            exchange.getResponseHeaders().add("Location", "/elsewhere");
            exchange.getResponseHeaders().add("Retry-After", "7");
            exchange.sendResponseHeaders(status, -1);
            exchange.close();
        };
    }

    private Optional<DeliveryFailure> send(Duration timeout) throws InterruptedException {
        return new WebhookEndpoint(
                        TestWebhooks.named("ci").settings(),
                        new SecretFiles(secrets),
                        WebhookEndpoint.newClient(),
                        () -> Instant.ofEpochSecond(1_800_000_000),
                        timeout)
                .send(MESSAGE);
    }

    @Test
    void aSecondKeyAddsASignatureWithoutARestart() throws IOException, InterruptedException {
        assertThat(send(WebhookEndpoint.TIMEOUT)).isEmpty();
        Files.writeString(secrets.resolve("KEY"), KEY.replace('t', 'u') + "\r\n\r\n" + KEY);
        assertThat(send(WebhookEndpoint.TIMEOUT)).isEmpty();

        // From: printf 'id.1800000000.{}' | openssl dgst -sha256 -hmac kkkkkkkkkkkkkkkkkkkkkkkk -binary | base64
        String signature = "v1,qsrjYV5hWvX4TvhfKurXjeyQg4/cUS5GDnPi2kdycq4=";
        assertThat(requests.get(0).getRequestHeaders().getFirst("webhook-signature"))
                .isEqualTo(signature);
        assertThat(requests.get(1)
                        .getRequestHeaders()
                        .getFirst("webhook-signature")
                        .split(" "))
                .hasSize(2)
                .doesNotHaveDuplicates()
                .endsWith(signature);
    }

    @ParameterizedTest
    @CsvSource({
        "302, TEMPORARY",
        "307, TEMPORARY",
        "401, TEMPORARY",
        "429, TEMPORARY",
        "500, TEMPORARY",
        "410, PERMANENT",
        "413, PERMANENT"
    })
    void anyOtherStatusIsAFailureAndNoRedirectIsFollowed(int status, DeliveryFailure.Kind kind)
            throws InterruptedException {
        answer = status(status);

        DeliveryFailure failure = send(WebhookEndpoint.TIMEOUT).orElseThrow();

        assertThat(failure.kind()).isEqualTo(kind);
        assertThat(failure.cause()).contains("status " + status);
        assertThat(failure.retryAfter()).isEqualTo(Duration.ofSeconds(7));
        assertThat(requests).hasSize(1);
    }

    @Test
    void anAnswerThatNeverEndsTimesOut() throws InterruptedException {
        answer = exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().flush();
        };

        assertThat(send(Duration.ofMillis(500)))
                .contains(DeliveryFailure.of(DeliveryFailure.Kind.NO_ANSWER, "no answer came in 500ms"));
    }

    @Test
    void aBrokenConnectionIsReportedWithoutTheAddress() throws InterruptedException {
        answer = HttpExchange::close;

        assertThat(send(WebhookEndpoint.TIMEOUT))
                .contains(DeliveryFailure.of(
                        DeliveryFailure.Kind.NO_ANSWER, "the connection broke, or the answer was not HTTP"));
    }

    @ParameterizedTest
    @CsvSource({
        "KEY, hunter2",
        "KEY, whsec_hunter2",
        "KEY, whsec_hunter2!",
        "KEY, ''",
        "URL, hunter2",
        "URL, http://hunter2 x"
    })
    void aBadSecretIsNamedButNotQuoted(String name, String value) throws IOException, InterruptedException {
        Files.writeString(secrets.resolve(name), value);

        assertThat(send(WebhookEndpoint.TIMEOUT).orElseThrow().cause())
                .startsWith("secret " + name)
                .doesNotContain("hunter2");
        assertThat(requests).isEmpty();
    }
}
