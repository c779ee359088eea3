package io.muster.dispatcher.webhook;

import io.muster.settings.WebhookSettings;
import java.time.Duration;
import java.util.Set;

/** Builds webhooks of the queue {@code lab}, whose address and key are the secrets URL and KEY. */
final class TestWebhooks {
    private TestWebhooks() {}

    static Webhook of(String name, WebhookSettings.Format format, String... events) {
        return new Webhook(
                "lab", new WebhookSettings(name, null, "URL", "KEY", format, Set.of(events), Duration.ofDays(1)));
    }

    static Webhook named(String name) {
        return of(name, WebhookSettings.Format.JSON, "muster.job.failed");
    }
}
