package io.muster.dispatcher.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.muster.api.Json;
import io.muster.api.event.Event;
import io.muster.api.event.Rejection;
import io.muster.api.settings.KafkaSettings;
import io.muster.dispatcher.kafka.KafkaClients;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.State;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Future;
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
    private final StateReader reader;
    private @Nullable Producer<byte[], byte[]> producer;

    public KafkaJournal(KafkaClients clients) {
        this.clients = clients;
        this.kafka = clients.settings();
        this.partition = new TopicPartition(kafka.stateTopic(), 0);
        this.reader = new StateReader(clients, partition);
    }

    @Override
    public State follow() {
        closeProducer();
        return reader.hasCaughtUpWithin(Duration.ofSeconds(1))
                ? reader.state()
                : reader.readTo(IsolationLevel.READ_COMMITTED);
    }

    @Override
    public State open() {
        closeProducer();
        producer = clients.producer(
                "journal", Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, kafka.prefix() + ".dispatcher"));
        producer.initTransactions();
        // The committed end may still lie before a transaction whose markers are being written.
        State state = reader.readTo(IsolationLevel.READ_UNCOMMITTED);
        reader.close();
        return state;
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
        commit.usage()
                .forEach(usage -> send(
                        open,
                        new ProducerRecord<>(kafka.usageTopic(), usage.key().getBytes(UTF_8), Json.write(usage))));
        open.commitTransaction();
    }

    @Override
    public void close() {
        closeProducer();
        reader.close();
    }

    private void closeProducer() {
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
}
