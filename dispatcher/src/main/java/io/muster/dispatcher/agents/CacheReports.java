package io.muster.dispatcher.agents;

import io.muster.dispatcher.files.StoredFileCatalog;
import io.muster.dispatcher.loop.EventQueue;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.model.FileCatalog;
import io.muster.protocol.CacheReport;
import io.muster.settings.LiveSettings;
import io.muster.settings.LocalityMode;
import io.muster.settings.PoolSettings;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Passes on what agents say of their caches of files. Agents repeat it in every call, and each input costs a decision,
 * so the scheduler is told only of changes. None of it is committed. Any thread may call this.
 */
final class CacheReports {
    private record Told(long epoch, long version) {}

    private final EventQueue eventQueue;
    private final LiveSettings settings;
    private final FileCatalog catalog;
    private final Map<String, Told> toldByWorker = new ConcurrentHashMap<>();

    CacheReports(EventQueue eventQueue, CommittedState committed, LiveSettings settings) {
        this.eventQueue = eventQueue;
        this.settings = settings;
        this.catalog = new StoredFileCatalog(committed::get);
    }

    /** Whether the worker's agent should report its cache. */
    boolean areWantedFrom(WorkerRecord worker) {
        PoolSettings pool = settings.get().pools().get(worker.pool());
        return pool != null && pool.backfill().locality() != LocalityMode.OFF;
    }

    void record(String worker, CacheReport report, State state) {
        Told latest = new Told(eventQueue.epoch(), report.version());
        if (!latest.equals(toldByWorker.put(worker, latest))) {
            eventQueue.post("cache-reported", scheduler -> {
                scheduler.caches().setCatalog(catalog);
                scheduler.caches().report(worker, report);
            });
        }
        if (toldByWorker.size() > 2 * state.workers().leased().size()) {
            toldByWorker.keySet().removeIf(id -> state.workers().findActive(id).isEmpty());
        }
    }
}
