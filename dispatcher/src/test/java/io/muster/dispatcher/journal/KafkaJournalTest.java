package io.muster.dispatcher.journal;

import static io.muster.dispatcher.kafka.KafkaClients.resultOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.muster.api.Micros;
import io.muster.api.event.Event;
import io.muster.dispatcher.failure.FatalException;
import io.muster.dispatcher.kafka.TopicSetup;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaJournalTest extends JournalTestBase {
    private static final int MANY_EVENTS = 1000;

    @Test
    void commitsReachTheirTopicsInOrderWhateverTheirSize() {
        Journal leader = opened();
        leader.commit(commit(1, SMALL));
        leader.commit(commit(2, LARGE));
        leader.commit(commit(3, SMALL));
        assertThat(published()).containsExactly(1L, 2L);

        await().until(() -> leader.deliverIfDue() == Micros.NEVER);

        assertThat(published()).containsExactly(1L, 2L, 3L);
        leader.commit(commit(4, SMALL));
        leader.close();
        assertThat(published()).containsExactly(1L, 2L, 3L, 4L);
    }

    @Test
    void aCommitOfManyEventsFollowsTheUndeliveredCommits() {
        Journal leader = opened();
        leader.commit(commit(1, SMALL));

        long bytes = leader.commit(withManyEvents(commit(2, SMALL), "x".repeat(1000)));

        assertThat(bytes).isBetween(1000L * MANY_EVENTS, 1500L * MANY_EVENTS);
        assertThat(published()).containsExactly(1L, 2L);
        assertThat(counter(journal().open())).isEqualTo(2);
    }

    @Test
    void aCommitWhoseEventsCannotBeEncodedLeavesNothing() {
        Journal leader = opened();
        leader.commit(commit(1, SMALL));

        assertThatThrownBy(() -> leader.commit(withManyEvents(commit(2, SMALL), new Object())))
                .isInstanceOf(UncheckedIOException.class);

        assertThat(counter(journal().open())).isEqualTo(1);
        assertThat(published()).containsExactly(1L);
    }

    @Test
    void anImportOfManySlicesFollowsTheUndeliveredCommits() {
        Journal leader = opened();
        leader.commit(commit(1, SMALL));

        leader.importState(
                stored -> LongStream.rangeClosed(counter(stored) + 1, 40).mapToObj(n -> commit(n, LARGE)));

        assertThat(counter(leader.open())).isEqualTo(40);
        assertThat(published()).isEqualTo(LongStream.rangeClosed(1, 40).boxed().toList());
    }

    @Test
    void anImportThatATakeOverCutsOffLeavesNothing() {
        Journal leader = opened();
        leader.commit(commit(1, SMALL));
        Journal next = journal();
        TopicPartition rejected = new TopicPartition(settings.kafka().rejectedTopic(), 0);

        assertThatThrownBy(() -> leader.importState(stored -> LongStream.rangeClosed(2, 40)
                        .mapToObj(number -> {
                            if (number == 30) {
                                assertThat(endOf(rejected))
                                        .as("the records sent so far")
                                        .isGreaterThan(20);
                                assertThat(counter(next.open())).isEqualTo(1);
                            }
                            return commit(number, LARGE);
                        })))
                .isInstanceOf(KafkaException.class);

        assertThat(counter(journal().open())).isEqualTo(1);
        assertThat(published()).containsExactly(1L);
    }

    @Test
    void commitsUndeliveredAtACrashAreDeliveredOnce() {
        Journal crashed = opened();
        crashed.commit(commit(1, SMALL));
        crashed.commit(commit(2, LARGE));
        crashed.commit(commit(3, SMALL));
        crashed.commit(commit(4, SMALL));
        Journal standby = journal();
        standby.follow();

        assertThat(counter(standby.open())).isEqualTo(4);
        assertThat(counter(journal().open())).isEqualTo(4);
        crashed.close();
        assertThat(published()).containsExactly(1L, 2L, 3L, 4L);
    }

    @ParameterizedTest
    @ValueSource(ints = {SMALL, LARGE})
    void aLeaderThatWasReplacedCommitsNothingAndDoesNotStopTheNewOne(int size) {
        Journal replaced = opened();
        replaced.commit(commit(1, SMALL));
        Journal leader = opened();
        leader.commit(commit(2, SMALL));

        assertThatThrownBy(() -> replaced.commit(commit(99, size))).isInstanceOf(KafkaException.class);

        leader.commit(commit(3, SMALL));
        leader.commit(commit(4, SMALL));
        assertThat(counter(journal().open())).isEqualTo(4);
        assertThat(published()).containsExactly(1L, 2L, 3L, 4L);
    }

    @Test
    void aFencedLeadersLogRecordIsNeverApplied() {
        Journal replaced = opened();
        opened();
        assertThatThrownBy(() -> replaced.commit(commit(99, SMALL))).isInstanceOf(KafkaException.class);

        assertThat(counter(journal().open())).isZero();
        assertThat(published()).isEmpty();
    }

    @Test
    void competingWritersLoseAndRepeatNoCommit() {
        List<Long> confirmed = new CopyOnWriteArrayList<>();
        Stream.generate(() -> CompletableFuture.runAsync(() -> contend(confirmed), work -> new Thread(work).start()))
                .limit(3)
                .toList()
                .forEach(CompletableFuture::join);

        long last = counter(journal().open());

        assertThat(confirmed).doesNotHaveDuplicates().allMatch(number -> number <= last);
        assertThat(published())
                .isEqualTo(LongStream.rangeClosed(1, last).boxed().toList());
    }

    @Test
    void aStartReadsTheStateAgainIfItsBrokerDoesNotAnswerAtFirst() {
        AtomicInteger readings = new AtomicInteger();

        new TopicSetup(clients, settings).prepare(() -> {
            if (readings.incrementAndGet() < 3) {
                throw new TimeoutException("the partition's leader has just died");
            }
        });

        assertThat(readings).hasValue(3);
    }

    @Test
    void aCommitOfVersionOneIsReadAndANewerOneIsRefused() {
        opened();
        append("1/" + endOf(log));
        assertThat(counter(journal().open())).isEqualTo(7);
        assertThat(published()).containsExactly(7L);

        append("2/" + endOf(log));
        assertThatThrownBy(journal()::open).isInstanceOf(FatalException.class).hasMessageContaining("format version 2");
    }

    /** Appends a commit exactly as a release stored it. Never edit this record. */
    private void append(String key) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(log.topic(), key.getBytes(UTF_8), null);
        record.headers()
                .add("STATE", "position/counter/0".getBytes(UTF_8))
                .add(
                        "value",
                        "{\"version\":1,\"data\":{\"topicId\":\"counter\",\"partition\":0,\"next\":7}}"
                                .getBytes(UTF_8));
        record.headers().add("STATE", "worker/w-1".getBytes(UTF_8)).add("value", null);
        Stream.of("EVENTS", "REJECTED", "USAGE")
                .forEach(target ->
                        record.headers().add(target, "7".getBytes(UTF_8)).add("value", "{}".getBytes(UTF_8)));
        try (Producer<byte[], byte[]> producer = clients.producer("test", Map.of())) {
            resultOf(producer.send(record));
        }
    }

    private void contend(List<Long> confirmed) {
        Journal journal = journal();
        while (confirmed.size() < 100) {
            try {
                long first = counter(journal.open()) + 1;
                for (long number = first; number < first + 25; number++) {
                    journal.commit(commit(number, number % 10 == 0 ? LARGE : SMALL));
                    confirmed.add(number);
                }
            } catch (KafkaException replaced) {
                // Writers that all retried at once would fence each other for ever.
                LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(500_000_000));
            }
        }
    }

    private static Journal.Commit withManyEvents(Journal.Commit commit, Object data) {
        Event<?> event = Event.of("/test", "muster.job.queued", "a", Instant.EPOCH, data);
        return new Journal.Commit(
                commit.entries(), Collections.nCopies(MANY_EVENTS, event), commit.rejections(), commit.usage());
    }
}
