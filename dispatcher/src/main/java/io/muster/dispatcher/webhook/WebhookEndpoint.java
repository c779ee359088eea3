package io.muster.dispatcher.webhook;

import static java.util.Objects.requireNonNull;

import io.muster.api.Durations;
import io.muster.api.InvalidInputException;
import io.muster.dispatcher.access.SecretFiles;
import io.muster.settings.WebhookSettings;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import javax.net.ssl.SSLException;

/** Sends one request to a webhook. The secrets are read each time, so that a changed one takes effect at once. */
record WebhookEndpoint(
        WebhookSettings settings, SecretFiles secrets, HttpClient http, InstantSource clock, Duration timeout) {
    static final Duration TIMEOUT = Duration.ofSeconds(15);

    /** 410 says that the endpoint is gone for good, and 413 that this message is too large for it. */
    private static final Set<Integer> PERMANENT_STATUSES = Set.of(410, 413);

    static HttpClient newClient() {
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .followRedirects(HttpClient.Redirect.NEVER)
                .connectTimeout(TIMEOUT)
                .build();
    }

    /** Throws {@link InvalidInputException} if a secret cannot be used. */
    void checkSecrets() {
        requestOf(new WebhookMessage("check", "", "", clock.instant(), new byte[0]));
    }

    /** Returns empty if the endpoint took the message. */
    Optional<DeliveryFailure> send(WebhookMessage message) throws InterruptedException {
        try {
            return exchange(requestOf(message));
        } catch (InvalidInputException e) {
            return Optional.of(DeliveryFailure.of(DeliveryFailure.Kind.TEMPORARY, e.getMessage()));
        }
    }

    private Optional<DeliveryFailure> exchange(HttpRequest request) throws InterruptedException {
        // A request's own timeout would not cover the answer's body, which an endpoint may never end.
        Future<HttpResponse<Void>> answer = http.sendAsync(request, HttpResponse.BodyHandlers.discarding());
        try {
            return failureOf(answer.get(timeout.toMillis(), TimeUnit.MILLISECONDS));
        } catch (TimeoutException e) {
            return Optional.of(DeliveryFailure.of(
                    DeliveryFailure.Kind.NO_ANSWER, "no answer came in " + Durations.format(timeout)));
        } catch (ExecutionException e) {
            return Optional.of(DeliveryFailure.of(DeliveryFailure.Kind.NO_ANSWER, describe(e)));
        } finally {
            answer.cancel(true);
        }
    }

    private HttpRequest requestOf(WebhookMessage message) {
        URI url = settings.urlFrom() == null
                ? requireNonNull(settings.url())
                : secret(settings.urlFrom(), WebhookSettings::parseUrl);
        long timestamp = clock.instant().getEpochSecond();
        HttpRequest.Builder request = HttpRequest.newBuilder(url)
                .header("Content-Type", "application/json")
                .header("User-Agent", "Muster")
                .header("webhook-id", message.id())
                .header("webhook-timestamp", Long.toString(timestamp))
                .POST(HttpRequest.BodyPublishers.ofByteArray(message.body()));
        if (settings.secretFrom() != null) {
            SigningKeys keys = secret(settings.secretFrom(), SigningKeys::parse);
            request.header("webhook-signature", keys.sign(message.id(), timestamp, message.body()));
        }
        return request.build();
    }

    private <T> T secret(String name, Function<String, T> parse) {
        try {
            return parse.apply(secrets.read(name));
        } catch (InvalidInputException e) {
            throw e.at("secret " + name);
        }
    }

    private static Optional<DeliveryFailure> failureOf(HttpResponse<Void> answer) {
        int status = answer.statusCode();
        if (status / 100 == 2) {
            return Optional.empty();
        }
        return Optional.of(new DeliveryFailure(
                PERMANENT_STATUSES.contains(status) ? DeliveryFailure.Kind.PERMANENT : DeliveryFailure.Kind.TEMPORARY,
                "it answered with status " + status + (status / 100 == 3 ? ", and redirects are not followed" : ""),
                answer.headers()
                        .firstValue("Retry-After")
                        .filter(seconds -> seconds.matches("\\d{1,9}"))
                        .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)))
                        .orElse(Duration.ZERO)));
    }

    /** The client's own messages may quote the address, which may be a secret. */
    private static String describe(Throwable failure) {
        String description = "the connection broke, or the answer was not HTTP";
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof UnresolvedAddressException) {
                return "its host is unknown";
            } else if (cause instanceof CertificateException) {
                return "its certificate is not trusted, or is for another host";
            } else if (cause instanceof SSLException) {
                description = "TLS failed";
            } else if (cause instanceof ConnectException) {
                description = "no connection could be made";
            }
        }
        return description;
    }
}
