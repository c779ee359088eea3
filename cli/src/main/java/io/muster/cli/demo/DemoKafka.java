package io.muster.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.muster.api.Json;
import io.muster.api.job.JobSpec;
import io.muster.client.CommandFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends jobs and reads events through Kafka, as any other client would. */
final class DemoKafka implements AutoCloseable {
    private static final Duration EVENT_TIMEOUT = Duration.ofMinutes(1);

    private final KafkaProducer<byte[], byte[]> producer;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private long lastEventNanos = System.nanoTime();

    DemoKafka(String bootstrap) {
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", bootstrap), new ByteArraySerializer(), new ByteArraySerializer());
        consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        bootstrap,
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest"),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(List.of(new TopicPartition("muster.events", 0)));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // If the job is not sent, the wait for its events times out.
    void send(JobSpec job) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>("muster.jobs", requireNonNull(job.id()).getBytes(UTF_8), Json.write(job));
        record.headers().add("muster-user", "demo".getBytes(UTF_8));
        producer.send(record);
        producer.flush();
    }

    List<JsonNode> pollEvents() {
        List<JsonNode> events = new ArrayList<>();
        consumer.poll(Duration.ofMillis(500)).forEach(record -> events.add(Json.read(record.value(), JsonNode.class)));
        if (!events.isEmpty()) {
            lastEventNanos = System.nanoTime();
        } else if (System.nanoTime() - lastEventNanos > EVENT_TIMEOUT.toNanos()) {
            throw new CommandFailure("nothing has happened for a minute");
        }
        return events;
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
