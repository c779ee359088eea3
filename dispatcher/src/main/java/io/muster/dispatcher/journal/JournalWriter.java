package io.muster.dispatcher.journal;

import io.muster.api.Micros;
import io.muster.dispatcher.kafka.KafkaClients;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.Snapshot;
import io.muster.dispatcher.state.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;

/**
 * Writes the commits of one term to Kafka, on the scheduler thread.
 *
 * <p>A transaction costs several round trips, so a small commit is only appended to the {@link CommitLog}. Its writes
 * are delivered to their topics a moment later, in one transaction with those of neighbouring commits. A large commit
 * joins such a transaction directly. Either way, writes reach their topics once and in order; {@link KafkaJournal}
 * explains why.
 *
 * <p>A closed writer still knows what it wrote, which lets the next term restore a topic that was lost meanwhile.
 */
final class JournalWriter implements AutoCloseable {

    /** Above this size, writing a commit twice costs more than a transaction. */
    private static final int MAX_LOGGED_BYTES = 64 << 10;

    /** More events than this always take more than {@link #MAX_LOGGED_BYTES}. */
    private static final int MAX_LOGGED_EVENTS = 200;

    /** This is far below what the commit log retains. */
    private static final int MAX_BACKLOG_BYTES = 1 << 20;

    /** Delivery waits for a pause this long, so that a gang that the commit started gets the processor first. */
    private static final Duration IDLE_DELAY = Duration.ofMillis(20);

    private static final Duration MAX_DELAY = Duration.ofMillis(100);

    private final JournalBroker broker;
    private final Consumer<Duration> onDelivery;
    private final Producer<byte[], byte[]> producer;
    private final CommitLog log;

    /** The writes of the commits that are in the log but not yet delivered. */
    private final List<Write> backlog = new ArrayList<>();

    private long backlogBytes;
    private long firstLoggedAt;
    private long lastLoggedAt;
    private Entry.Delivered delivered = new Entry.Delivered("", 0);
    private String stateTopicId = "";
    private long stateEnd;
    private boolean stateIsLost;

    JournalWriter(
            JournalBroker broker, byte[] owner, Consumer<Duration> onDelivery, Map<String, Object> producerConfig) {
        this.broker = broker;
        this.onDelivery = onDelivery;
        Map<String, Object> config = new HashMap<>(producerConfig);
        config.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, broker.settings().prefix() + ".dispatcher");
        // A broker defers a transaction's first batch while the previous transaction completes, and would log each
        // batch that was sent behind it as out of order.
        config.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        this.producer = broker.producer("journal", config);
        try {
            this.log = new CommitLog(broker, owner);
        } catch (RuntimeException e) {
            producer.close(Duration.ZERO);
            throw e;
        }
    }

    CommitLog log() {
        return log;
    }

    /** Fences the transactions of every earlier writer, and aborts one that was left open. */
    void initTransactions() {
        producer.initTransactions();
    }

    /** Records where the state topic ends, so that a write at an earlier offset reveals a loss. */
    void expectState(String topicId, long end) {
        stateTopicId = topicId;
        stateEnd = end;
    }

    /** Whether the state topic has been deleted or truncated since this writer last saw it. */
    boolean hasLostState() {
        String topic = broker.settings().stateTopic();
        stateIsLost = stateIsLost
                || !broker.topicId(topic).equals(stateTopicId)
                || broker.end(topic, IsolationLevel.READ_UNCOMMITTED) < stateEnd;
        return stateIsLost;
    }

    /**
     * Whether the state topic or the commit log has been recreated. It reads only metadata, since a partition's leader
     * may be down.
     */
    boolean hasLostATopic() {
        return stateIsLost
                || !broker.topicId(broker.settings().stateTopic()).equals(stateTopicId)
                || !broker.topicId(broker.settings().commitsTopic()).equals(delivered.topicId());
    }

    /** The position of the last delivery that Kafka confirmed. */
    Entry.Delivered delivered() {
        return delivered;
    }

    /** The writes that the state lacks. The result is empty unless this writer stored the state's log position. */
    Optional<List<Write>> undeliveredTo(State state) {
        if (delivered.equals(state.commitLogPosition())) {
            return Optional.of(backlog);
        }
        return log.position().equals(state.commitLogPosition()) ? Optional.of(List.of()) : Optional.empty();
    }

    /** Returns the commit's size in bytes. */
    long commit(Journal.Commit commit) {
        if (commit.events().size() <= MAX_LOGGED_EVENTS) {
            return commit(Write.of(commit));
        }
        // The broker stores the first records while the later ones are still being encoded.
        LongAdder bytes = new LongAdder();
        deliver(Write.encode(commit).peek(write -> bytes.add(write.size())));
        return bytes.sum();
    }

    private long commit(List<Write> writes) {
        long bytes = Write.sizeOf(writes);
        boolean small = bytes <= MAX_LOGGED_BYTES && backlogBytes + bytes <= MAX_BACKLOG_BYTES;
        // If another writer has appended to the log, the transaction shows which of the two is fenced.
        if (!small || !log.append(writes)) {
            deliver(writes.stream());
            return bytes;
        }
        lastLoggedAt = broker.nanoTime();
        if (backlog.isEmpty()) {
            firstLoggedAt = lastLoggedAt;
        }
        backlog.addAll(writes);
        backlogBytes += bytes;
        return bytes;
    }

    long deliverIfDue() {
        if (backlog.isEmpty()) {
            return Micros.NEVER;
        }
        long now = broker.nanoTime();
        long left = Math.min(lastLoggedAt - now + IDLE_DELAY.toNanos(), firstLoggedAt - now + MAX_DELAY.toNanos());
        if (left > 0) {
            return TimeUnit.NANOSECONDS.toMicros(left) + 1;
        }
        deliver(Stream.empty());
        return Micros.NEVER;
    }

    void flush() {
        if (!backlog.isEmpty()) {
            deliver(Stream.empty());
        }
    }

    /** Writes the backlog and these writes to their topics, in one transaction with the log's position. */
    void deliver(Stream<Write> moreWrites) {
        long since = backlog.isEmpty() ? broker.nanoTime() : firstLoggedAt;
        Entry.Delivered position = log.position();
        transact(Stream.concat(
                Stream.concat(backlog.stream(), moreWrites), Write.ofEntries(List.of(position)).stream()));
        delivered = position;
        backlog.clear();
        backlogBytes = 0;
        onDelivery.accept(Duration.ofNanos(broker.nanoTime() - since));
    }

    /** Writes a whole state into an empty topic. The position comes last, so a partly written state never opens. */
    void rewrite(State state, Entry.Delivered position) {
        inSlices(
                Stream.concat(Snapshot.of(state), Stream.of(List.<Entry>of(position)))
                        .map(Write::ofEntries),
                slice -> transact(slice.stream()));
    }

    /** Writes all the groups in one transaction, but holds only a slice of them in memory. There must be no backlog. */
    void deliverInSlices(Stream<List<Write>> groups) {
        producer.beginTransaction();
        inSlices(groups, slice -> send(producer, recordsOf(slice.stream()), this::checkOffset));
        producer.commitTransaction();
    }

    @Override
    public void close() {
        try (log) {
            producer.close(Duration.ZERO);
        }
    }

    private void transact(Stream<Write> writes) {
        transact(producer, recordsOf(writes), this::checkOffset);
    }

    private Stream<ProducerRecord<byte[], byte[]>> recordsOf(Stream<Write> writes) {
        return Write.toRecords(writes, broker.settings());
    }

    /** A slice holds whole groups. */
    private static void inSlices(Stream<List<Write>> groups, Consumer<List<Write>> action) {
        List<Write> slice = new ArrayList<>();
        long[] bytes = {0};
        groups.forEachOrdered(group -> {
            if (bytes[0] >= MAX_BACKLOG_BYTES) {
                action.accept(slice);
                slice.clear();
                bytes[0] = 0;
            }
            slice.addAll(group);
            bytes[0] += Write.sizeOf(group);
        });
        action.accept(slice);
    }

    /** A commit into a recreated topic would leave a part of the state that looks like the whole. */
    private void checkOffset(RecordMetadata written) {
        if (written.topic().equals(broker.settings().stateTopic()) && written.hasOffset()) {
            if (written.offset() < stateEnd) {
                stateIsLost = true;
                throw new KafkaException(written.topic() + " has lost records");
            }
            stateEnd = written.offset() + 1;
        }
    }

    static void transact(
            Producer<byte[], byte[]> producer,
            Stream<ProducerRecord<byte[], byte[]>> records,
            Consumer<RecordMetadata> check) {
        producer.beginTransaction();
        send(producer, records, check);
        producer.commitTransaction();
    }

    private static void send(
            Producer<byte[], byte[]> producer,
            Stream<ProducerRecord<byte[], byte[]>> records,
            Consumer<RecordMetadata> check) {
        List<Future<RecordMetadata>> sends = new ArrayList<>();
        records.forEachOrdered(record -> {
            Future<RecordMetadata> sent = producer.send(record);
            // A send that timed out only returns a failed future, and each further send would block as long.
            if (sent.isDone()) {
                KafkaClients.resultOf(sent);
            }
            sends.add(sent);
        });
        // Kafka's client can let a commit overtake the last records, and report success without them.
        sends.forEach(sent -> check.accept(KafkaClients.resultWithinTimeout(sent)));
    }
}
