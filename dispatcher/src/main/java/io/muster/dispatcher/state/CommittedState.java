package io.muster.dispatcher.state;

import io.muster.dispatcher.failure.UnavailableException;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.status.Change;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds the latest committed state, and lets callers wait for a job or a worker to change. The scheduler thread
 * publishes, and any thread may read.
 */
public final class CommittedState {
    /** Completes a wait with false when its time is up. The fault simulation supplies one that uses virtual time. */
    public interface Timeouts {
        @SuppressWarnings("FutureReturnValueIgnored") // It returns the same future.
        Timeouts SYSTEM = (wait, timeout) -> wait.completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS);

        void schedule(CompletableFuture<Boolean> wait, Duration timeout);
    }

    private record WaitKey(boolean isJob, String id) {}

    private record Waiter(Predicate<State> condition, CompletableFuture<Boolean> woken) {}

    private final Map<WaitKey, Set<Waiter>> waiters = new ConcurrentHashMap<>();
    private final ProviderFailures providerFailures = new ProviderFailures();
    private final Timeouts timeouts;
    private volatile @Nullable State state;

    public CommittedState(Timeouts timeouts) {
        this.timeouts = timeouts;
    }

    public State get() {
        State current = state;
        if (current == null) {
            throw new UnavailableException("this dispatcher is waiting for an election, or for its state to load");
        }
        return current;
    }

    /** Readers show these beside the state. They change without a commit. */
    public ProviderFailures providerFailures() {
        return providerFailures;
    }

    /** The result is empty whenever {@link #get} would throw. */
    public Optional<State> latest() {
        return Optional.ofNullable(state);
    }

    /** Completes with the state once it meets the condition, or with the latest state at the timeout. */
    public CompletableFuture<State> whenJob(String id, Predicate<State> condition, Duration timeout) {
        return waitUntil(new WaitKey(true, id), condition, timeout);
    }

    public CompletableFuture<State> whenWorker(String id, Predicate<State> condition, Duration timeout) {
        return waitUntil(new WaitKey(false, id), condition, timeout);
    }

    /** Tests the conditions on this job again. A condition that depends on more than the state needs this call. */
    public void recheckJob(String id) {
        recheck(new WaitKey(true, id));
    }

    public void recheckWorker(String id) {
        recheck(new WaitKey(false, id));
    }

    public void publish(State next, List<Change> changes) {
        state = next;
        Set<String> stoppedArrays = new HashSet<>();
        for (Change change : changes) {
            if (change instanceof Change.OfJob ofJob) {
                JobRecord job = ofJob.job();
                for (AttemptRecord attempt : job.latestAttempts()) {
                    attempt.placements().forEach(placement -> recheck(new WaitKey(false, placement.worker())));
                }
                recheckJob(job.id());
            } else if (change instanceof Change.OfArray ofArray
                    && ofArray.progress().summary().stop() != null) {
                // The elements that were never created end without a change of their own.
                String prefix = ofArray.array().id() + "_";
                if (stoppedArrays.add(prefix)) {
                    waiters.keySet().stream()
                            .filter(key -> key.isJob() && key.id().startsWith(prefix))
                            .forEach(this::recheck);
                }
            } else if (change instanceof Change.OfWorker ofWorker) {
                recheck(new WaitKey(false, ofWorker.worker().id()));
            }
        }
    }

    /** Readers get an {@link UnavailableException} until the next state is published. */
    public void clear() {
        state = null;
        wakeAll();
    }

    /** Ends every wait. After a reload anything may have changed, and agents must repeat what was not stored. */
    public void wakeAll() {
        waiters.values().forEach(all -> all.forEach(waiter -> waiter.woken().complete(false)));
    }

    /** Ends every wait for a job, as its timeout would. */
    public void wakeJobWaiters() {
        waiters.forEach((key, all) -> {
            if (key.isJob()) {
                all.forEach(waiter -> waiter.woken().complete(false));
            }
        });
    }

    private CompletableFuture<State> waitUntil(WaitKey key, Predicate<State> condition, Duration timeout) {
        State current = get();
        if (condition.test(current)) {
            return CompletableFuture.completedFuture(current);
        }
        Waiter waiter = new Waiter(condition, new CompletableFuture<>());
        waiters.compute(key, (unused, all) -> {
            Set<Waiter> updated = all == null ? new CopyOnWriteArraySet<>() : all;
            updated.add(waiter);
            return updated;
        });
        // A commit may have come between the test and the registration.
        recheck(key);
        timeouts.schedule(waiter.woken(), timeout);
        return waiter.woken().thenApply(met -> {
            waiters.computeIfPresent(key, (unused, all) -> all.remove(waiter) && all.isEmpty() ? null : all);
            return get();
        });
    }

    private void recheck(WaitKey key) {
        for (Waiter waiter : waiters.getOrDefault(key, Set.of())) {
            State current = state;
            if (current == null || waiter.condition().test(current)) {
                waiter.woken().complete(true);
            }
        }
    }
}
