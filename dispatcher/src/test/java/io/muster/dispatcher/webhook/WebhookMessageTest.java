package io.muster.dispatcher.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.muster.api.Json;
import io.muster.api.event.Event;
import io.muster.api.report.BudgetView;
import io.muster.settings.WebhookSettings;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebhookMessageTest {
    private static final Webhook SLACK =
            TestWebhooks.of("chat", WebhookSettings.Format.SLACK, "muster.job.failed", "muster.budget.spent");

    private static byte[] event(String type, Object data) {
        return Json.write(Event.of("/muster", type, "train", Instant.EPOCH, data));
    }

    private static Map<String, Object> job(String queue, String name) {
        return Map.of("id", "train", "user", "ada", "message", "exit 3", "spec", Map.of("queue", queue, "name", name));
    }

    private static JsonNode slackBodyOf(byte[] event) throws IOException {
        return Json.read(WebhookMessage.of(event, SLACK).orElseThrow().body(), JsonNode.class);
    }

    @Test
    void aWebhookGetsOnlyItsOwnQueuesChosenEventsUnchanged() throws IOException {
        Webhook webhook = TestWebhooks.named("ci");
        byte[] wanted = event("muster.job.failed", job("lab", "n"));

        assertThat(WebhookMessage.of(wanted, webhook).orElseThrow().body()).isEqualTo(wanted);
        assertThat(WebhookMessage.of(event("muster.job.failed", job("other", "lab")), webhook))
                .isEmpty();
        assertThat(WebhookMessage.of(event("muster.job.started", job("lab", "n")), webhook))
                .isEmpty();
        assertThat(WebhookMessage.of(event("muster.element.failed", job("lab", "n")), webhook))
                .isEmpty();
    }

    @Test
    void usersTextCannotMentionOrLinkInSlack() throws IOException {
        JsonNode body = slackBodyOf(event("muster.job.failed", job("lab", "<!channel> &lt;\n<https://x|y> \"*\"")));

        assertThat(body.path("text").asText())
                .isEqualTo(
                        "Job train (&lt;!channel&gt; &amp;lt;\\n&lt;https://x|y&gt; \"*\") of ada in queue lab failed: exit 3");
        assertThat(body.path("mrkdwn").asBoolean(true)).isFalse();
        assertThat(body.path("unfurl_links").asBoolean(true)).isFalse();
    }

    @Test
    void aChangeNamesTheUserWhoMadeIt() throws IOException {
        Map<String, Object> job = new HashMap<>(job("lab", ""));
        job.put("changes", List.of(Map.of("user", "ada"), Map.of("user", "admin")));

        byte[] body = SlackMessage.of("muster.job.held", Json.newMapper().valueToTree(job));

        assertThat(Json.read(body, JsonNode.class).path("text").asText())
                .startsWith("Job train of ada in queue lab was held by admin");
    }

    @Test
    void aBudgetsEventGoesToItsQueue() throws IOException {
        Function<String, byte[]> spent = queue -> event(
                "muster.budget.spent",
                new BudgetView(
                        queue,
                        "2027-01",
                        "EUR",
                        BigDecimal.TEN,
                        new BigDecimal("10.256"),
                        BudgetView.Level.SPENT,
                        true));

        assertThat(slackBodyOf(spent.apply("lab")).path("text").asText())
                .isEqualTo("Queue lab has spent 10.26 of its 10.00 EUR for 2027-01, so its new jobs wait");
        assertThat(WebhookMessage.of(spent.apply("other"), SLACK)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "text",
                "[]",
                "{}",
                "{'type': 'muster.budget.spent', 'data': {'queue': 'lab'}, 'id': 'a.b', 'time': '2027-01-04T10:00:00Z'}",
                "{'type': 'muster.budget.spent', 'data': {'queue': 'lab'}, 'id': 'a', 'time': 'noon'}"
            })
    void aForeignRecordIsRefused(String record) {
        assertThatThrownBy(() -> WebhookMessage.of(record.replace('\'', '"').getBytes(UTF_8), SLACK))
                .isInstanceOf(IOException.class);
    }
}
