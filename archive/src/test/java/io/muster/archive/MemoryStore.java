package io.muster.archive;

import io.muster.api.files.Manifest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps parts in memory, and counts those that the last folder added. */
final class MemoryStore implements PartSource {
    final Map<String, byte[]> parts = new HashMap<>();
    int lastSent;

    static PackedFolder pack(Path folder) throws IOException {
        return PackedFolder.of(FolderScanner.scan(folder, Selection.ALL, 1000), Long.MAX_VALUE, bytes -> {});
    }

    Manifest put(Path folder) throws IOException {
        PackedFolder packed = pack(folder);
        List<String> missing = packed.digests().stream()
                .filter(digest -> !parts.containsKey(digest))
                .toList();
        packed.send(missing, parts::put);
        lastSent = missing.size();
        return packed.manifest();
    }

    @Override
    public byte[] get(Manifest.Part part) throws IOException {
        return PartSource.verified(part, parts.get(part.digest()));
    }
}
