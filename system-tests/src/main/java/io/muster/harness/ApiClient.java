package io.muster.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Json;
import io.muster.api.WarningHeader;
import io.muster.api.job.JobView;
import io.muster.api.pool.WorkerList;
import io.muster.api.pool.WorkerView;
import io.muster.api.report.Report;
import io.muster.protocol.TlsTrust;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;

/** A client of the HTTP API. A path that does not start with a slash is relative to {@code /api/v1}. */
public record ApiClient(String url, String token, HttpClient http) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public ApiClient(String url, String token) {
        this(url, token, HTTP);
    }

    public ApiClient withToken(String otherToken) {
        return new ApiClient(url, otherToken, http);
    }

    /** Returns a client that trusts the certificates in {@code pem}, or this client if {@code pem} is blank. */
    public ApiClient trusting(String pem) {
        try {
            return pem.isBlank()
                    ? this
                    : new ApiClient(
                            url,
                            token,
                            HttpClient.newBuilder()
                                    .sslContext(TlsTrust.sslContext(pem))
                                    .build());
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    public record Response(int status, String contentType, String body, List<String> warnings) {
        public <T> T as(Class<T> type) {
            return Json.read(body.getBytes(UTF_8), type);
        }

        public Response expect(int wanted) {
            if (status != wanted) {
                throw new IllegalStateException("expected status " + wanted + ", but got " + this);
            }
            return this;
        }
    }

    public Response get(String path) {
        return send(path, HttpRequest.newBuilder().GET());
    }

    public Response get(String path, String mediaType) {
        return send(path, HttpRequest.newBuilder().header("Accept", mediaType).GET());
    }

    public Response post(String path, String body) {
        return send(
                path,
                HttpRequest.newBuilder()
                        .header("Content-Type", "application/yaml")
                        .POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    public Response post(String path, byte[] body) {
        return send(path, HttpRequest.newBuilder().POST(HttpRequest.BodyPublishers.ofByteArray(body)));
    }

    public Response put(String path, byte[] body) {
        return send(
                path,
                HttpRequest.newBuilder()
                        .header("Content-Type", "application/octet-stream")
                        .PUT(HttpRequest.BodyPublishers.ofByteArray(body)));
    }

    public Response delete(String path) {
        return send(path, HttpRequest.newBuilder().DELETE());
    }

    public JobView submit(String job) {
        return post("jobs", job).expect(201).as(JobView.class);
    }

    public JobView job(String id) {
        return get("jobs/" + id).expect(200).as(JobView.class);
    }

    public JobView awaitEnd(String id) {
        Response ended = Await.until(
                () -> get("jobs/" + id + "?wait=5s"),
                response -> response.status() == 200
                        && response.as(JobView.class).state().isFinal());
        return ended.as(JobView.class);
    }

    public JobView run(String job) {
        return awaitEnd(submit(job).id());
    }

    public String logs(String id, String query) {
        return get("jobs/" + id + "/logs?" + query).expect(200).body();
    }

    /** Waits until the latest attempt's output has this many lines. */
    public List<String> awaitLines(String id, int count) {
        return Await.until(() -> logs(id, "").lines().toList(), lines -> lines.size() >= count);
    }

    public List<WorkerView> workers(String pool) {
        return get("workers").expect(200).as(WorkerList.class).items().stream()
                .filter(worker -> worker.pool().equals(pool))
                .toList();
    }

    public boolean isLeader() {
        return get("/q/health/ready").body().matches("(?s).*\"role\": ?\"leader\".*");
    }

    public Report report(String query) {
        return get("report?" + query).expect(200).as(Report.class);
    }

    private Response send(String path, HttpRequest.Builder request) {
        request.uri(URI.create(url + (path.startsWith("/") ? path : "/api/v1/" + path)))
                .timeout(Duration.ofSeconds(90));
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        try {
            HttpResponse<String> response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
            return new Response(
                    response.statusCode(),
                    response.headers().firstValue("Content-Type").orElse(""),
                    response.body(),
                    response.headers().allValues(WarningHeader.NAME).stream()
                            .flatMap(value -> WarningHeader.parse(value).stream())
                            .toList());
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
