package io.muster.dispatcher.files;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.muster.api.files.Manifest;
import io.muster.api.files.SavedFolder;
import io.muster.api.files.SavedFolderPage;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.FileRecord;
import io.muster.dispatcher.state.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps a replica from passing off another's outputs as its own. The store is shared by a queue and goes by digest, so a
 * machine could otherwise fetch them, or save their manifest without having the bytes. Any thread may call it.
 */
public final class ReplicaFiles {
    private static final int MAX_CACHED_DIGESTS = 500_000;

    private final FileStore store;

    /** By task key. A new leader starts without it, and an agent then sends its parts again. */
    private final Cache<String, Set<String>> sentParts =
            Caffeine.newBuilder().expireAfterAccess(Duration.ofMinutes(15)).build();

    /** The digests of each task's upload and inputs, which would be slow to list again for every part. */
    private final Cache<String, Set<String>> readable = Caffeine.newBuilder()
            .expireAfterAccess(Duration.ofMinutes(1))
            .maximumWeight(MAX_CACHED_DIGESTS)
            .weigher((String task, Set<String> digests) -> digests.size())
            .build();

    public ReplicaFiles(FileStore store) {
        this.store = store;
    }

    /** The digest of the outputs that the task has saved, unless it has saved none or they are empty. */
    public static Optional<String> digestOf(AssignedTask task, State state) {
        return outputsOf(task, state)
                .filter(folder -> !folder.manifest().parts().isEmpty())
                .map(folder -> folder.key().digest());
    }

    /** A replica is told to send every part that it has not sent itself, whoever else has. */
    public List<String> missing(AssignedTask task, List<String> digests) {
        List<String> absent = store.missing(queueOf(task), digests);
        return isReplica(task)
                ? Stream.concat(digests.stream().filter(digest -> !sentBy(task).contains(digest)), absent.stream())
                        .distinct()
                        .toList()
                : absent;
    }

    public void partSent(AssignedTask task, String digest) {
        if (isReplica(task)) {
            sentBy(task).add(digest);
        }
    }

    /** Refuses as if the store lacked the part, so that the answer reveals nothing. */
    public void checkHasSent(AssignedTask task, Manifest manifest) {
        if (isReplica(task)) {
            store.limits().checkManifest(manifest);
            for (Manifest.Part part : manifest.parts()) {
                if (!sentBy(task).contains(part.digest())) {
                    throw FileStore.missingPart(queueOf(task), part.digest());
                }
            }
        }
    }

    /** Refuses as unknown each part and folder that a replica does not start with, since any other may be a result. */
    public void checkMayRead(AssignedTask task, String what, String digest) {
        if (!isReplica(task)) {
            return;
        }
        Set<String> known = readable.getIfPresent(task.key());
        // A retry of an earlier job may have changed the inputs.
        if (known == null || !known.contains(digest)) {
            known = startingFolders(task, store.state())
                    .flatMap(ReplicaFiles::digestsIn)
                    .collect(Collectors.toSet());
            readable.put(task.key(), known);
        }
        if (!known.contains(digest)) {
            throw FileStore.unknown(queueOf(task), what, digest);
        }
    }

    private static Stream<FileRecord.Folder> startingFolders(AssignedTask task, State state) {
        Stream<String> inputs = task.job().spec().inputs().stream()
                .flatMap(id -> inputsOf(task, id, new SavedFolders(state)).stream())
                .map(SavedFolder::digest);
        return Stream.concat(Stream.ofNullable(task.job().spec().upload()), inputs)
                .flatMap(digest -> state.files().folder(new FileRecord.Name(queueOf(task), digest)).stream());
    }

    private static List<SavedFolder> inputsOf(AssignedTask task, String id, SavedFolders saved) {
        SavedFolderPage page = saved.inputsOf(task, id, SavedFolders.Cursor.START);
        List<SavedFolder> all = new ArrayList<>(page.items());
        for (String next = page.next(); next != null; next = page.next()) {
            page = saved.inputsOf(task, id, SavedFolders.Cursor.parse(next));
            all.addAll(page.items());
        }
        return all;
    }

    private static Optional<FileRecord.Folder> outputsOf(AssignedTask task, State state) {
        FileRecord.Slot slot =
                FileRecord.Slot.of(task.job().submission(), task.attempt(), FileRecord.Kind.OUTPUTS, task.rank());
        return Optional.ofNullable(state.files().saved().get(slot))
                .flatMap(saved -> state.files().folder(saved.folder()));
    }

    private static Stream<String> digestsIn(FileRecord.Folder folder) {
        return Stream.concat(
                Stream.of(folder.key().digest()),
                folder.manifest().parts().stream().map(Manifest.Part::digest));
    }

    private Set<String> sentBy(AssignedTask task) {
        return Objects.requireNonNull(sentParts.get(task.key(), key -> ConcurrentHashMap.newKeySet()));
    }

    private static boolean isReplica(AssignedTask task) {
        return task.attempt().replica() != null;
    }

    private static String queueOf(AssignedTask task) {
        return task.job().submission().queue();
    }
}
