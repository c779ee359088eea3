package io.muster.dispatcher.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.dispatcher.kafka.KafkaClients;
import io.muster.dispatcher.kafka.PartitionReader;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ForkJoinTask;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** Builds the state from its topic, a stretch at a time. */
final class StateReader implements AutoCloseable {
    /** Well within the day for which Kafka keeps a deletion, so that no reader goes on from before one that it never saw. */
    private static final Duration LONGEST_BREAK = Duration.ofMinutes(10);

    private static final int STRETCHES_AHEAD = 4;

    private record Stretch(List<Entry> entries, long end) {
        static Stretch of(List<ConsumerRecord<byte[], byte[]>> records) {
            List<Entry> entries = new ArrayList<>();
            long end = 0;
            for (ConsumerRecord<byte[], byte[]> record : records) {
                EntryFormat.read(record.key() == null ? "" : new String(record.key(), UTF_8), record.value())
                        .ifPresent(entries::add);
                end = record.offset() + 1;
            }
            return new Stretch(entries, end);
        }
    }

    private final KafkaClients clients;
    private final TopicPartition partition;
    private final PartitionReader reader;
    private State state = State.EMPTY;
    private long next;
    private Instant caughtUpAt = Instant.now();

    StateReader(KafkaClients clients, TopicPartition partition) {
        this.clients = clients;
        this.partition = partition;
        this.reader = new PartitionReader(clients, partition);
    }

    State state() {
        return state;
    }

    boolean hasCaughtUpWithin(Duration time) {
        return next > 0 && Duration.between(caughtUpAt, Instant.now()).abs().compareTo(time) < 0;
    }

    State readTo(IsolationLevel endOf) {
        long end = clients.offset(partition, OffsetSpec.latest(), endOf);
        if (end < next || !hasCaughtUpWithin(LONGEST_BREAK)) {
            forget();
        }
        Deque<ForkJoinTask<Stretch>> parsing = new ArrayDeque<>();
        reader.readInBatches(next, end, records -> {
            // Parsing takes as long as fetching and applying, so it runs ahead on another core.
            parsing.add(ForkJoinTask.adapt(() -> Stretch.of(records)).fork());
            if (parsing.size() > STRETCHES_AHEAD) {
                apply(parsing.remove().join());
            }
        });
        parsing.forEach(stretch -> apply(stretch.join()));
        next = end;
        caughtUpAt = Instant.now();
        return state;
    }

    @Override
    public void close() {
        forget();
        reader.close();
    }

    private void apply(Stretch stretch) {
        stretch.entries().forEach(entry -> state = entry.applyTo(state));
        next = Math.max(next, stretch.end());
    }

    private void forget() {
        state = State.EMPTY;
        next = 0;
    }
}
