package io.muster.dispatcher.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.junit.jupiter.api.Test;

class JournalWriterTest {
    /**
     * The real client loses this race too rarely for a test, so this producer writes a record only when it is awaited.
     */
    private static final class OvertakingProducer extends MockProducer<byte[], byte[]> {
        final List<String> landed = new ArrayList<>();

        @Override
        public synchronized Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
            return new CompletableFuture<>() {
                @Override
                public RecordMetadata get(long timeout, TimeUnit unit) {
                    landed.add(record.topic());
                    return null;
                }
            };
        }

        @Override
        public void commitTransaction() {
            landed.add("commit");
        }
    }

    @Test
    void theCommitCannotOvertakeItsRecords() {
        OvertakingProducer producer = new OvertakingProducer();
        producer.initTransactions();

        JournalWriter.transact(
                producer,
                Stream.of("state", "events").map(topic -> new ProducerRecord<byte[], byte[]>(topic, new byte[0])),
                written -> {});

        assertThat(producer.landed).containsExactly("state", "events", "commit");
    }
}
