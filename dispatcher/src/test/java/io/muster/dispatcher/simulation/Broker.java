package io.muster.dispatcher.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Micros;
import io.muster.dispatcher.journal.Journal;
import io.muster.dispatcher.journal.MemoryJournal;
import io.muster.dispatcher.simulation.World.Fault;
import io.muster.dispatcher.state.State;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ProducerFencedException;

/** Kafka: the state topic with its fencing, the intake topic, and the election. */
final class Broker {
    private static final long SESSION = 6 * Micros.SECOND;

    final List<ConsumerRecord<byte[], byte[]>> intake = new ArrayList<>();
    Replica leader;

    private final Run run;
    private final MemoryJournal topic = new MemoryJournal();
    private long epoch;
    private long leaderSeenAt;

    Broker(Run run) {
        this.run = run;
        run.world.every(Micros.SECOND / 2, () -> true, this::tick);
    }

    void produce(String value) {
        intake.add(new ConsumerRecord<>("muster.jobs", 0, intake.size(), null, value.getBytes(UTF_8)));
    }

    /** As if the caller were paused just here, for long enough that another takes over. */
    void perhapsOvertake() {
        if (run.world.strikes(Fault.UNTIMELY_ELECTION, 0.03)) {
            run.replicas.stream()
                    .filter(other -> other.isResponsive() && !other.isInTurn())
                    .findFirst()
                    .ifPresent(other -> {
                        leader = other;
                        other.tick();
                    });
        }
    }

    Journal journalOf(Replica replica) {
        return new Journal() {
            private long ownEpoch;

            @Override
            public State follow() {
                replica.reachKafka();
                return run.audit.truth;
            }

            @Override
            public State open() {
                replica.reachKafka();
                ownEpoch = ++epoch;
                return topic.open();
            }

            @Override
            public void commit(Commit commit) {
                replica.reachKafka();
                mayFail(replica);
                if (ownEpoch != epoch) {
                    throw new ProducerFencedException("another has opened the journal");
                }
                topic.commit(new Commit(commit.entries(), List.of(), List.of(), List.of()));
                run.audit.committed(commit);
                mayFail(replica);
                perhapsOvertake();
            }

            @Override
            public void close() {}
        };
    }

    private void mayFail(Replica replica) {
        replica.mayCrash();
        if (run.world.strikes(Fault.FAILED_COMMIT, 0.02)) {
            throw new KafkaException("no answer");
        }
    }

    private void tick() {
        if (leader != null && leader.isResponsive()) {
            leaderSeenAt = run.world.now;
        } else if (run.world.now - leaderSeenAt > SESSION) {
            leader = run.replicas.stream()
                    .filter(Replica::isResponsive)
                    .findFirst()
                    .orElse(null);
        }
        if (run.world.strikes(Fault.COMPACTION, 0.05)) {
            topic.compact();
        }
    }
}
