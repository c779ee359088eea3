package io.muster.dispatcher.provisioning;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.muster.api.Text;
import io.muster.api.event.Rejection;
import io.muster.api.pool.WorkerState;
import io.muster.dispatcher.access.WorkerCredentials;
import io.muster.dispatcher.loop.CommitListener;
import io.muster.dispatcher.loop.EventQueue;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.status.Change;
import io.muster.settings.PoolSettings;
import io.muster.settings.ProviderName;
import io.muster.settings.Settings;
import io.muster.vm.Provider;
import io.muster.vm.RunningTask;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Asks the providers to create and delete workers once the scheduler's decision is committed, and reports what the
 * providers observe back to the scheduler.
 */
public final class Provisioning implements CommitListener, AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Provisioning.class);

    /** How long tasks get to exit when the service shuts down. */
    private static final Duration TASK_STOP_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration WORKER_STOP_TIMEOUT = Duration.ofSeconds(10);

    /** Creates the provider with this name, for its pools in these settings. */
    public interface Factory {
        Provider create(ProviderName name, Settings settings, Provider.Listener listener);
    }

    private final Factory factory;
    private final EventQueue eventQueue;
    private final CommittedState committed;
    private final WorkerCredentials credentials;
    private final Map<ProviderName, Provider> providers = new ConcurrentSkipListMap<>();

    /** The providers that a reload needs, until it has been applied or refused. */
    private final Map<ProviderName, Provider> prepared = new ConcurrentSkipListMap<>();

    private volatile Settings settings;

    /**
     * A standby drops the providers' reports, because they are repeated when it becomes the leader and adopts the
     * workers.
     */
    private volatile boolean listening;

    public Provisioning(
            Settings settings,
            EventQueue eventQueue,
            CommittedState committed,
            WorkerCredentials credentials,
            Factory factory) {
        this.factory = factory;
        this.settings = settings;
        this.eventQueue = eventQueue;
        this.committed = committed;
        this.credentials = credentials;
        settings.pools()
                .values()
                .forEach(pool -> providers.computeIfAbsent(
                        pool.provider(), name -> factory.create(name, settings, listenerFor(name))));
    }

    public void prepare() {
        providers.values().forEach(Provider::prepare);
    }

    /** Creates and prepares the providers that only these settings need. It may block. */
    public void prepareFor(Settings next) {
        for (PoolSettings pool : next.pools().values()) {
            ProviderName name = pool.provider();
            if (!providers.containsKey(name) && !prepared.containsKey(name)) {
                Provider provider = factory.create(name, next, listenerFor(name));
                prepared.put(name, provider);
                provider.prepare();
            }
        }
    }

    public void discardUnusedProviders() {
        prepared.values().forEach(Provider::close);
        prepared.clear();
    }

    /** A provider that has lost its last pool is kept, with none. */
    @Override
    public void reloaded(Settings before, Settings after, @Nullable State state) {
        providers.forEach((name, provider) -> {
            if (!before.poolsOn(name).equals(after.poolsOn(name))) {
                provider.updatePools(after.poolsOn(name));
            }
        });
        List<Provider> added = List.copyOf(prepared.values());
        providers.putAll(prepared);
        prepared.clear();
        settings = after;
        if (state != null) {
            added.forEach(provider -> provider.adopt(Map.of()));
        }
    }

    @Override
    public void becameStandby() {
        listening = false;
        providers.values().forEach(Provider::standBy);
    }

    @Override
    public void loaded(State state) {
        listening = true;
        Collection<WorkerRecord> leased = state.workers().leased();
        for (Provider provider : providers.values()) {
            provider.adopt(leased.stream()
                    .filter(worker -> providerOf(worker.pool()).equals(provider))
                    .collect(toMap(WorkerRecord::id, WorkerRecord::pool)));
        }
        leased.stream()
                .filter(worker -> worker.state() == WorkerState.RELEASING)
                .forEach(worker -> providerOf(worker.pool()).release(worker.id()));
        leased.forEach(worker -> showTask(state, worker.id()));
    }

    @Override
    public void committed(State state, List<Change> changes, List<Rejection> rejections) {
        for (Change change : changes) {
            if (change instanceof Change.OfWorker ofWorker) {
                applyToProvider(ofWorker.step(), ofWorker.worker());
            } else if (change instanceof Change.OfJob ofJob
                    && !ofJob.job().attempts().isEmpty()
                    && ofJob.step() != Change.JobStep.UPDATED) {
                ofJob.job().latestAttempts().stream()
                        .flatMap(attempt -> attempt.placements().stream())
                        .forEach(placement -> showTask(state, placement.worker()));
            }
        }
    }

    public void giveUp(WorkerRecord worker, String cause) {
        providerOf(worker.pool()).handleUnreachable(worker.id(), cause);
    }

    /** Counts the pool's workers whose leases have ended although their removal has not been confirmed. */
    public long countStuckWorkers(String pool) {
        return providers.values().stream()
                .mapToLong(provider -> provider.countStuckWorkers(pool))
                .sum();
    }

    /** Stops the gangs and workers that cannot outlive the service, and waits until that is committed. */
    public void shutDownLocalWorkers() {
        try {
            if (listening) {
                commitShutdown();
            }
        } finally {
            providers.values().forEach(Provider::stopAll);
        }
    }

    public void removeLocalWorkersEndedIn(State state) {
        Predicate<String> ended = worker ->
                WorkerRecord.numberOf(worker) <= state.progress().counters().workers()
                        && !state.workers().isLeased(worker);
        providers.values().forEach(provider -> provider.removeLocalWorkers(ended));
    }

    private void commitShutdown() {
        List<String> pools = settings.pools().keySet().stream()
                .filter(pool -> providerOf(pool).stopsWithTheService())
                .toList();
        if (pools.isEmpty()) {
            return;
        }
        eventQueue
                .call("close-pools", batch -> {
                    batch.updateScheduler(scheduler -> pools.forEach(scheduler::closePool));
                    return pools;
                })
                .join();
        List<String> workers = committed.get().workers().leased().stream()
                .filter(worker -> pools.contains(worker.pool()))
                .map(WorkerRecord::id)
                .toList();
        awaitGone(workers, TASK_STOP_TIMEOUT);
        eventQueue.post(
                "worker-lost",
                scheduler -> workers.forEach(worker -> scheduler.workerLost(worker, "the service was stopped")));
        awaitGone(workers, WORKER_STOP_TIMEOUT);
    }

    @Override
    public void close() {
        providers.values().forEach(Provider::close);
    }

    private void applyToProvider(Change.WorkerStep step, WorkerRecord worker) {
        Provider provider = providerOf(worker.pool());
        switch (step) {
            case LEASED -> provider.lease(credentials.specFor(worker));
            case LOST -> {
                LOG.warnf(
                        "Worker %s is given up: %s",
                        worker.id(), Text.printable(worker.cause().message()));
                provider.release(worker.id());
            }
            case RELEASING -> provider.release(worker.id());
            case GONE -> provider.forget(worker.id());
            case UPDATED, READY -> {}
        }
    }

    private void showTask(State state, String id) {
        state.workers()
                .findActive(id)
                .ifPresent(worker -> providerOf(worker.pool())
                        .showTask(
                                id,
                                state.jobs()
                                        .taskOn(id)
                                        .map(task -> new RunningTask(
                                                task.job().submission().queue(),
                                                task.job().id(),
                                                task.rank()))
                                        .orElse(null)));
    }

    private void awaitGone(List<String> workers, Duration timeout) {
        CompletableFuture.allOf(workers.stream()
                        .map(id -> committed.whenWorker(
                                id, state -> !state.workers().isLeased(id), timeout))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    private Provider providerOf(String pool) {
        return requireNonNull(
                providers.get(requireNonNull(settings.pools().get(pool)).provider()));
    }

    private Provider.Listener listenerFor(ProviderName name) {
        return new ProviderListener(
                eventQueue,
                committed,
                // A provider that a reload has only prepared reports everything again when it adopts its workers.
                () -> listening && providers.containsKey(name),
                worker -> requireNonNull(providers.get(name)).removeStray(worker));
    }
}
