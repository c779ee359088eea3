package io.muster.dispatcher.blob;

import io.muster.api.InvalidInputException;
import io.muster.dispatcher.failure.UnavailableException;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.KafkaException;

/**
 * Holds blobs of a few megabytes. The caller keeps the list of them, and writes each key only once.
 *
 * <p>Every method may block, and any thread may call it. It throws {@link UnavailableException} or
 * {@link KafkaException} if a later try may succeed, and {@link InvalidInputException} if an operator must act first.
 */
public interface BlobStore extends AutoCloseable {
    /** A blob's key and size. */
    record Blob(String key, int bytes) {}

    /** Makes the store ready for writing, and returns its id. The id changes if the store is replaced or recreated. */
    String prepare();

    /** Returns whether this is the store that has had this id. It creates nothing. */
    boolean hasId(String id);

    /** Returns once the content is durable, with the location that {@link #get} needs. */
    String put(Blob blob, byte[] content);

    /** Returns nothing if the store has lost the blob. */
    Optional<byte[]> get(Blob blob, String location);

    /** A blob may be missing, or only partly written. */
    void delete(List<Blob> blobs);

    /** Frees the space of deleted blobs, where that takes a further step. The leader calls it from time to time. */
    default void reclaim() {}

    @Override
    void close();
}
