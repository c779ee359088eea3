package io.muster.dispatcher.state;

import io.muster.api.files.Manifest;
import io.muster.dispatcher.state.FileRecord.Folder;
import io.muster.dispatcher.state.FileRecord.Name;
import io.muster.dispatcher.state.FileRecord.Part;
import io.muster.dispatcher.state.FileRecord.PartId;
import io.muster.dispatcher.state.FileRecord.Phase;
import io.muster.dispatcher.state.FileRecord.Saved;
import io.muster.dispatcher.state.FileRecord.Slot;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.TreePMap;

/** All the {@link FileRecord}s. An instance never changes once it is returned. */
public final class FileIndex {
    static final FileIndex EMPTY = new FileIndex();

    private static final int PART_BYTES = 550;
    private static final int FOLDER_BYTES = 350;
    private static final int BYTES_PER_LISTED_PART = 4;
    private static final int SAVED_BYTES = 300;

    private TreePMap<Long, Part> parts = TreePMap.empty();
    private PMap<Name, Part> storedParts = HashTreePMap.empty();
    private PMap<Name, Folder> folders = HashTreePMap.empty();
    private TreePMap<Slot, Saved> saved = TreePMap.empty();
    private long usedBytes;
    private long heapBytes;

    private FileIndex() {}

    public boolean isEmpty() {
        return heapBytes == 0;
    }

    /** Every record, each after those that it refers to. */
    public Stream<FileRecord> records() {
        return Stream.of(parts.values(), folders.values(), saved.values()).flatMap(Collection::stream);
    }

    /** The parts in every phase. */
    public Collection<Part> parts() {
        return parts.values();
    }

    public Optional<Part> part(long id) {
        return Optional.ofNullable(parts.get(id));
    }

    public Optional<Part> storedPart(Name name) {
        return Optional.ofNullable(storedParts.get(name));
    }

    public Collection<Folder> folders() {
        return folders.values();
    }

    public Optional<Folder> folder(Name name) {
        return Optional.ofNullable(folders.get(name));
    }

    public NavigableMap<Slot, Saved> saved() {
        return saved;
    }

    /** The size of the parts that are stored or being written. */
    public long usedBytes() {
        return usedBytes;
    }

    /** An estimate of the heap that the records take. */
    public long heapBytes() {
        return heapBytes;
    }

    FileIndex with(FileRecord record) {
        FileIndex next = without(record.key());
        if (record instanceof Part part) {
            next.parts = next.parts.plus(part.id(), part);
            if (part.phase() == Phase.STORED) {
                next.storedParts = next.storedParts.plus(part.name(), part);
            }
        } else if (record instanceof Folder folder) {
            next.folders = next.folders.plus(folder.key(), sharingParts(folder));
        } else if (record instanceof Saved ofTask) {
            next.saved = next.saved.plus(ofTask.key(), ofTask);
        }
        next.count(record, 1);
        return next;
    }

    FileIndex without(FileRecord.Key key) {
        FileIndex next = copy();
        if (key instanceof PartId id && parts.get(id.value()) != null) {
            Part part = part(id.value()).orElseThrow();
            next.parts = parts.minus(part.id());
            // A reader of the compacted topic can meet a part after another copy has taken its place.
            next.storedParts = part.equals(storedParts.get(part.name())) ? storedParts.minus(part.name()) : storedParts;
            next.count(part, -1);
        } else if (key instanceof Name name) {
            next.folders = folders.minus(name);
            next.count(folders.get(name), -1);
        } else if (key instanceof Slot slot) {
            next.saved = saved.minus(slot);
            next.count(saved.get(slot), -1);
        }
        return next;
    }

    /** Many versions of a large folder list mostly the same parts, so each digest is on the heap only once. */
    private Folder sharingParts(Folder folder) {
        Manifest manifest = folder.manifest();
        List<Manifest.Part> shared = manifest.parts().stream()
                .map(listed -> storedPart(new Name(folder.key().queue(), listed.digest()))
                        .map(Part::content)
                        .filter(listed::equals)
                        .orElse(listed))
                .toList();
        return new Folder(
                folder.key(), new Manifest(shared, manifest.unpackedBytes(), manifest.files()), folder.keptUntil());
    }

    private void count(@Nullable FileRecord record, int sign) {
        if (record instanceof Part part) {
            usedBytes += part.phase() == Phase.DELETING
                    ? 0
                    : (long) sign * part.content().bytes();
            heapBytes += (long) sign * PART_BYTES;
        } else if (record instanceof Folder folder) {
            heapBytes += sign
                    * (FOLDER_BYTES
                            + (long) BYTES_PER_LISTED_PART
                                    * folder.manifest().parts().size());
        } else if (record instanceof Saved) {
            heapBytes += (long) sign * SAVED_BYTES;
        }
    }

    private FileIndex copy() {
        FileIndex next = new FileIndex();
        next.parts = parts;
        next.storedParts = storedParts;
        next.folders = folders;
        next.saved = saved;
        next.usedBytes = usedBytes;
        next.heapBytes = heapBytes;
        return next;
    }
}
