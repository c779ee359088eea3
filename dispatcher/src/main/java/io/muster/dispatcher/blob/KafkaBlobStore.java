package io.muster.dispatcher.blob;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.dispatcher.failure.FatalException;
import io.muster.dispatcher.kafka.FilesTopic;
import io.muster.dispatcher.kafka.KafkaClients;
import io.muster.dispatcher.kafka.PartitionReader;
import io.muster.settings.Settings;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps blobs in a compacted topic, each as a run of records. A blob's location is its range of offsets, which
 * compaction does not change, so nothing ever scans the topic. The topic and the clients are created on first use.
 */
public final class KafkaBlobStore implements BlobStore {
    /** With its key and headers, a record stays below the 1 MB that brokers allow by default. */
    private static final int CHUNK_BYTES = 896 << 10;

    private static final String ID_PREFIX = "kafka:";
    private static final int READERS = 4;

    /** A deleted or recreated topic is noticed within this time. */
    private static final Duration ID_AGE = Duration.ofSeconds(10);

    private final KafkaClients clients;
    private final FilesTopic topic;
    private final TopicPartition partition;
    private final InstantSource clock;
    private final Cache<String, Optional<String>> currentId =
            Caffeine.newBuilder().expireAfterWrite(ID_AGE).build();
    private final Semaphore readers = new Semaphore(READERS, true);
    private final Queue<PartitionReader> idleReaders = new ConcurrentLinkedQueue<>();
    private @Nullable Producer<byte[], byte[]> producer;
    private volatile @Nullable String preparedId;
    private volatile @Nullable Instant rollAt;

    public KafkaBlobStore(KafkaClients clients, Settings settings, InstantSource clock) {
        this.clients = clients;
        this.topic = new FilesTopic(clients, settings);
        this.partition = new TopicPartition(settings.kafka().filesTopic(), 0);
        this.clock = clock;
    }

    @Override
    public String prepare() {
        return explainingRefusals(() -> {
            String prepared = preparedId;
            if (prepared == null || !hasId(prepared)) {
                prepared = ID_PREFIX + topic.prepare();
                currentId.invalidateAll();
                preparedId = prepared;
                // An earlier leader may have left tombstones in the open segment.
                scheduleRoll();
            }
            return prepared;
        });
    }

    @Override
    public boolean hasId(String id) {
        return id.startsWith(ID_PREFIX)
                && explainingRefusals(() -> currentId.get(partition.topic(), name -> topic.id()))
                        .equals(Optional.of(id.substring(ID_PREFIX.length())));
    }

    @Override
    public String put(Blob blob, byte[] content) {
        List<ProducerRecord<byte[], byte[]>> chunks = new ArrayList<>();
        for (int from = 0; from < content.length; from += CHUNK_BYTES) {
            byte[] chunk = Arrays.copyOfRange(content, from, Math.min(content.length, from + CHUNK_BYTES));
            chunks.add(recordOf(keyOf(blob, from), chunk));
        }
        List<Long> offsets = write(chunks);
        return offsets.get(0) + "-" + offsets.get(offsets.size() - 1);
    }

    @Override
    public Optional<byte[]> get(Blob blob, String location) {
        String[] range = location.split("-", -1);
        ByteBuffer content = ByteBuffer.allocate(blob.bytes());
        readers.acquireUninterruptibly();
        PartitionReader reader = Optional.ofNullable(idleReaders.poll()).orElseGet(this::newReader);
        try {
            return explainingRefusals(() -> {
                reader.read(Long.parseLong(range[0]), Long.parseLong(range[1]) + 1, record -> {
                    if (Arrays.equals(record.key(), keyOf(blob, content.position()))
                            && record.value() != null
                            && record.value().length <= content.remaining()) {
                        content.put(record.value());
                    }
                });
                return content.hasRemaining() ? Optional.empty() : Optional.of(content.array());
            });
        } finally {
            idleReaders.add(reader);
            readers.release();
        }
    }

    @Override
    public void delete(List<Blob> blobs) {
        List<ProducerRecord<byte[], byte[]>> tombstones = new ArrayList<>();
        for (Blob blob : blobs) {
            for (int from = 0; from < blob.bytes(); from += CHUNK_BYTES) {
                tombstones.add(recordOf(keyOf(blob, from), null));
            }
        }
        write(tombstones);
        scheduleRoll();
    }

    /** Kafka compacts only closed segments, and closes an old segment only when another record comes. */
    @Override
    public void reclaim() {
        Instant due = rollAt;
        if (due != null && clock.instant().isAfter(due)) {
            // A write to a deleted topic could create it again with the broker's own settings.
            if (currentId.get(partition.topic(), name -> topic.id()).isPresent()) {
                write(List.of(recordOf("roll".getBytes(UTF_8), null)));
            }
            rollAt = null;
        }
    }

    @Override
    public synchronized void close() {
        if (producer != null) {
            producer.close(Duration.ZERO);
        }
        for (PartitionReader reader = idleReaders.poll(); reader != null; reader = idleReaders.poll()) {
            reader.close();
        }
    }

    private void scheduleRoll() {
        rollAt = clock.instant().plus(FilesTopic.SEGMENT_AGE).plusSeconds(1);
    }

    /** A consumer fetches ahead. At the end of the topic that fetch would wait, and the next read behind it. */
    private PartitionReader newReader() {
        return new PartitionReader(clients, partition, Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 0));
    }

    private List<Long> write(List<ProducerRecord<byte[], byte[]>> records) {
        return explainingRefusals(() -> sendTogether(records).stream()
                .map(sent -> KafkaClients.resultOf(sent).offset())
                .toList());
    }

    /** The lock keeps a blob's records next to each other. A send fails at once or blocks while Kafka is away. */
    private synchronized List<Future<RecordMetadata>> sendTogether(List<ProducerRecord<byte[], byte[]>> records) {
        if (producer == null) {
            producer = clients.producer("files", Map.of());
        }
        List<Future<RecordMetadata>> sent = new ArrayList<>();
        for (ProducerRecord<byte[], byte[]> record : records) {
            Future<RecordMetadata> result = producer.send(record);
            if (result.isDone()) {
                // Each further record would block for as long, and then fail in the same way.
                KafkaClients.resultOf(result);
            }
            sent.add(result);
        }
        return sent;
    }

    private ProducerRecord<byte[], byte[]> recordOf(byte[] key, byte @Nullable [] value) {
        return new ProducerRecord<>(partition.topic(), partition.partition(), clock.millis(), key, value);
    }

    private static byte[] keyOf(Blob blob, int position) {
        return (blob.key() + "/" + position).getBytes(UTF_8);
    }

    private <T> T explainingRefusals(Supplier<T> call) {
        try {
            return call.get();
        } catch (FatalException | AuthorizationException | RecordTooLargeException e) {
            throw new InvalidInputException(
                    Refusal.UNSUPPORTED,
                    "the service cannot keep files in the topic " + partition.topic() + ": " + Text.rootCauseMessage(e)
                            + "; an operator must set up that topic, or a bucket in files.s3");
        }
    }
}
