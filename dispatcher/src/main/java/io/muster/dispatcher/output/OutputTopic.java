package io.muster.dispatcher.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.muster.dispatcher.kafka.KafkaClients;
import io.muster.dispatcher.kafka.PartitionReader;
import io.muster.dispatcher.loop.CommitListener;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.state.UnavailableException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Appends chunks of output, outside the scheduler's transactions. A chunk's key is its task's. */
public final class OutputTopic implements CommitListener, AutoCloseable {
    private static final String VERSION_HEADER = "version";
    private static final String POSITION_HEADER = "position";
    private static final byte[] VERSION = {'1'};

    private final KafkaClients clients;
    private final TopicPartition partition;
    private final AtomicLong end = new AtomicLong();

    /** Sending blocks while Kafka is away, which the caller's thread must not. */
    private final ExecutorService sender = Executors.newSingleThreadExecutor(work -> new Thread(work, "output"));

    /** Agents keep what is refused, and send it again. */
    private final Semaphore unsentBytes = new Semaphore(8 << 20);

    private volatile @Nullable Producer<byte[], byte[]> producer;

    public OutputTopic(KafkaClients clients) {
        this.clients = clients;
        this.partition = new TopicPartition(clients.settings().outputTopic(), 0);
    }

    /** Another leader may have written since this one last did. */
    @Override
    public void loaded(State state) {
        if (producer == null) {
            producer = clients.producer("output", Map.of());
        }
        end.accumulateAndGet(
                clients.offset(partition, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED), Math::max);
    }

    /** The offset after every chunk that has been acknowledged. */
    public long end() {
        return end.get();
    }

    /** Writes the bytes that a task's output has from this position on. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of the outcome.
    public CompletableFuture<Long> append(String task, long position, byte[] bytes) {
        if (!unsentBytes.tryAcquire(bytes.length)) {
            throw new UnavailableException("Kafka takes output more slowly than it comes");
        }
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(partition.topic(), partition.partition(), task.getBytes(UTF_8), bytes);
        record.headers()
                .add(VERSION_HEADER, VERSION)
                .add(POSITION_HEADER, Long.toString(position).getBytes(UTF_8));
        return CompletableFuture.supplyAsync(
                        () -> {
                            CompletableFuture<Long> written = new CompletableFuture<>();
                            requireNonNull(producer).send(record, (where, failure) -> {
                                if (failure == null) {
                                    written.complete(end.accumulateAndGet(where.offset() + 1, Math::max));
                                } else {
                                    written.completeExceptionally(failure);
                                }
                            });
                            return written;
                        },
                        sender)
                .thenCompose(written -> written)
                .whenComplete((end, failure) -> unsentBytes.release(bytes.length));
    }

    @Override
    public void close() {
        sender.shutdownNow();
        Producer<byte[], byte[]> open = producer;
        if (open != null) {
            open.close(Duration.ZERO);
        }
    }

    long start() {
        return clients.offset(partition, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
    }

    PartitionReader reader() {
        return new PartitionReader(clients, partition);
    }

    static long positionOf(ConsumerRecord<byte[], byte[]> chunk) {
        return Long.parseLong(
                new String(chunk.headers().lastHeader(POSITION_HEADER).value(), UTF_8));
    }
}
