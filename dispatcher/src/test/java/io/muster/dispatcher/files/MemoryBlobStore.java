package io.muster.dispatcher.files;

import io.muster.dispatcher.blob.BlobStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A store that runs a test's action in the middle of the next write or deletion. */
final class MemoryBlobStore implements BlobStore {
    final Map<String, byte[]> blobs = new HashMap<>();
    String id = "memory";
    Runnable duringNextCall = () -> {};

    @Override
    public String prepare() {
        return id;
    }

    @Override
    public boolean hasId(String other) {
        return id.equals(other);
    }

    @Override
    public String put(Blob blob, byte[] content) {
        blobs.put(blob.key(), content.clone());
        interrupt();
        return "";
    }

    @Override
    public Optional<byte[]> get(Blob blob, String location) {
        return Optional.ofNullable(blobs.get(blob.key()));
    }

    @Override
    public void delete(List<Blob> deleted) {
        interrupt();
        deleted.forEach(blob -> blobs.remove(blob.key()));
    }

    @Override
    public void close() {}

    private void interrupt() {
        Runnable action = duringNextCall;
        duringNextCall = () -> {};
        action.run();
    }
}
