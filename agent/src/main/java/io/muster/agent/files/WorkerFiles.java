package io.muster.agent.files;

import io.muster.protocol.CacheReport;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What the transfers of all of a worker's tasks share. */
public final class WorkerFiles {
    private static final long DEFAULT_CACHE_MIB = 2048;

    private final FileTransport transport;
    private final Executor threads;
    private final PartCache cache;
    private final Runnable onCacheChanged;
    private volatile boolean reportsCache;
    private volatile long outages;

    public WorkerFiles(FileTransport transport, Path agentFolder, Executor threads, Runnable onCacheChanged) {
        this.transport = transport;
        this.threads = threads;
        this.onCacheChanged = onCacheChanged;
        cache = new PartCache(agentFolder.resolve("cache"), Long.getLong("muster.cacheMiB", DEFAULT_CACHE_MIB) << 20);
    }

    /** The agent's main loop calls this when it cannot reach the dispatcher. No transfer gives up during an outage. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only that one thread writes.
    public void noteOutage() {
        outages++;
    }

    public void setReportsCache(boolean value) {
        reportsCache = value;
    }

    /** Returns null unless the dispatcher has asked for reports. */
    public @Nullable CacheReport cacheReport() {
        return reportsCache ? cache.report() : null;
    }

    public void deleteCache() {
        cache.delete();
    }

    /** A task has all its upload and inputs. {@code versionBefore} is the cache's from before it asked for them. */
    void fetched(long versionBefore) {
        if (reportsCache && cache.version() != versionBefore) {
            onCacheChanged.run();
        }
    }

    FileTransport transport() {
        return transport;
    }

    Executor threads() {
        return threads;
    }

    PartCache cache() {
        return cache;
    }

    long outages() {
        return outages;
    }
}
