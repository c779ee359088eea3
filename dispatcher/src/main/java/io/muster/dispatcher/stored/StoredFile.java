package io.muster.dispatcher.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.files.Manifest;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.FileRecord;
import io.muster.dispatcher.state.FileRecord.Name;
import io.muster.dispatcher.state.FileRecord.Slot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys and the stored forms of the {@link FileRecord}s. */
final class StoredFile {
    static final String PART = "part";
    static final String FOLDER = "folder";
    static final String SAVED = "saved";

    private StoredFile() {}

    static StoredEntry of(FileRecord record) {
        if (record instanceof FileRecord.Part part) {
            return new Part(
                    part.id(),
                    part.queue(),
                    Content.of(part.content()),
                    part.store(),
                    part.location(),
                    part.phase(),
                    part.at());
        } else if (record instanceof FileRecord.Folder folder) {
            Manifest manifest = folder.manifest();
            return new Folder(
                    folder.key().queue(),
                    folder.key().digest(),
                    manifest.parts().stream().map(Content::of).toList(),
                    manifest.unpackedBytes(),
                    manifest.files(),
                    folder.keptUntil());
        }
        FileRecord.Saved saved = (FileRecord.Saved) record;
        Slot slot = saved.key();
        return new Saved(
                slot.owner(),
                slot.kind(),
                slot.index(),
                slot.startedAt(),
                slot.rank(),
                saved.job(),
                saved.attempt(),
                saved.width(),
                saved.folder().queue(),
                saved.folder().digest(),
                slot.copy());
    }

    static String keyOf(FileRecord.Key key) {
        if (key instanceof FileRecord.PartId id) {
            return PART + "/" + id.value();
        } else if (key instanceof Name name) {
            return FOLDER + "/" + name.queue() + "/" + name.digest();
        }
        Slot slot = (Slot) key;
        return SAVED + "/" + slot.owner() + "/" + slot.kind() + "/" + slot.index() + "/" + slot.startedAt() + "/"
                + slot.rank() + (slot.copy() == 0 ? "" : "/" + slot.copy());
    }

    /** Reverses {@link #keyOf}. */
    static FileRecord.Key parseKey(String key) {
        String[] fields = key.split("/", -1);
        return switch (fields[0]) {
            case PART -> new FileRecord.PartId(Long.parseLong(fields[1]));
            case FOLDER -> new Name(fields[1], fields[2]);
            default ->
                new Slot(
                        Long.parseLong(fields[1]),
                        FileRecord.Kind.valueOf(fields[2]),
                        Integer.parseInt(fields[3]),
                        Long.parseLong(fields[4]),
                        Integer.parseInt(fields[5]),
                        fields.length > 6 ? Integer.parseInt(fields[6]) : 0);
        };
    }

    record Content(String digest, int bytes) {
        static Content of(Manifest.Part part) {
            return new Content(part.digest(), part.bytes());
        }

        Manifest.Part toPart() {
            return new Manifest.Part(digest, bytes);
        }
    }

    record Part(
            long id,
            String queue,
            Content content,
            String store,
            @Nullable String location,
            FileRecord.Phase phase,
            long at)
            implements StoredEntry.File {
        @Override
        public Entry toEntry() {
            return new Entry.File(new FileRecord.Part(id, queue, content.toPart(), store, location, phase, at));
        }
    }

    record Folder(String queue, String digest, List<Content> parts, long unpackedBytes, long files, long keptUntil)
            implements StoredEntry.File {
        @Override
        public Entry toEntry() {
            Manifest manifest = new Manifest(parts.stream().map(Content::toPart).toList(), unpackedBytes, files);
            return new Entry.File(new FileRecord.Folder(new Name(queue, digest), manifest, keptUntil));
        }
    }

    record Saved(
            long owner,
            FileRecord.Kind kind,
            int index,
            long startedAt,
            int rank,
            String job,
            int attempt,
            int width,
            String queue,
            String digest,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) int copy)
            implements StoredEntry.File {
        @Override
        public Entry toEntry() {
            return new Entry.File(new FileRecord.Saved(
                    new Slot(owner, kind, index, startedAt, rank, copy), job, attempt, width, new Name(queue, digest)));
        }
    }
}
