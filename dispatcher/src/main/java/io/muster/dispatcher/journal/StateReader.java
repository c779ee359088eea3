package io.muster.dispatcher.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.dispatcher.kafka.KafkaClients;
import io.muster.dispatcher.kafka.PartitionReader;
import io.muster.dispatcher.state.State;
import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** Builds the state from its topic, a stretch at a time. */
final class StateReader implements AutoCloseable {
    /** Well within the day for which Kafka keeps a deletion, so that no reader goes on from before one that it never saw. */
    private static final Duration LONGEST_BREAK = Duration.ofMinutes(10);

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
        reader.read(next, end, record -> {
            String key = record.key() == null ? "" : new String(record.key(), UTF_8);
            EntryFormat.read(key, record.value()).ifPresent(entry -> state = entry.applyTo(state));
            next = record.offset() + 1;
        });
        next = end;
        caughtUpAt = Instant.now();
        return state;
    }

    @Override
    public void close() {
        forget();
        reader.close();
    }

    private void forget() {
        state = State.EMPTY;
        next = 0;
    }
}
