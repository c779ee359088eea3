package io.muster.dispatcher.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.muster.api.Json;
import io.muster.api.event.Event;
import io.muster.api.event.Rejection;
import io.muster.api.settings.KafkaSettings;
import io.muster.dispatcher.FatalException;
import io.muster.dispatcher.kafka.KafkaClients;
import io.muster.dispatcher.kafka.PartitionReader;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.State;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Writes state, events and rejections in one Kafka transaction, and reads the state back. */
public final class KafkaJournal implements Journal {
    private static final byte[] EVENT_CONTENT_TYPE = Event.CONTENT_TYPE.getBytes(UTF_8);

    private final KafkaClients clients;
    private final KafkaSettings kafka;
    private final TopicPartition partition;
    private final String writer = UUID.randomUUID().toString();
    private @Nullable Producer<byte[], byte[]> producer;
    private boolean hasWritten;

    public KafkaJournal(KafkaClients clients) {
        this.clients = clients;
        this.kafka = clients.settings();
        this.partition = new TopicPartition(kafka.stateTopic(), 0);
    }

    @Override
    public State open() {
        close();
        // The last to fence wins, so two that each fenced again after a failure would take turns for ever.
        if (hasWritten
                && !read(IsolationLevel.READ_COMMITTED).progress().writer().equals(writer)) {
            throw new FatalException("another dispatcher has taken over " + kafka.stateTopic()
                    + "; only one may run for each kafka.prefix");
        }
        producer = clients.producer(
                "journal", Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, kafka.prefix() + ".dispatcher"));
        producer.initTransactions();
        // The committed end may still lie before a transaction whose markers are being written.
        return read(IsolationLevel.READ_UNCOMMITTED);
    }

    @Override
    public String writer() {
        return writer;
    }

    @Override
    public void commit(Commit commit) {
        Producer<byte[], byte[]> open = requireNonNull(producer);
        open.beginTransaction();
        for (Entry entry : commit.entries()) {
            EntryFormat.write(
                    entry,
                    (key, value) -> send(
                            open,
                            new ProducerRecord<>(
                                    partition.topic(), partition.partition(), key.getBytes(UTF_8), value)));
        }
        for (Event<?> event : commit.events()) {
            ProducerRecord<byte[], byte[]> record =
                    new ProducerRecord<>(kafka.eventsTopic(), event.subject().getBytes(UTF_8), Json.write(event));
            record.headers().add("content-type", EVENT_CONTENT_TYPE);
            send(open, record);
        }
        for (Rejection rejection : commit.rejections()) {
            String key = rejection.key();
            send(
                    open,
                    new ProducerRecord<>(
                            kafka.rejectedTopic(), key == null ? null : key.getBytes(UTF_8), Json.write(rejection)));
        }
        open.commitTransaction();
        hasWritten = true;
    }

    @Override
    public void close() {
        if (producer != null) {
            producer.close(Duration.ZERO);
            producer = null;
        }
    }

    /** A send that has waited for Kafka in vain only returns a failed future, and each further one would wait as long. */
    private static void send(Producer<byte[], byte[]> producer, ProducerRecord<byte[], byte[]> record) {
        Future<RecordMetadata> sent = producer.send(record);
        if (sent.isDone()) {
            KafkaClients.resultOf(sent);
        }
    }

    private State read(IsolationLevel endOf) {
        long end = clients.offset(partition, OffsetSpec.latest(), endOf);
        State[] state = {State.EMPTY};
        try (PartitionReader reader = new PartitionReader(clients, partition)) {
            reader.read(0, end, record -> {
                String key = record.key() == null ? "" : new String(record.key(), UTF_8);
                EntryFormat.read(key, record.value()).ifPresent(entry -> state[0] = entry.applyTo(state[0]));
            });
        }
        return state[0];
    }
}
