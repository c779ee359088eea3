package io.muster.dispatcher.blob;

import static io.muster.dispatcher.kafka.KafkaClients.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.muster.api.InvalidInputException;
import io.muster.dispatcher.blob.BlobStore.Blob;
import io.muster.dispatcher.kafka.KafkaClients;
import io.muster.dispatcher.kafka.TestBroker;
import io.muster.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** These tests use a real broker that takes records of at most 1,000,000 bytes. */
class KafkaBlobStoreTest {
    private static final int LARGE = 4 << 20;

    private static TestBroker broker;

    private Instant now = Instant.now().minus(Duration.ofHours(1));
    private KafkaClients clients;
    private KafkaBlobStore store;

    @BeforeAll
    static void startBroker(@TempDir Path folder) {
        broker = new TestBroker(folder, Map.of("message.max.bytes", "1000000", "log.cleaner.backoff.ms", "100"));
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @AfterEach
    void close() {
        store.close();
        clients.close();
    }

    @Test
    void deletedBlobsLeaveTheDiskOfAnIdleBrokerAndTheOthersKeepTheirLocations() {
        open("prefix: freed").prepare();
        Blob deleted = new Blob("q/deleted", LARGE);
        Blob kept = new Blob("q/kept", 1 << 20);
        String whereDeleted = store.put(deleted, contentOf(deleted));
        String whereKept = store.put(kept, contentOf(kept));
        assertThat(store.get(deleted, whereDeleted)).contains(contentOf(deleted));
        assertThat(diskBytesOf("freed.files")).isGreaterThan(5 << 20);

        store.delete(List.of(deleted, new Blob("q/never-written", 1)));
        now = now.plus(Duration.ofMinutes(11));
        store.reclaim();

        await().atMost(Duration.ofMinutes(1)).until(() -> diskBytesOf("freed.files") < 2 << 20);
        assertThat(store.get(deleted, whereDeleted)).isEmpty();
        assertThat(store.get(kept, whereKept)).contains(contentOf(kept));
    }

    @Test
    void theTopicIsCreatedOnlyForAWrite() {
        open("prefix: lazy");

        assertThat(store.hasId("kafka:other")).isFalse();
        store.reclaim();
        assertThat(resultOf(clients.admin().listTopics().names())).doesNotContain("lazy.files");

        assertThat(store.hasId(store.prepare())).isTrue();
    }

    @Test
    void aTopicThatMayNotBeCreatedOrWouldExpireFilesIsRefused() {
        open("prefix: given, createTopics: false");
        assertThatThrownBy(store::prepare)
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("given.files", "kafka.createTopics is false");

        resultOf(clients.admin()
                .createTopics(List.of(new NewTopic("given.files", 1, (short) 1)))
                .all());

        await().untilAsserted(
                        () -> assertThatThrownBy(store::prepare).hasMessageContaining("needs cleanup.policy=compact"));
    }

    private KafkaBlobStore open(String kafka) {
        Settings settings = broker.settings("kafka: {" + kafka + "}");
        clients = new KafkaClients(settings.kafka(), broker.bootstrap());
        store = new KafkaBlobStore(clients, settings, () -> now);
        return store;
    }

    private long diskBytesOf(String topic) {
        int node = resultOf(clients.admin().describeCluster().nodes())
                .iterator()
                .next()
                .id();
        return resultOf(clients.admin().describeLogDirs(List.of(node)).allDescriptions()).get(node).values().stream()
                .flatMap(folder -> folder.replicaInfos().entrySet().stream())
                .filter(replica -> replica.getKey().topic().equals(topic))
                .mapToLong(replica -> replica.getValue().size())
                .sum();
    }

    private static byte[] contentOf(Blob blob) {
        byte[] content = new byte[blob.bytes()];
        new Random(blob.key().hashCode()).nextBytes(content);
        return content;
    }
}
