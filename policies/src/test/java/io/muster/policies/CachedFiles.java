package io.muster.policies;

import io.muster.api.Micros;
import io.muster.policies.model.FileCatalog;
import io.muster.policies.model.JobFiles;
import io.muster.protocol.CacheReport;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Uploads for tests. Each letter of an upload's name is one part, which takes ten seconds to fetch. */
final class CachedFiles {
    static final long PART_TIME = 10 * Micros.SECOND;
    static final long RATE = 1_000_000;

    private static final FileCatalog CATALOG = job -> new JobFiles(
            job.spec().upload().chars().boxed().collect(Collectors.toMap(part -> part, part -> 10 * RATE)));

    private CachedFiles() {}

    static Consumer<Scheduler> report(String worker, long version, String parts, long rate) {
        return scheduler -> {
            scheduler.caches().setCatalog(CATALOG);
            scheduler
                    .caches()
                    .report(
                            worker,
                            CacheReport.of(version, parts.chars().boxed().toList(), rate));
        };
    }
}
