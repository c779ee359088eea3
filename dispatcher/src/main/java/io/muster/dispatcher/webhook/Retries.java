package io.muster.dispatcher.webhook;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Tries each message of one webhook until it is delivered or too old. The age counts from the event, so a new leader
 * gives up at the same time as the old one would have.
 */
final class Retries {
    private static final Logger LOG = Logger.getLogger(Retries.class);
    private static final Duration FIRST_BACKOFF = Duration.ofSeconds(1);
    private static final Duration MAX_BACKOFF = Duration.ofMinutes(5);
    private static final Duration MAX_RETRY_AFTER = Duration.ofHours(1);

    /** Without this, a backlog for a dead endpoint would shrink by only one event in each timeout. */
    private static final Duration PRESUMED_DEAD = Duration.ofMinutes(1);

    /** Makes one try. */
    interface Sender {
        Optional<DeliveryFailure> send(WebhookMessage message) throws InterruptedException;
    }

    /** Waits between tries. */
    interface Sleeper {
        void sleep(Duration time) throws InterruptedException;
    }

    private final Webhook webhook;
    private final Sender sender;
    private final InstantSource clock;
    private final Sleeper sleeper;
    private @Nullable String lastCause;
    private Instant presumedDeadUntil = Instant.MIN;

    Retries(Webhook webhook, Sender sender, InstantSource clock, Sleeper sleeper) {
        this.webhook = webhook;
        this.sender = sender;
        this.clock = clock;
        this.sleeper = sleeper;
    }

    /** Returns once the message has been delivered or given up on. */
    void deliver(WebhookMessage message) throws InterruptedException {
        Instant giveUpAt = message.time().plus(webhook.settings().giveUpAfter());
        if (!clock.instant().isBefore(giveUpAt) && clock.instant().isBefore(presumedDeadUntil)) {
            abandon(message);
            return;
        }
        for (Duration backoff = FIRST_BACKOFF; ; backoff = min(backoff.multipliedBy(2), MAX_BACKOFF)) {
            DeliveryFailure failure = sender.send(message).orElse(null);
            if (failure == null) {
                recordSuccess();
                return;
            }
            recordFailure(message, failure);
            Duration left = Duration.between(clock.instant(), giveUpAt);
            if (failure.kind() == DeliveryFailure.Kind.PERMANENT || left.compareTo(Duration.ZERO) <= 0) {
                abandon(message);
                return;
            }
            sleeper.sleep(min(left, delayOf(backoff, failure)));
        }
    }

    /** The jitter keeps webhooks that share an endpoint from trying in step. */
    private static Duration delayOf(Duration backoff, DeliveryFailure failure) {
        Duration jittered = Duration.ofMillis(
                (long) (backoff.toMillis() * ThreadLocalRandom.current().nextDouble(0.8, 1)));
        return Collections.max(List.of(jittered, min(failure.retryAfter(), MAX_RETRY_AFTER)));
    }

    private void recordSuccess() {
        if (lastCause != null) {
            LOG.infof("%s takes events again", webhook);
        }
        lastCause = null;
        presumedDeadUntil = Instant.MIN;
        webhook.setFailing(false);
        webhook.count(Webhook.Result.DELIVERED).incrementAndGet();
    }

    private void recordFailure(WebhookMessage message, DeliveryFailure failure) {
        if (!failure.cause().equals(lastCause)) {
            LOG.warnf("%s did not take %s: %s", webhook, message, failure.cause());
        }
        lastCause = failure.cause();
        presumedDeadUntil = failure.kind() == DeliveryFailure.Kind.NO_ANSWER
                ? clock.instant().plus(PRESUMED_DEAD)
                : Instant.MIN;
        webhook.setFailing(true);
        webhook.count(Webhook.Result.FAILED).incrementAndGet();
    }

    private void abandon(WebhookMessage message) {
        LOG.warnf("%s will not get %s, which was given up on: %s", webhook, message, lastCause);
        webhook.count(Webhook.Result.ABANDONED).incrementAndGet();
    }

    private static Duration min(Duration one, Duration other) {
        return one.compareTo(other) <= 0 ? one : other;
    }
}
