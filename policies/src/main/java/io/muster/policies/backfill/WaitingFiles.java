package io.muster.policies.backfill;

import io.muster.policies.model.Job;
import io.muster.policies.model.JobFiles;
import io.muster.policies.model.WorkerCaches;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The files of a pool's waiting jobs. They are looked up once for all the jobs that share them, as an array's do. */
final class WaitingFiles {
    /** How many sets of files count when a start chooses which workers to leave to others. */
    private static final int MAX_WANTED = 32;

    private record Key(String queue, @Nullable String upload, List<String> inputs) {
        static Key of(Job job) {
            return new Key(job.queue(), job.spec().upload(), job.spec().inputs());
        }
    }

    private final class Shared {
        final Set<Job> jobs = new LinkedHashSet<>();
        private @Nullable JobFiles files;

        JobFiles files() {
            if (files == null && caches.hasCatalog()) {
                files = caches.filesOf(jobs.iterator().next().submission());
            }
            return files == null ? JobFiles.NONE : files;
        }
    }

    private final WorkerCaches caches;
    private final Map<Key, Shared> byKey = new LinkedHashMap<>();

    WaitingFiles(WorkerCaches caches) {
        this.caches = caches;
    }

    void add(Job job) {
        if (job.spec().upload() != null || !job.spec().inputs().isEmpty()) {
            byKey.computeIfAbsent(Key.of(job), key -> new Shared()).jobs.add(job);
        }
    }

    void remove(Job job) {
        byKey.computeIfPresent(Key.of(job), (key, shared) -> {
            shared.jobs.remove(job);
            return shared.jobs.isEmpty() ? null : shared;
        });
    }

    JobFiles of(Job job) {
        Shared shared = byKey.get(Key.of(job));
        return shared == null ? JobFiles.NONE : shared.files();
    }

    /** The files that have been waited for longest. */
    List<JobFiles> wanted() {
        return byKey.values().stream().limit(MAX_WANTED).map(Shared::files).toList();
    }
}
