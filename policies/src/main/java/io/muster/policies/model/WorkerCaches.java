package io.muster.policies.model;

import io.muster.policies.facts.Submission;
import io.muster.policies.status.LocalityCounts;
import io.muster.protocol.CacheReport;
import java.util.HashMap;
import java.util.Map;

/** Takes the news that pools with {@code locality} need: what the workers hold, and what the jobs' files consist of. */
public final class WorkerCaches {
    private final Registry registry;
    private final Map<String, LocalityCounts> countsByPool = new HashMap<>();
    private FileCatalog catalog = FileCatalog.NONE;

    public WorkerCaches(Registry registry) {
        this.registry = registry;
    }

    /** The caller must do this before the first report. */
    public void setCatalog(FileCatalog files) {
        catalog = files;
    }

    /** A report that is older than the latest, or is from a worker that is gone, is ignored. */
    public void report(String id, CacheReport report) {
        Worker worker = registry.worker(id);
        if (worker != null && report.version() > worker.cache().version()) {
            worker.setCache(new WorkerCache(report));
        }
    }

    /** Takes over all that was known before a reload of the settings. */
    public void continueFrom(WorkerCaches previous) {
        catalog = previous.catalog;
        countsByPool.putAll(previous.countsByPool);
        for (Worker earlier : previous.registry.workers()) {
            Worker worker = registry.worker(earlier.id());
            if (worker != null) {
                worker.setCache(earlier.cache());
            }
        }
    }

    public JobFiles filesOf(Submission job) {
        return catalog.filesOf(job);
    }

    /** Whether the files of jobs can be looked up yet. */
    public boolean hasCatalog() {
        return !catalog.equals(FileCatalog.NONE);
    }

    public LocalityCounts countsOf(String pool) {
        return countsByPool.getOrDefault(pool, LocalityCounts.NONE);
    }

    public void count(String pool, LocalityCounts more) {
        countsByPool.merge(pool, more, LocalityCounts::plus);
    }
}
