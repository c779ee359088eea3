package io.muster.dispatcher.webhook;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.dispatcher.loop.Leadership;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.jboss.logging.Logger;

/** Delivers one webhook's events, one at a time and in order, on a thread of its own. */
final class WebhookTask {
    private static final Logger LOG = Logger.getLogger(WebhookTask.class);
    private static final Duration LEADERSHIP_POLL = Duration.ofMillis(50);
    private static final Duration KAFKA_RETRY_DELAY = Duration.ofSeconds(5);

    /** Each save is a commit, so a run of deliveries shares one. This bounds what a new leader sends again. */
    private static final Duration SAVE_WHILE_SENDING = Duration.ofSeconds(1);

    /** Events that the webhook does not want cost a new leader only the time to read them again. */
    private static final Duration SAVE_WHILE_SKIPPING = Duration.ofMinutes(1);

    /** Kafka may report a missing ACL only after a poll or two, so one empty poll does not show that it is back. */
    private static final int POLLS_TO_RECOVER = 3;

    private final Webhook webhook;
    private final WebhookEndpoint endpoint;
    private final EventCursor cursor;
    private final Leadership leadership;
    private final Retries retries;
    private final Thread thread;
    private volatile boolean stopped;
    private long savedAt = System.nanoTime();
    private boolean hasUnsavedDelivery;
    private int pollsUntilRecovered;

    WebhookTask(Webhook webhook, WebhookEndpoint endpoint, EventCursor cursor, Leadership leadership) {
        this.webhook = webhook;
        this.endpoint = endpoint;
        this.cursor = cursor;
        this.leadership = leadership;
        this.retries = new Retries(webhook, this::sendAsLeader, endpoint.clock(), this::saveAndSleep);
        this.thread = new Thread(
                this::run,
                "webhook-" + webhook.queue() + "-" + webhook.settings().name());
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    /** It does not wait for the thread, since the scheduler thread calls it. */
    void stop() {
        stopped = true;
        thread.interrupt();
    }

    private void run() {
        checkSecrets();
        try (cursor) {
            while (!stopped) {
                deliverOrPause();
            }
        } catch (InterruptedException | InterruptException interrupted) {
            // The next term goes on from the stored position.
        }
    }

    /** This tells the operator at once, and not at the first event. */
    private void checkSecrets() {
        try {
            endpoint.checkSecrets();
            webhook.setFailing(false);
        } catch (InvalidInputException e) {
            LOG.warnf("%s cannot be used: %s", webhook, e.getMessage());
            webhook.setFailing(true);
        }
    }

    private void deliverOrPause() throws InterruptedException {
        try {
            deliverNextEvents();
        } catch (RuntimeException e) {
            if (stopped) {
                return;
            }
            reportUnreadable(e);
            cursor.close();
            saveAndSleep(KAFKA_RETRY_DELAY);
        }
    }

    private void deliverNextEvents() throws InterruptedException {
        ConsumerRecords<byte[], byte[]> records = cursor.poll();
        if (pollsUntilRecovered > 0 && (--pollsUntilRecovered == 0 || !records.isEmpty())) {
            LOG.infof("%s can read the events again", webhook);
            pollsUntilRecovered = 0;
            webhook.setFailing(false);
        }
        for (ConsumerRecord<byte[], byte[]> record : records) {
            Optional<WebhookMessage> message = messageOf(record);
            if (message.isPresent()) {
                retries.deliver(message.get());
                hasUnsavedDelivery = true;
            }
            cursor.pass(record);
            if (hasUnsavedDelivery && isSaveOlderThan(SAVE_WHILE_SENDING)) {
                save();
            }
        }
        cursor.passAllPolled();
        if (hasUnsavedDelivery || isSaveOlderThan(SAVE_WHILE_SKIPPING)) {
            save();
        }
    }

    private Optional<WebhookMessage> messageOf(ConsumerRecord<byte[], byte[]> record) {
        try {
            return record.value() == null ? Optional.empty() : WebhookMessage.of(record.value(), webhook);
        } catch (IOException e) {
            LOG.warnf(
                    "%s skips offset %d of %s/%d, which is not an event of Muster's",
                    webhook, record.offset(), record.topic(), record.partition());
            return Optional.empty();
        }
    }

    /** A dispatcher whose lead is in doubt must not send old events beside the new leader. */
    private Optional<DeliveryFailure> sendAsLeader(WebhookMessage message) throws InterruptedException {
        while (!leadership.isActive() && !stopped) {
            Thread.sleep(LEADERSHIP_POLL.toMillis());
        }
        if (stopped) {
            throw new InterruptedException();
        }
        return endpoint.send(message);
    }

    private void reportUnreadable(RuntimeException failure) {
        boolean isNew = pollsUntilRecovered == 0;
        if (isNew && failure instanceof KafkaException) {
            LOG.warnf(
                    "%s waits, because the events cannot be read: %s",
                    webhook,
                    failure instanceof AuthorizationException
                            ? "Muster lacks the ACL to read the events topic"
                            : Text.rootCauseMessage(failure));
        } else if (isNew) {
            LOG.error(webhook + " failed, and will try again", failure);
        }
        pollsUntilRecovered = POLLS_TO_RECOVER;
        webhook.setFailing(true);
    }

    private void saveAndSleep(Duration time) throws InterruptedException {
        save();
        Thread.sleep(time.toMillis() + 1);
    }

    private boolean isSaveOlderThan(Duration age) {
        return System.nanoTime() - savedAt >= age.toNanos();
    }

    private void save() {
        cursor.save();
        savedAt = System.nanoTime();
        hasUnsavedDelivery = false;
    }
}
