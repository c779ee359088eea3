package io.muster.dispatcher.webhook;

import static java.util.Objects.requireNonNull;

import io.muster.api.feature.FeatureLevel;
import io.muster.dispatcher.kafka.KafkaClients;
import io.muster.dispatcher.loop.EventQueue;
import io.muster.dispatcher.state.Entry;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One webhook's place in the events topic, during one term. It reads committed events in order, and stores how far they
 * have been dealt with. Only the webhook's thread uses it.
 */
final class EventCursor implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(EventCursor.class);
    private static final Duration POLL = Duration.ofSeconds(1);

    /** Fetches are small, because a webhook holds two of them for as long as its endpoint is down. */
    private static final int FETCH_BYTES = 128 << 10;

    private final Webhook webhook;
    private final KafkaClients clients;
    private final EventQueue eventQueue;
    private final Map<String, Long> storedPositions;
    private final String topic;
    private final Map<Integer, Long> next = new HashMap<>();
    private final Set<Integer> unsaved = new HashSet<>();
    private @Nullable Consumer<byte[], byte[]> consumer;
    private @Nullable String topicId;

    EventCursor(Webhook webhook, KafkaClients clients, EventQueue eventQueue, Map<String, Long> storedPositions) {
        this.webhook = webhook;
        this.clients = clients;
        this.eventQueue = eventQueue;
        this.storedPositions = storedPositions;
        this.topic = clients.settings().eventsTopic();
    }

    /** The caller must {@link #pass} each record before the next call, or else {@link #close} this cursor. */
    ConsumerRecords<byte[], byte[]> poll() {
        if (consumer == null) {
            consumer = connect();
        }
        assignNewPartitions(consumer);
        try {
            return consumer.poll(POLL);
        } catch (OffsetOutOfRangeException e) {
            LOG.warnf("%s may have missed events, because %s no longer has its position", webhook, topic);
            consumer.seekToBeginning(e.partitions());
            return ConsumerRecords.empty();
        }
    }

    void pass(ConsumerRecord<byte[], byte[]> record) {
        moveTo(record.partition(), record.offset() + 1);
    }

    /** Passes the markers of transactions too. Otherwise a position would seem lost once an idle topic has expired. */
    void passAllPolled() {
        Consumer<byte[], byte[]> open = requireNonNull(consumer);
        open.assignment().forEach(partition -> moveTo(partition.partition(), open.position(partition)));
    }

    /** Adds the positions to the next commit. If that fails, the next term sends some events again. */
    void save() {
        for (int partition : unsaved) {
            Entry position = WebhookPositions.at(
                    webhook, requireNonNull(topicId), partition, requireNonNull(next.get(partition)));
            eventQueue.postEntry("webhook-position", position, FeatureLevel.FIRST);
        }
        unsaved.clear();
    }

    /** A later {@link #poll} connects again, and goes on after the last record that was passed. */
    @Override
    public void close() {
        Consumer<byte[], byte[]> open = consumer;
        consumer = null;
        if (open != null) {
            open.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private void moveTo(int partition, long offset) {
        if (!Long.valueOf(offset).equals(next.put(partition, offset))) {
            unsaved.add(partition);
        }
    }

    private Consumer<byte[], byte[]> connect() {
        String id = clients.topicId(topic);
        if (!id.equals(topicId)) {
            topicId = id;
            next.clear();
            unsaved.clear();
        }
        return clients.consumer(
                "webhook-" + webhook.queue() + "-" + webhook.settings().name(),
                Map.of(
                        ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none",
                        ConsumerConfig.FETCH_MAX_BYTES_CONFIG, FETCH_BYTES,
                        ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, FETCH_BYTES));
    }

    private void assignNewPartitions(Consumer<byte[], byte[]> open) {
        List<TopicPartition> all = open.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList();
        if (all.isEmpty()) {
            throw new KafkaException("the topic does not exist");
        }
        Set<TopicPartition> assigned = open.assignment();
        if (!assigned.containsAll(all)) {
            open.assign(all);
            all.stream().filter(partition -> !assigned.contains(partition)).forEach(added -> seek(open, added));
        }
    }

    private void seek(Consumer<byte[], byte[]> open, TopicPartition partition) {
        Optional.ofNullable(next.get(partition.partition()))
                .or(() ->
                        WebhookPositions.find(storedPositions, webhook, requireNonNull(topicId), partition.partition()))
                .ifPresentOrElse(
                        offset -> open.seek(partition, offset), () -> open.seekToBeginning(List.of(partition)));
    }
}
