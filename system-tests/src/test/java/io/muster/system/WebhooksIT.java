package io.muster.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.harness.Await;
import io.muster.harness.DispatcherPair;
import io.muster.harness.Launcher;
import io.muster.harness.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Webhooks, with two dispatchers and a real broker. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class WebhooksIT {
    private static final String ENDS = "secretFrom: KEY, events: [muster.job.succeeded, muster.job.failed]";

    private WebhookReceiver receiver;
    private Launcher muster;
    private DispatcherPair pair;

    @BeforeAll
    void start(@TempDir Path home) throws IOException {
        receiver = new WebhookReceiver();
        muster = Launcher.ofThisBuild(home);
        Path secrets = Files.createDirectory(home.resolve("secrets"));
        Files.writeString(secrets.resolve("KEY"), WebhookReceiver.KEY + "\n");
        Files.writeString(secrets.resolve("SLACK_URL"), receiver.urlOf(WebhookReceiver.SLACK) + "\n");
        pair = new DispatcherPair(muster, settings(""));
    }

    @AfterAll
    void stop() {
        pair.close();
        receiver.close();
    }

    private String settings(String moreWebhooks) {
        return """
                secretsFolder: secrets
                queues:
                  chat:
                    webhooks:
                      slack: {format: slack, urlFrom: SLACK_URL, events: [muster.job.failed]}
                  flaky:
                    webhooks:
                      gone: {url: '%1$s/gone', giveUpAfter: 2s, %2$s}
                      silent: {url: '%1$s/silent', %2$s}
                      sound: {url: '%1$s/sound', %2$s}
                  lab:
                    webhooks:
                      ci: {url: '%1$s/ci', secretFrom: KEY, events: [muster.job.started, muster.job.succeeded]}
                      %3$s
                """.formatted(receiver.urlOf(""), ENDS, moreWebhooks);
    }

    private String metrics() {
        return pair.leader().api().get("/q/metrics").body();
    }

    @Test
    void slackGetsEscapedTextAfterItsRateLimitAndItsAddressIsNeverShown() {
        Service leader = pair.leader();
        receiver.answer(WebhookReceiver.SLACK, 429);
        leader.api().run("{id: fine, queue: chat, command: 'true'}");
        leader.api().run("{id: broken, name: '<!channel> & co', queue: chat, command: exit 3}");
        leader.process().awaitText("Webhook slack of queue chat did not take muster.job.failed of 'broken'");

        receiver.answer(WebhookReceiver.SLACK, 200);

        leader.process().awaitText("Webhook slack of queue chat takes events again");
        assertThat(receiver.requests(WebhookReceiver.SLACK))
                .filteredOn(request -> request.status() == 200)
                .singleElement()
                .satisfies(request -> assertThat(request.body().path("text").asText())
                        .startsWith("Job broken (&lt;!channel&gt; &amp; co) of ")
                        .contains("in queue chat failed: rank 0 exited with code 3"));
        assertThat(leader.process() + metrics()).doesNotContain("slacksecret", WebhookReceiver.KEY);
    }

    @Test
    void aSilentOrFailingEndpointHoldsUpNoOtherAndIsGivenUpOn() {
        Service leader = pair.leader();
        receiver.answer("/gone", 500);

        leader.api().run("{id: one, queue: flaky, command: 'true'}");
        leader.api().run("{id: two, queue: flaky, command: 'false'}");

        Await.until(() -> receiver.taken("/sound"), List.of("job.succeeded one", "job.failed two")::equals);
        assertThat(Await.until(() -> receiver.requests(WebhookReceiver.SILENT), requests -> !requests.isEmpty()))
                .extracting(WebhookReceiver.Request::event)
                .containsOnly("job.succeeded one");
        leader.process().awaitText("Webhook gone of queue flaky will not get muster.job.failed of 'two'");
        assertThat(Await.until(this::metrics, text -> text.contains("result=\"abandoned\",webhook=\"gone\"} 2")))
                .contains(
                        "muster_webhook_failing{queue=\"flaky\",webhook=\"gone\"} 1",
                        "muster_webhook_failing{queue=\"flaky\",webhook=\"sound\"} 0",
                        "muster_webhook_deliveries_total{queue=\"flaky\",result=\"delivered\",webhook=\"sound\"} 2");
    }

    @Test
    @Order(Order.DEFAULT + 1) // It stops both dispatchers.
    void eventsOutlastAKilledLeaderAndARestartInOrderAndANewWebhookGetsNoOldOnes() {
        Service leader = pair.leader();
        leader.api().run("{id: early, queue: lab, command: 'true'}");
        Await.until(() -> receiver.taken("/ci"), taken -> taken.size() == 2);
        receiver.answer("/ci", 503);
        leader.api().run("{id: during, queue: lab, command: 'true'}");
        Await.until(() -> refusedIds().size(), tries -> tries >= 2);

        leader.process().signal("KILL").awaitExit();

        int triesBefore = refusedIds().size();
        Service standby = pair.other(leader);
        Await.until(() -> refusedIds().size(), tries -> tries > triesBefore);
        standby.api().run("{id: after, queue: lab, command: 'true'}");
        standby.process().signal("TERM").awaitExit();
        receiver.answer("/ci", 200);
        String added = "added: {url: '" + receiver.urlOf("/added") + "', " + ENDS + "}";
        try (Service restarted = Service.start(muster, settings(added), "--kafka=" + pair.bootstrap())) {
            restarted.api().run("{id: last, queue: lab, command: 'true'}");

            Await.until(() -> receiver.taken("/ci"), taken -> taken.contains("job.succeeded last"));
            assertThat(Await.until(() -> receiver.taken("/added"), taken -> !taken.isEmpty()))
                    .containsExactly("job.succeeded last");
        }
        assertThat(receiver.taken("/ci"))
                .containsExactlyElementsOf(Stream.of("early", "during", "after", "last")
                        .flatMap(id -> Stream.of("job.started " + id, "job.succeeded " + id))
                        .toList());
        assertThat(receiver.requests("/ci"))
                .allMatch(
                        request -> request.id().equals(request.body().path("id").asText()))
                .filteredOn(request -> request.event().endsWith("early"))
                .hasSize(2);
        assertThat(Set.copyOf(refusedIds()))
                .as("the one event that was retried")
                .hasSize(1);
    }

    private List<String> refusedIds() {
        return receiver.requests("/ci").stream()
                .filter(request -> request.status() != 200)
                .map(WebhookReceiver.Request::id)
                .toList();
    }
}
