package io.muster.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.muster.api.Json;
import io.muster.harness.ApiClient;
import io.muster.harness.Await;
import io.muster.harness.ChildProcess;
import io.muster.harness.Launcher;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The metrics, and the chart's alerts and Grafana queries, against a real Prometheus. */
class PrometheusIT extends SharedService {
    private static final Path FILES = Launcher.checkout().resolve("helm/muster/files");

    @Override
    String settings() {
        // The webhook is there for its metrics, and no test causes its event.
        return """
                pools: {default: {idleTimeout: 0}}
                secretsFolder: .
                queues:
                  default:
                    budget: 10
                    webhooks: {chat: {format: slack, urlFrom: CHAT_URL, events: [muster.budget.spent]}}
                """;
    }

    private void promtool(String input, String... arguments) {
        ChildProcess check = muster.startCommand(
                        Stream.concat(Stream.of(Prerequisites.requireProgram("promtool")), Stream.of(arguments))
                                .toList())
                .writeInput(input)
                .awaitExit();

        assertThat(check.exitCode()).as(check.toString()).isZero();
    }

    @Test
    void theMetricsPassPromtoolAndIncludeAllThatTheAlertsUse() throws IOException {
        // promtool reads the classic format, and not OpenMetrics.
        String metrics = api.get("/q/metrics", "text/plain").body();

        promtool(metrics, "check", "metrics");
        assertThat(Pattern.compile("muster_\\w+")
                        .matcher(Files.readString(FILES.resolve("alerts.yaml")))
                        .results()
                        .map(MatchResult::group))
                .isNotEmpty()
                .allSatisfy(name -> assertThat(metrics).containsPattern("(?m)^" + name + "[ {]"));
    }

    @Test
    void eachAlertFiresWhenItShouldAndNotBefore() {
        promtool(
                "",
                "test",
                "rules",
                Path.of("src/test/resources/alerts-test.yaml").toAbsolutePath().toString());
    }

    @Test
    void everyQueryOfTheGrafanaDashboardReturnsData() throws IOException {
        Files.writeString(
                muster.home().resolve("prometheus.yaml"),
                "scrape_configs: [{job_name: muster, scrape_interval: 500ms, metrics_path: /q/metrics, static_configs: [{targets: ['"
                        + URI.create(api.url()).getAuthority() + "']}]}]");
        List<String> queries = Json.read(Files.readAllBytes(FILES.resolve("grafana.json")), JsonNode.class)
                .findValuesAsText("expr");
        try (ChildProcess server = muster.startCommand(List.of(
                Prerequisites.requireProgram("prometheus"),
                "--config.file=prometheus.yaml",
                "--storage.tsdb.path=samples",
                "--web.listen-address=127.0.0.1:0"))) {
            Matcher address = Pattern.compile("Listening on\" address=(\\S+)")
                    .matcher(server.awaitText("ready to receive web requests").err());
            assertThat(address.find()).as(server.err()).isTrue();
            ApiClient prometheus = new ApiClient("http://" + address.group(1), "");
            Function<String, List<String>> valuesOf = query -> prometheus
                    .get("query?query=" + URLEncoder.encode(query, UTF_8))
                    .expect(200)
                    .as(JsonNode.class)
                    .findValues("value")
                    .stream()
                    .map(sample -> sample.path(1).asText())
                    .toList();
            Await.until(() -> valuesOf.apply("muster_leader"), values -> !values.isEmpty());
            api.run("{tasks: 2, command: 'true'}");

            assertThat(queries)
                    .hasSizeGreaterThan(15)
                    .allSatisfy(query -> Await.until(
                            () -> Map.entry(
                                    query,
                                    valuesOf.apply(query.replace("$job", "muster")
                                            .replace("$pool", ".+")
                                            .replaceAll("\\$__\\w+", "5m"))),
                            response -> !response.getValue().isEmpty()
                                    && !response.getValue().contains("NaN")));
        }
    }
}
