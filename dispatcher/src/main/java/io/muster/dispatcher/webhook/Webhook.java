package io.muster.dispatcher.webhook;

import static java.util.Objects.requireNonNull;

import io.muster.settings.WebhookSettings;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** One of a queue's webhooks, and how its deliveries have gone in this process. */
public final class Webhook {
    /** What became of one try to deliver an event, or of an event that will not be tried again. */
    public enum Result {
        DELIVERED,
        FAILED,
        ABANDONED
    }

    private final String queue;
    private final WebhookSettings settings;
    private final Map<Result, AtomicLong> counts = new EnumMap<>(Result.class);
    private volatile boolean failing;

    Webhook(String queue, WebhookSettings settings) {
        this.queue = queue;
        this.settings = settings;
        Stream.of(Result.values()).forEach(result -> counts.put(result, new AtomicLong()));
    }

    public String queue() {
        return queue;
    }

    public WebhookSettings settings() {
        return settings;
    }

    public AtomicLong count(Result result) {
        return requireNonNull(counts.get(result));
    }

    /** True from a failure, of the endpoint or of reading the events, until that works again. */
    public boolean isFailing() {
        return failing;
    }

    void setFailing(boolean isFailing) {
        failing = isFailing;
    }

    @Override
    public String toString() {
        return "Webhook " + settings.name() + " of queue " + queue;
    }
}
