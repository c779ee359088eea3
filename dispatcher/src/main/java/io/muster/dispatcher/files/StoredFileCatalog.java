package io.muster.dispatcher.files;

import io.muster.api.files.Manifest;
import io.muster.dispatcher.state.FileRecord;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.Submission;
import io.muster.policies.model.FileCatalog;
import io.muster.policies.model.JobFiles;
import io.muster.protocol.CacheReport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Looks a job's upload and inputs up in the latest state, for the pools that have {@code locality}. */
public record StoredFileCatalog(Supplier<State> latest) implements FileCatalog {
    /** These bound the scheduler's work. What is left out only makes a job wait less than it might. */
    private static final int MAX_FOLDERS = 1000;

    private static final int MAX_PARTS = Manifest.MAX_PARTS;

    @Override
    public JobFiles filesOf(Submission job) {
        State state = latest.get();
        Map<Integer, Long> bytesByPart = new HashMap<>();
        for (String digest : foldersOf(job, state)) {
            state.files()
                    .folder(new FileRecord.Name(job.queue(), digest))
                    .filter(folder -> bytesByPart.size() < MAX_PARTS)
                    .ifPresent(folder -> folder.manifest()
                            .parts()
                            .forEach(part -> bytesByPart.put(
                                    CacheReport.fingerprint(job.queue(), part.digest()), (long) part.bytes())));
        }
        return new JobFiles(bytesByPart);
    }

    /** An input's job may have ended in this very decision, so its outputs count although it still seems to run. */
    private static List<String> foldersOf(Submission job, State state) {
        List<String> digests =
                new ArrayList<>(Stream.ofNullable(job.spec().upload()).toList());
        for (String id : job.spec().inputs()) {
            int room = MAX_FOLDERS - digests.size();
            state.jobs()
                    .find(id)
                    .filter(input -> room > 0)
                    .map(input ->
                            new SavedFolders(state).outputsOf(input.record(), null, SavedFolders.Cursor.START, room))
                    .ifPresent(page -> page.items().forEach(saved -> digests.add(saved.digest())));
        }
        return digests;
    }
}
