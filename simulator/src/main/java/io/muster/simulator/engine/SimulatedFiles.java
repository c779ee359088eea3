package io.muster.simulator.engine;

import io.muster.api.Micros;
import io.muster.policies.Scheduler;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.model.FileCatalog;
import io.muster.policies.model.JobFiles;
import io.muster.protocol.CacheReport;
import io.muster.settings.LocalityMode;
import io.muster.settings.PoolSettings;
import io.muster.settings.SchedulerSettings;
import io.muster.settings.SimulatedFileSettings;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Stands in for the store of files and for the agents' caches. Each task fetches what its worker lacks of the job's
 * upload, and the gang works once its slowest rank has that. The scheduler learns of caches and of the fetch rate only
 * from the reports of workers that have fetched something, as it does in the service.
 */
final class SimulatedFiles {
    /** An upload has at most this many parts, which are larger than the real ones if need be. */
    private static final int MAX_PARTS = 32;

    private static final long PART_BYTES = 2 << 20;

    /** One worker's parts with their sizes, the least recently used first. */
    private static final class Cache {
        final Map<Integer, Long> parts = new LinkedHashMap<>(16, 0.75f, true);
        long usedBytes;
        long version;

        /** As on a real worker, the parts of one task do not evict each other. */
        void use(Map<Integer, Long> needed, long maxBytes) {
            version++;
            needed.forEach((part, bytes) -> {
                if (parts.get(part) == null && makeRoom(maxBytes - bytes, needed.keySet())) {
                    parts.put(part, bytes);
                    usedBytes += bytes;
                }
            });
        }

        private boolean makeRoom(long mostBytes, Set<Integer> inUse) {
            Iterator<Map.Entry<Integer, Long>> oldestFirst = parts.entrySet().iterator();
            while (usedBytes > mostBytes && oldestFirst.hasNext()) {
                Map.Entry<Integer, Long> oldest = oldestFirst.next();
                if (!inUse.contains(oldest.getKey())) {
                    usedBytes -= oldest.getValue();
                    oldestFirst.remove();
                }
            }
            return usedBytes <= mostBytes;
        }
    }

    private final SchedulerSettings settings;
    private final Scheduler scheduler;
    private final EventLoop loop;
    private final SimulationObserver observer;
    private final FileCatalog catalog;
    private final Map<String, Cache> caches = new HashMap<>();
    /** For each unfinished job with an upload, how long each of its attempts had to fetch, by the attempt's number. */
    private final Map<String, Map<Integer, Long>> fetchTimes = new HashMap<>();
    /** The attempts that have not been told to stop, by their jobs' ids. A job with copies has several. */
    private final Map<String, List<AttemptRecord>> running = new HashMap<>();

    SimulatedFiles(
            SchedulerSettings settings,
            Scheduler scheduler,
            EventLoop loop,
            JobSubmitter jobs,
            SimulationObserver observer) {
        this.settings = settings;
        this.scheduler = scheduler;
        this.loop = loop;
        this.observer = observer;
        this.catalog = job -> new JobFiles(partsOf(job, jobs.get(job.id()).job().uploadBytes()));
    }

    /** Begins the fetches of the attempt that has just started. */
    void fetch(JobRecord job, long uploadBytes) {
        if (uploadBytes == 0) {
            return;
        }
        AttemptRecord attempt = job.newestAttempt();
        Map<Integer, Long> parts = partsOf(job.submission(), uploadBytes);
        PoolSettings pool = settings.pool(attempt.pool());
        long longest = 0;
        noteRunning(job);
        for (TaskPlacement task : attempt.placements()) {
            Cache cache = caches.computeIfAbsent(task.worker(), worker -> new Cache());
            long missing = parts.entrySet().stream()
                    .filter(part -> !cache.parts.containsKey(part.getKey()))
                    .mapToLong(Map.Entry::getValue)
                    .sum();
            long time = Math.round(
                    (double) missing * Micros.SECOND / pool.simulated().files().fetchRate());
            longest = Math.max(longest, time);
            loop.schedule(loop.now() + time, () -> {
                if (running.getOrDefault(job.id(), List.of()).contains(attempt)) {
                    fetched(task.worker(), cache, parts, pool);
                    observer.filesFetched(missing);
                }
            });
        }
        fetchTimes.computeIfAbsent(job.id(), id -> new HashMap<>()).put(attempt.number(), longest);
    }

    /** How long the attempt takes, or would have taken, to get its files. */
    long fetchTime(JobRecord job, AttemptRecord attempt) {
        return fetchTimes.getOrDefault(job.id(), Map.of()).getOrDefault(attempt.number(), 0L);
    }

    /** A fetch that is cut short leaves nothing in the cache. */
    void attemptStopped(JobRecord job) {
        if (running.containsKey(job.id())) {
            noteRunning(job);
        }
    }

    private void noteRunning(JobRecord job) {
        running.put(
                job.id(),
                job.runningAttempts().stream()
                        .filter(attempt -> attempt.outcome() == null)
                        .toList());
    }

    void jobEnded(JobRecord job) {
        running.remove(job.id());
        fetchTimes.remove(job.id());
    }

    void workerGone(WorkerRecord worker) {
        caches.remove(worker.id());
    }

    private void fetched(String worker, Cache cache, Map<Integer, Long> parts, PoolSettings pool) {
        SimulatedFileSettings files = pool.simulated().files();
        cache.use(parts, files.cacheSize());
        if (pool.backfill().locality() != LocalityMode.OFF) {
            scheduler.caches().setCatalog(catalog);
            scheduler
                    .caches()
                    .report(
                            worker,
                            CacheReport.of(cache.version, List.copyOf(cache.parts.keySet()), files.fetchRate()));
        }
    }

    private static Map<Integer, Long> partsOf(Submission job, long bytes) {
        int count = (int) Math.min(MAX_PARTS, (bytes + PART_BYTES - 1) / PART_BYTES);
        Map<Integer, Long> parts = new LinkedHashMap<>();
        for (int part = 0; part < count; part++) {
            parts.put(
                    CacheReport.fingerprint(job.queue(), part + "/" + job.spec().upload()), (bytes + part) / count);
        }
        return parts;
    }
}
