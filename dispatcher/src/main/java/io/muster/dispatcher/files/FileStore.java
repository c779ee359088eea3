package io.muster.dispatcher.files;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Refusal;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.files.Digests;
import io.muster.api.files.FileLimits;
import io.muster.api.files.Manifest;
import io.muster.api.files.Upload;
import io.muster.dispatcher.failure.UnavailableException;
import io.muster.dispatcher.loop.Batch;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.FileIndex;
import io.muster.dispatcher.state.FileRecord;
import io.muster.dispatcher.state.FileRecord.Folder;
import io.muster.dispatcher.state.FileRecord.Name;
import io.muster.dispatcher.state.FileRecord.Part;
import io.muster.dispatcher.state.FileRecord.Phase;
import io.muster.dispatcher.state.State;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Stores and reads each queue's files. Its methods block, and any thread but the scheduler's may call them.
 *
 * <p>The list of parts, folders and saved folders is in the {@link State}, so it has one writer and survives a failover
 * as jobs do. Only the bytes of parts are in a blob store. A part takes two commits: one reserves its room before the
 * bytes are written, and the other makes it readable. The {@link FileSweeper} deletes in the reverse order.
 */
public final class FileStore implements AutoCloseable {
    private final Blobs blobs;
    private final StoreLimits limits;
    private final FileJournal journal;
    private final InstantSource clock;
    private final SweeperPause sweeperPause = new SweeperPause();

    public FileStore(Blobs blobs, StoreLimits limits, FileJournal journal, InstantSource clock) {
        this.blobs = blobs;
        this.limits = limits;
        this.journal = journal;
        this.clock = clock;
    }

    public FileSweeper newSweeper() {
        return new FileSweeper(journal, blobs, () -> limits.settings().unusedAge(), clock, sweeperPause);
    }

    public SweeperPause sweeperPause() {
        return sweeperPause;
    }

    public StoreLimits limits() {
        return limits;
    }

    public FileLimits limitsOf(String queue) {
        return limits.describe(queue, state().files());
    }

    /** Returns the digests of the parts that the queue lacks, each once. */
    public List<String> missing(String queue, List<String> digests) {
        check(digests.size() <= Manifest.MAX_PARTS, "digests", "is past the limit of " + Manifest.MAX_PARTS);
        digests.forEach(digest -> Digests.check("digests", digest));
        FileIndex files = state().files();
        return digests.stream()
                .distinct()
                .filter(digest -> files.storedPart(new Name(queue, digest))
                        .filter(blobs::has)
                        .isEmpty())
                .toList();
    }

    public void putPart(String queue, String digest, byte[] content) {
        Digests.check("digest", digest);
        check(content.length > 0, "the part", "is empty");
        String actual = Digests.of(content);
        check(actual.equals(digest), "the part", "has the digest " + actual + ", and not " + digest);
        Optional<Part> earlier = state().files().storedPart(new Name(queue, digest));
        if (earlier.filter(blobs::has).isPresent()) {
            return;
        }
        Part part = reserve(queue, new Manifest.Part(digest, content.length), blobs.prepare());
        String location;
        try {
            location = blobs.write(part, content);
        } catch (RuntimeException e) {
            release(part);
            throw e;
        }
        if (!journal.commit("part-stored", batch -> finish(batch, part.stored(location), earlier))) {
            throw new UnavailableException("the part took too long to store; send it again");
        }
    }

    public Part findPart(String queue, String digest) {
        Digests.check("digest", digest);
        return state().files().storedPart(new Name(queue, digest)).orElseThrow(() -> unknown(queue, "part", digest));
    }

    /** The caller must not change the result. */
    public byte[] read(Part part) {
        return blobs.read(part)
                .orElseThrow(() -> new InvalidInputException(
                        Refusal.UNKNOWN_FILE,
                        "the part " + part.content().digest() + " is missing or damaged in the service's store;"
                                + " uploading the same folder again restores it"));
    }

    public Manifest manifest(String queue, String digest) {
        Digests.check("digest", digest);
        return state().files()
                .folder(new Name(queue, digest))
                .orElseThrow(() -> unknown(queue, "folder", digest))
                .manifest();
    }

    /** Stores a user's manifest, or renews its time. */
    public Upload upload(String queue, Manifest manifest) {
        Name name = checkedName(queue, manifest);
        long keptUntil =
                Micros.of(clock.instant()) + Micros.of(limits.settings().unusedAge());
        journal.commit("upload", batch -> addFolder(batch, new Folder(name, manifest, keptUntil)));
        return new Upload(queue, name.digest(), Micros.toInstant(keptUntil));
    }

    /** Saves a task's outputs or checkpoint. Returns false if the task is no longer assigned to the worker. */
    public boolean save(String worker, AssignedTask task, FileRecord.Kind kind, Manifest manifest) {
        Name name = checkedName(task.job().submission().queue(), manifest);
        return journal.commit("save-files", batch -> {
            State state = batch.state();
            if (state.jobs()
                    .taskOn(worker)
                    .filter(assigned -> assigned.key().equals(task.key()))
                    .isEmpty()) {
                return false;
            }
            FileRecord.Saved saved = new SavedFolders(state).recordOf(task, kind, name);
            FileRecord.Saved earlier = state.files().saved().get(saved.key());
            if (earlier == null) {
                limits.checkRoom(state.files(), 0);
            } else if (task.attempt().replica() != null) {
                // The digest of a replica's first outputs may already be on its way to the scheduler.
                check(earlier.equals(saved), "a replica", "saves its outputs only once");
            }
            addFolder(batch, new Folder(name, manifest, 0));
            batch.add(new Entry.File(saved));
            return true;
        });
    }

    public State state() {
        return journal.latest();
    }

    @Override
    public void close() {
        blobs.close();
    }

    private Part reserve(String queue, Manifest.Part content, String store) {
        long id = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
        Part part = new Part(id, queue, content, store, null, Phase.WRITING, Micros.of(clock.instant()));
        return journal.commit("part-reserved", batch -> {
            limits.checkRoom(batch.state().files(), content.bytes());
            requireLevel(batch);
            batch.add(new Entry.File(part));
            return part;
        });
    }

    /** Gives the room back at once, so that a client that keeps trying does not fill the store. */
    private void release(Part unwritten) {
        try {
            journal.commit("part-released", batch -> {
                batch.add(new Entry.File(unwritten.deleting()));
                return unwritten;
            });
        } catch (UnavailableException e) {
            // The sweeper gives the part up later, and the caller should hear why the write failed.
        }
    }

    /** Returns false if the sweeper has given the part up. {@code lost} is the copy that it replaces, if any. */
    private static boolean finish(Batch batch, Part part, Optional<Part> lost) {
        FileIndex files = batch.state().files();
        Optional<Part> current = files.storedPart(part.name());
        boolean wasStoredMeanwhile = current.isPresent() && !current.equals(lost);
        boolean isReserved = files.part(part.id())
                .filter(reserved -> reserved.phase() == Phase.WRITING)
                .isPresent();
        if (wasStoredMeanwhile || !isReserved) {
            batch.add(new Entry.File(part.deleting()));
            return wasStoredMeanwhile;
        }
        current.ifPresent(replaced -> batch.add(new Entry.File(replaced.deleting())));
        batch.add(new Entry.File(part));
        return true;
    }

    private Name checkedName(String queue, Manifest manifest) {
        limits.checkManifest(manifest);
        missing(queue, manifest.parts().stream().map(Manifest.Part::digest).toList()).stream()
                .findFirst()
                .ifPresent(digest -> {
                    throw missingPart(queue, digest);
                });
        return new Name(queue, manifest.digest());
    }

    /** The parts are looked up again here, because one may have expired since. Returns whether anything changed. */
    private boolean addFolder(Batch batch, Folder folder) {
        FileIndex files = batch.state().files();
        String queue = folder.key().queue();
        for (Manifest.Part listed : folder.manifest().parts()) {
            Manifest.Part stored = files.storedPart(new Name(queue, listed.digest()))
                    .orElseThrow(() -> missingPart(queue, listed.digest()))
                    .content();
            if (!stored.equals(listed)) {
                throw new InvalidInputException(
                        "the part " + listed.digest() + " has " + stored.bytes() + " bytes, and not " + listed.bytes());
            }
        }
        Optional<Folder> earlier = files.folder(folder.key());
        if (earlier.isEmpty()) {
            limits.checkRoom(files, 0);
            requireLevel(batch);
        } else if (earlier.get().keptUntil() >= folder.keptUntil()) {
            return false;
        }
        batch.add(
                new Entry.File(folder),
                (long) Manifest.JSON_BYTES_PER_PART * folder.manifest().parts().size());
        return true;
    }

    private static void requireLevel(Batch batch) {
        if (!batch.tryRaiseLevel(FeatureLevel.SECOND)) {
            throw new InvalidInputException(
                    Refusal.UNSUPPORTED,
                    "files need feature level " + FeatureLevel.SECOND
                            + ", but a dispatcher runs an older release; try again when every one has been upgraded");
        }
    }

    static InvalidInputException missingPart(String queue, String digest) {
        return new InvalidInputException(
                Refusal.MISSING_PARTS, "queue " + queue + " has no part " + digest + "; send the missing parts first");
    }

    static InvalidInputException unknown(String queue, String what, String digest) {
        return new InvalidInputException(Refusal.UNKNOWN_FILE, "queue " + queue + " has no " + what + " " + digest);
    }
}
