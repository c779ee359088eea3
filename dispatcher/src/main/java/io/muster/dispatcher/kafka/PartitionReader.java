package io.muster.dispatcher.kafka;

import io.muster.api.Durations;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Reads ranges of committed records from one partition. It connects only when there is something to read. */
public final class PartitionReader implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);

    /** Fetches are small, because every reader of output holds two of them while its client is slow. */
    private static final int FETCH_BYTES = 256 << 10;

    private final KafkaClients clients;
    private final TopicPartition partition;
    private final Map<String, Object> config = new HashMap<>();
    private org.apache.kafka.clients.consumer.@Nullable Consumer<byte[], byte[]> consumer;

    public PartitionReader(KafkaClients clients, TopicPartition partition) {
        this(clients, partition, Map.of());
    }

    public PartitionReader(KafkaClients clients, TopicPartition partition, Map<String, Object> moreConfig) {
        config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        config.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, FETCH_BYTES);
        config.putAll(moreConfig);
        this.clients = clients;
        this.partition = partition;
    }

    /** Gives {@code action} the records in [from, to) that Kafka still has. */
    public void read(long from, long to, Consumer<ConsumerRecord<byte[], byte[]>> action) {
        readInBatches(from, to, batch -> batch.forEach(action));
    }

    /** Like {@link #read}, with all the records of one poll at a time. */
    public void readInBatches(long from, long to, Consumer<List<ConsumerRecord<byte[], byte[]>>> action) {
        if (from >= to) {
            return;
        }
        if (consumer == null) {
            consumer = clients.consumer("reader", config);
            consumer.assign(List.of(partition));
        }
        consumer.seek(partition, from);
        long lastProgress = System.nanoTime();
        for (long position = from; position < to; ) {
            action.accept(consumer.poll(POLL).records(partition).stream()
                    .filter(record -> record.offset() >= from && record.offset() < to)
                    .toList());
            if (consumer.position(partition) > position) {
                position = consumer.position(partition);
                lastProgress = System.nanoTime();
            } else if (System.nanoTime() - lastProgress > KafkaLimits.CALL_TIMEOUT.toNanos()) {
                throw new TimeoutException("reading " + partition.topic() + " made no progress for "
                        + Durations.format(KafkaLimits.CALL_TIMEOUT));
            }
        }
    }

    @Override
    public void close() {
        if (consumer != null) {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
            consumer = null;
        }
    }
}
