package io.muster.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.job.JobAction;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class WebhookSettingsTest {
    private static final String EVENTS = "events: [muster.job.failed]";

    private static List<WebhookSettings> read(String root, String webhooks) {
        String file = "%s\nqueues: {lab: {webhooks: {%s}}, other: {secrets: [HF_TOKEN]}}".formatted(root, webhooks);
        return SettingsReader.read(file.getBytes(UTF_8), null, Map.of())
                .queue("lab")
                .webhooks();
    }

    @Test
    void aWebhookSendsJsonAndGivesUpAfterADayByDefault() {
        assertThat(read("secretsFolder: s", "ci: {url: 'https://ci.example/hook', secretFrom: KEY, " + EVENTS + "}"))
                .containsExactly(new WebhookSettings(
                        "ci",
                        URI.create("https://ci.example/hook"),
                        null,
                        "KEY",
                        WebhookSettings.Format.JSON,
                        Set.of("muster.job.failed"),
                        Duration.ofDays(1)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            urlFrom: U, secretFrom: K, events: [muster.job.faild]    | 'muster.job.faild' is not one of the events
            urlFrom: U, secretFrom: K, events: [muster.worker.lost]  | 'muster.worker.lost' is not one of the events
            urlFrom: U, secretFrom: K                                | events must list some of
            secretFrom: K, EVENTS                                    | url or urlFrom is required
            url: 'http://a', urlFrom: U, secretFrom: K, EVENTS       | but not both
            urlFrom: U, EVENTS                                       | secretFrom is required
            urlFrom: U, secret: hunter2, EVENTS                      | name the file with secretFrom
            urlFrom: U, secretFrom: whsec_hunter2, EVENTS            | not the secret itself
            urlFrom: 'https://a/hunter2', secretFrom: K, EVENTS      | not the secret itself
            urlFrom: ../hunter2, secretFrom: K, EVENTS               | the name of a file in secretsFolder
            url: 'https://a/hunter2', format: slack, EVENTS          | name a secret with urlFrom
            url: 'https://me:hunter2@a', secretFrom: K, EVENTS       | no user or password
            url: 'ftp://a/hunter2', secretFrom: K, EVENTS            | is not a URL
            urlFrom: U, secretFrom: HF_TOKEN, EVENTS                 | a secret that jobs may read
            urlFrom: U, secretFrom: K, giveUpAfter: 8d, EVENTS       | must be from 1s to 7d
            urlFrom: U, secretFrom: K, format: teams, EVENTS         | is not one of json, slack
            """)
    void aMistakeIsNamedWithoutQuotingASecret(String fields, String error) {
        assertThatThrownBy(() -> read("secretsFolder: s", "ci: {" + fields.replace("EVENTS", EVENTS) + "}"))
                .hasMessageContainingAll("line 2", "queues.lab.webhooks.ci", error)
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @EnumSource(JobAction.class)
    void everyChangeOfAJobOrAnElementCanBeChosen(JobAction action) {
        String job = "muster.job." + action.pastTense();
        String element = "muster.element." + action.pastTense();

        List<WebhookSettings> webhooks =
                read("secretsFolder: s", "ci: {urlFrom: U, secretFrom: K, events: [" + job + ", " + element + "]}");

        assertThat(webhooks.get(0).events()).containsExactlyInAnyOrder(job, element);
    }

    @Test
    void aWebhookNeedsTheFolderOfSecrets() {
        String file = "queues: {lab: {webhooks: {chat: {format: slack, urlFrom: U, " + EVENTS + "}}}}";

        assertThatThrownBy(() -> SettingsReader.read(file.getBytes(UTF_8), null, Map.of()))
                .hasMessageContaining("queues.lab.webhooks.chat needs the setting secretsFolder");
    }

    @Test
    void theNumberOfWebhooksIsLimited() {
        String webhooks = IntStream.rangeClosed(1, 101)
                .mapToObj(number -> "h" + number + ": {format: slack, urlFrom: U, " + EVENTS + "}")
                .collect(joining(", "));

        assertThatThrownBy(() -> read("secretsFolder: s", webhooks))
                .hasMessageContaining("h101 is past the limit of 100 webhooks");
    }
}
