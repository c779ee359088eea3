package io.muster.agent.files;

import java.nio.file.Path;
import java.util.concurrent.Executor;

/** What the transfers of all of a worker's tasks share. */
public final class WorkerFiles {
    private static final long DEFAULT_CACHE_MIB = 2048;

    private final FileTransport transport;
    private final Executor threads;
    private final PartCache cache;
    private volatile long outages;

    public WorkerFiles(FileTransport transport, Path agentFolder, Executor threads) {
        this.transport = transport;
        this.threads = threads;
        cache = new PartCache(agentFolder.resolve("cache"), Long.getLong("muster.cacheMiB", DEFAULT_CACHE_MIB) << 20);
    }

    /** The agent's main loop calls this when it cannot reach the dispatcher. No transfer gives up during an outage. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only that one thread writes.
    public void noteOutage() {
        outages++;
    }

    public void deleteCache() {
        cache.delete();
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
