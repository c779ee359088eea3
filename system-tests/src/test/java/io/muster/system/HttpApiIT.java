package io.muster.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.muster.api.Problem;
import io.muster.api.job.JobFile;
import io.muster.api.job.JobPage;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.api.report.Measures;
import io.muster.api.report.PolicyResult;
import io.muster.api.report.Report;
import io.muster.harness.ApiClient;
import io.muster.harness.Await;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The routes, errors and warnings of the HTTP API. */
class HttpApiIT extends SharedService {
    private static final List<String> PATHS = List.of(
            "/api/v1/jobs",
            "/api/v1/job-numbers",
            "/api/v1/sealed-env",
            "/api/v1/me",
            "/api/v1/pools/{name}/machines/{machine}/resume",
            "/api/v1/reservations",
            "/api/v1/reservations/{id}",
            "/api/v1/jobs/{id}",
            "/api/v1/jobs/{id}/logs",
            "/api/v1/jobs/{id}/logs/end",
            "/api/v1/jobs/{id}/logs/warnings",
            "/api/v1/jobs/{id}/cancel",
            "/api/v1/cancellations",
            "/api/v1/files/limits",
            "/api/v1/holds",
            "/api/v1/jobs/{id}/elements",
            "/api/v1/jobs/{id}/exec",
            "/api/v1/jobs/{id}/exec/{session}/close",
            "/api/v1/jobs/{id}/exec/{session}/input",
            "/api/v1/jobs/{id}/exec/{session}/output",
            "/api/v1/jobs/{id}/hold",
            "/api/v1/jobs/{id}/outputs",
            "/api/v1/jobs/{id}/release",
            "/api/v1/jobs/{id}/requeue",
            "/api/v1/jobs/{id}/retry",
            "/api/v1/jobs/{id}/update",
            "/api/v1/queues/{queue}/files/manifests",
            "/api/v1/queues/{queue}/files/manifests/{digest}",
            "/api/v1/queues/{queue}/files/missing",
            "/api/v1/queues/{queue}/files/parts/{digest}",
            "/api/v1/releases",
            "/api/v1/requeues",
            "/api/v1/retries",
            "/api/v1/updates",
            "/api/v1/workers",
            "/api/v1/pools",
            "/api/v1/machines",
            "/api/v1/pools/{name}/join",
            "/api/v1/backup",
            "/api/v1/restore",
            "/api/v1/budgets",
            "/api/v1/settings",
            "/api/v1/settings/reload",
            "/api/v1/pools/{name}/drain",
            "/api/v1/pools/{name}/resume",
            "/api/v1/report",
            "/api/v1/report/jobs",
            "/api/v1/tuning");

    @Override
    String settings() {
        return """
                currency: EUR
                costLabels: [project]
                queues: {default: {}, paging: {}, vision: {}}
                limits: {unfinishedJobs: 20}
                pools:
                  default: {maxWorkers: 8}
                  billed: {maxWorkers: 2, idleTimeout: 1s, pricePerHour: 36, minimumBilled: 1h, policy: ljfs}
                """;
    }

    private static void assertProblem(ApiClient.Response response, int status, String... words) {
        assertThat(response.expect(status).contentType()).isEqualTo("application/problem+json");
        assertThat(response.as(Problem.class).status()).isEqualTo(status);
        assertThat(response.as(Problem.class).detail()).contains(words);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jobs",
                "jobs/a",
                "jobs/a/logs",
                "workers",
                "pools",
                "report",
                "/api;x/v1/jobs",
                "/q/../api/v1/jobs",
                "//api/v1/jobs"
            })
    void everyRouteNeedsTheToken(String path) {
        for (String token : List.of("", "wrong")) {
            assertProblem(new ApiClient(api.url(), token).get(path), 401, "token");
            assertProblem(new ApiClient(api.url(), token).post(path, "command: x"), 401, "token");
        }
    }

    @Test
    void theAdminTokenIsPrivateAndIsNotAWorkerCredential() throws IOException {
        assertThat(PosixFilePermissions.toString(
                        Files.getPosixFilePermissions(service.data().token())))
                .isEqualTo("rw-------");
        assertThat(api.post("/agent/v1/workers/w-1/sync", "{}").status()).isEqualTo(401);
        assertThat(api.logs(api.run("command: env").id(), ""))
                .contains("MUSTER_RANK=0")
                .doesNotContain(api.token(), "CREDENTIAL");
    }

    @Test
    void healthAndTheOpenApiDocumentNeedNoToken() {
        ApiClient anyone = new ApiClient(api.url(), "");
        anyone.get("/q/health/ready").expect(200);
        anyone.get("/q/health/live").expect(200);

        JsonNode document = anyone.get("/q/openapi?format=json").expect(200).as(JsonNode.class);
        assertThat(document.path("paths").fieldNames()).toIterable().containsExactlyInAnyOrderElementsOf(PATHS);
        assertThat(document.findValuesAsText("$ref"))
                .isNotEmpty()
                .noneMatch(reference -> document.at(reference.substring(1)).isMissingNode());
        assertThat(document.at("/components/schemas/Report/properties").fieldNames())
                .toIterable()
                .contains("leaseSeconds", "comparison");
    }

    @Test
    void anIdMakesSubmissionIdempotent() {
        api.run("{id: once, command: 'true'}");

        assertThat(api.post("jobs", "{\"command\": \"true\", \"id\": \"once\", \"tasks\": 1}")
                        .expect(200)
                        .as(JobView.class)
                        .state())
                .isEqualTo(JobState.SUCCEEDED);
        assertProblem(api.post("jobs", "{id: once, command: 'false'}"), 409, "once", "they differ in command");
        assertThat(api.post("jobs", "[{id: twice, command: 'true'}, {id: once, command: 'true'}]")
                        .expect(201)
                        .warnings())
                .containsExactly("job once (SUCCEEDED) already exists, not run again");
        api.awaitEnd("twice");
        assertThat(api.post("jobs/once/cancel", "")
                        .expect(200)
                        .as(JobView.class)
                        .state())
                .isEqualTo(JobState.SUCCEEDED);
        assertThat(kafka.eventTypes("once")).containsExactly("queued", "started", "succeeded");
    }

    @Test
    void aListIsAcceptedWholeOrNotAtAll() {
        assertProblem(
                api.post("jobs", "[{id: good, command: x}, {command: x, tasks: 9}]"),
                400,
                "job 2",
                "9 workers",
                "is 8");
        assertProblem(api.post("jobs", "[{id: good, command: x}, {id: good, command: y}]"), 409, "good");
        assertProblem(api.post("jobs", "- {id: good, command: x}\n" + "- command: x\n".repeat(20)), 429, "limit of 20");

        assertProblem(api.get("jobs/good"), 404, "good");
    }

    @Test
    void badRequestsNameTheirCause() {
        assertProblem(api.post("jobs", "{\"command\": "), 400, "not valid JSON");
        assertProblem(api.post("jobs", ""), 400, "no job");
        assertProblem(api.post("jobs", "{command: x, retry: 1}"), 400, "'retry'", "'retries'");
        assertProblem(api.post("jobs", "{command: x, pool: gpu}"), 400, "no pool 'gpu'", "default, billed");
        assertProblem(api.post("jobs", "{command: x, queue: sales}"), 400, "no queue 'sales'");
        assertProblem(api.post("jobs", "- command: x\n".repeat(10_001)), 413, "10,000");
        assertProblem(api.post("jobs", "#".repeat(JobFile.MAX_BYTES + 1)), 413, "16 MiB");
        assertProblem(api.post("jobs/nobody/cancel", ""), 404, "nobody");
        assertProblem(api.get("jobs?state=DONE"), 400, "state", "SUCCEEDED");
        assertProblem(api.get("jobs?limit=many"), 400, "limit");
        assertProblem(api.get("report?from=yesterday"), 400, "from");
        assertProblem(api.get("report?by=label:team"), 400, "costLabels");
        assertProblem(api.get("nowhere"), 404, "no route");
        String id = api.run("command: 'true'").id();
        assertProblem(api.get("jobs/" + id + "/logs?rank=1"), 400, "rank");
        assertProblem(api.get("jobs/" + id + "/logs?attempt=2"), 400, "1 attempt");
    }

    @Test
    void aReadWarnsOfIgnoredParameters() {
        ApiClient.Response typo = api.get("jobs?stat=FAILED&limit=1&limit=2").expect(200);

        assertThat(typo.warnings())
                .containsExactlyInAnyOrder(
                        "ignored: unknown parameter 'stat'; did you mean 'state'?",
                        "ignored: each value of limit but the first, '1'");
        assertThat(api.get("jobs?pool=nope&queue=sales").expect(200).warnings())
                .containsExactly(
                        "there is no pool 'nope'; the pools are default, billed",
                        "there is no queue 'sales'; the queues are default, paging, vision");
        assertThat(api.get("workers?pool=a%0d%0ab").expect(200).warnings())
                .containsExactly("ignored: unknown parameter 'pool'; it takes no parameters");
        assertThat(api.get("report?by=queue&by=user&compare=false").expect(200).warnings())
                .isEmpty();
    }

    @Test
    void aWriteWithUnknownParametersIsRefused() {
        assertProblem(api.post("jobs?dryRun=true", "{id: dry, command: x}"), 400, "nothing was changed", "'dryRun'");
        assertProblem(api.post("jobs/dry/cancel?force", ""), 400, "'force'");
        assertProblem(api.post("pools/default/drain?wait=1m", ""), 400, "'wait'");
        assertProblem(api.post("cancellations", "{ids: [dry], state: QUEUED}"), 400, "'state'");
        assertProblem(api.post("cancellations", "{}"), 400, "ids is required");
        assertProblem(
                api.post(
                        "cancellations",
                        "ids: " + IntStream.range(0, 10_001).boxed().toList()),
                413,
                "10,000",
                "none was cancelled");
        assertProblem(api.get("jobs/dry"), 404, "dry");
    }

    @Test
    void anUnexpectedBodyGivesAWarning() {
        assertThat(api.post("pools/default/resume", "wait: 1m").expect(200).warnings())
                .containsExactly("ignored: the body, since this request takes none");
        assertThat(api.post("pools/default/resume", "{}").expect(200).warnings())
                .isEmpty();
    }

    @Test
    void anAmbiguousValueInASubmissionGivesAWarning() {
        ApiClient.Response response =
                api.post("jobs", "command: 'true'\nworkdir: .").expect(201);

        assertThat(response.warnings()).singleElement().asString().contains("line 2: workdir '.'", "scratch folder");
        assertThat(api.awaitEnd(response.as(JobView.class).id()).state()).isEqualTo(JobState.SUCCEEDED);
    }

    @Test
    void jobsArePagedNewestFirst() {
        IntStream.range(0, 5).forEach(n -> api.run("{id: page-" + n + ", queue: paging, command: exit " + n % 2 + "}"));

        JobPage first = api.get("jobs?queue=paging&state=succeeded&limit=2").as(JobPage.class);
        JobPage second = api.get("jobs?queue=paging&state=succeeded&limit=2&cursor=" + first.next())
                .as(JobPage.class);

        assertThat(first.items()).extracting(JobView::id).containsExactly("page-4", "page-2");
        assertThat(second.items()).extracting(JobView::id).containsExactly("page-0");
        assertThat(second.next()).isNull();
    }

    @Test
    void theReportAndTheMetricsAccountForEverySecond() {
        api.post(
                        "jobs",
                        "[{id: bill-1, pool: billed, tasks: 2, queue: vision, labels: {project: x}, command: sleep 0.3}, {id: bill-2, pool: billed, command: sleep 0.2}]")
                .expect(201);
        List<JobView> jobs = List.of(api.awaitEnd("bill-1"), api.awaitEnd("bill-2"));
        Await.until(() -> api.workers("billed"), List::isEmpty);

        Report report = api.report("pool=billed&by=queue,label:project");
        Measures total = report.measures();
        double leased = jobs.get(0).attempts().get(0).workers().stream()
                .map(worker -> kafka.events(worker).get(2).path("data"))
                .mapToDouble(worker -> Duration.between(
                                        Instant.parse(worker.path("leasedAt").asText()),
                                        Instant.parse(worker.path("goneAt").asText()))
                                .toMillis()
                        / 1e3)
                .sum();
        assertThat(report.currency()).isEqualTo("EUR");
        assertThat(total.cost()).isEqualByComparingTo("72");
        assertThat(total.leaseSeconds()).isCloseTo(leased, within(0.003));
        assertThat(total.busySeconds())
                .isCloseTo(jobs.get(0).busySeconds() + jobs.get(1).busySeconds(), within(1e-6))
                .isGreaterThan(0.8);
        assertThat(total.idleSeconds()).isGreaterThanOrEqualTo(2);
        assertThat(report.groups())
                .extracting(
                        group -> group.key().values().toString(),
                        group -> group.measures().busySeconds())
                .containsExactly(
                        tuple("[default, null]", jobs.get(1).busySeconds()),
                        tuple("[vision, x]", jobs.get(0).busySeconds()),
                        tuple("[null, null]", 0.0));
        assertThat(report.groups().stream()
                        .map(group -> group.measures().cost())
                        .reduce(BigDecimal.ZERO, BigDecimal::add))
                .isEqualByComparingTo("72");
        assertThat(report.comparison())
                .extracting(
                        PolicyResult::pool,
                        PolicyResult::policy,
                        row -> row.measures().busySeconds())
                .containsExactly(
                        tuple("billed", "ljfs", total.busySeconds()),
                        tuple("billed", "afcfs", total.busySeconds()),
                        tuple("billed", "backfill", total.busySeconds()));
        assertThat(api.report("compare=false").comparison()).isNull();
        assertMetricsAgreeWith(total);
    }

    private void assertMetricsAgreeWith(Measures total) {

        assertThat(new ApiClient(api.url(), "").get("/q/metrics").expect(200).body())
                .doesNotContain("bill-1")
                .contains(
                        "muster_jobs{pool=\"billed\",state=\"SUCCEEDED\"} 2.0",
                        "muster_workers{pool=\"billed\",state=\"READY\"} 0.0",
                        "muster_average_load_factor{pool=\"billed\"} 0.0",
                        "muster_job_wait_seconds_bucket{pool=\"billed\",le=\"+Inf\"} 2.0",
                        "muster_job_response_seconds_bucket{pool=\"billed\",le=\"+Inf\"} 2.0",
                        "muster_lease_delay_seconds_bucket{pool=\"billed\",le=\"+Inf\"} 2.0",
                        "muster_lease_seconds_total{pool=\"billed\"} " + total.leaseSeconds(),
                        "muster_busy_seconds_total{pool=\"billed\"} " + total.busySeconds(),
                        "muster_cost_total{pool=\"billed\"} 72.0",
                        "muster_rejected_total 0.0",
                        "muster_cpe_percent{policy=\"afcfs\",pool=\"billed\"}");
    }
}
