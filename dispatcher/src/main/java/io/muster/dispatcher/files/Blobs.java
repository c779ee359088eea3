package io.muster.dispatcher.files;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.muster.api.files.Digests;
import io.muster.dispatcher.blob.BlobStore;
import io.muster.dispatcher.blob.KafkaBlobStore;
import io.muster.dispatcher.blob.S3BlobStore;
import io.muster.dispatcher.kafka.KafkaClients;
import io.muster.dispatcher.state.FileRecord.Part;
import io.muster.settings.BucketSettings;
import io.muster.settings.Settings;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;

/** Moves the bytes of parts to and from the blob stores. Its methods block, so the scheduler thread never calls them. */
public final class Blobs implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Blobs.class);

    private final List<BlobStore> stores;

    /** The ranks of a gang read the same parts at about the same time. */
    private final Cache<Long, byte[]> recentlyRead = Caffeine.newBuilder()
            .maximumWeight(Math.min(Runtime.getRuntime().maxMemory() / 32, 64 << 20))
            .<Long, byte[]>weigher((id, content) -> content.length + 100)
            .expireAfterAccess(Duration.ofMinutes(1))
            .executor(Runnable::run)
            .build();

    /** This is not stored, because the cause may be a wrong setting that a restart corrects. */
    private final Set<Long> lost = ConcurrentHashMap.newKeySet();

    /** New parts go to the first store. */
    Blobs(List<BlobStore> stores) {
        this.stores = stores;
    }

    /** A service that has gained a bucket still reads and deletes the parts that it put in Kafka. */
    public static Blobs of(Settings settings, KafkaClients kafka, InstantSource clock) {
        BlobStore topic = new KafkaBlobStore(kafka, settings, clock);
        BucketSettings bucket = settings.files().s3();
        return new Blobs(bucket == null ? List.of(topic) : List.of(new S3BlobStore(bucket), topic));
    }

    /** Returns the id of the store for new parts. */
    String prepare() {
        return stores.get(0).prepare();
    }

    /** Returns the part's location. */
    String write(Part part, byte[] content) {
        return stores.get(0).put(blobOf(part), content);
    }

    /** Returns false if the part is known to be lost, so that it must be sent again. */
    boolean has(Part part) {
        return !lost.contains(part.id()) && storeOf(part).isPresent();
    }

    /** Returns nothing if the part is lost or damaged. The caller must not change the content. */
    Optional<byte[]> read(Part part) {
        Optional<byte[]> content = Optional.ofNullable(recentlyRead.get(
                part.id(),
                id -> storeOf(part)
                        .flatMap(store -> store.get(blobOf(part), requireNonNull(part.location())))
                        .filter(found -> Digests.of(found).equals(part.content().digest()))
                        .orElse(null)));
        if (content.isEmpty() && lost.add(part.id())) {
            LOG.warnf("The part %s is missing or damaged in %s", blobOf(part).key(), part.store());
        }
        return content;
    }

    /** Skips the parts of a store that the service no longer has. */
    void delete(List<Part> parts) {
        for (BlobStore store : stores) {
            List<BlobStore.Blob> own = parts.stream()
                    .filter(part -> store.hasId(part.store()))
                    .map(Blobs::blobOf)
                    .toList();
            if (!own.isEmpty()) {
                store.delete(own);
            }
        }
        parts.forEach(part -> lost.remove(part.id()));
    }

    void reclaim() {
        recentlyRead.cleanUp();
        stores.forEach(BlobStore::reclaim);
    }

    @Override
    public void close() {
        stores.forEach(BlobStore::close);
    }

    private Optional<BlobStore> storeOf(Part part) {
        return stores.stream().filter(store -> store.hasId(part.store())).findFirst();
    }

    private static BlobStore.Blob blobOf(Part part) {
        return new BlobStore.Blob(
                part.queue() + "/" + part.content().digest().substring(Digests.PREFIX.length()) + "-"
                        + HexFormat.of().toHexDigits(part.id()),
                part.content().bytes());
    }
}
