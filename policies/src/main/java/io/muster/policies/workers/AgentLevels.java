package io.muster.policies.workers;

import io.muster.api.Text;
import io.muster.api.feature.FeatureLevel;
import io.muster.policies.model.Job;
import io.muster.policies.model.Worker;
import io.muster.policies.status.PoolStatus;
import io.muster.settings.PoolSettings;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Indexes a pool's ready workers by the {@link FeatureLevel} of their agents. A pool that leases its workers replaces
 * those that are too old for a waiting job before its policy plans, so the policy need not care.
 */
public final class AgentLevels {
    private final PoolSettings pool;
    private final long inheritedWorkers;
    private final Runnable onChange;

    /** The workers that take new tasks, and whose agents are older than this release. */
    private final NavigableMap<Integer, Set<Worker>> older = new TreeMap<>();

    /** How many workers are ready, draining ones too. */
    private final Map<Integer, Integer> ready = new HashMap<>();

    /** How many jobs wait in the pool for each level above the first. */
    private final NavigableMap<Integer, Integer> waiting = new TreeMap<>();

    /** The agent level of the worker that this leader leased most recently. */
    private int leasedLevel = FeatureLevel.SUPPORTED;

    /**
     * Starts with no workers.
     *
     * @param inheritedWorkers the highest number of a worker that an earlier leader leased
     * @param onChange is called when {@link #shortageFor} may have another answer
     */
    public AgentLevels(PoolSettings pool, long inheritedWorkers, Runnable onChange) {
        this.pool = pool;
        this.inheritedWorkers = inheritedWorkers;
        this.onChange = onChange;
    }

    public void add(Worker worker) {
        if (worker.agentLevel() < FeatureLevel.SUPPORTED) {
            older.computeIfAbsent(worker.agentLevel(), level -> new LinkedHashSet<>())
                    .add(worker);
        }
        adjust(ready, worker.agentLevel(), 1);
        if (!pool.isExternal() && worker.number() > inheritedWorkers && worker.agentLevel() != leasedLevel) {
            leasedLevel = worker.agentLevel();
            onChange.run();
        }
    }

    /** The worker takes no more tasks. */
    public void drain(Worker worker) {
        if (worker.agentLevel() < FeatureLevel.SUPPORTED) {
            older.computeIfPresent(worker.agentLevel(), (level, same) -> {
                same.remove(worker);
                return same.isEmpty() ? null : same;
            });
        }
    }

    public void remove(Worker worker) {
        drain(worker);
        adjust(ready, worker.agentLevel(), -1);
    }

    /** Counts a job that starts waiting in the pool (1) or stops waiting (-1). */
    public void addWaiting(Job job, int change) {
        if (job.request().agentLevel() > FeatureLevel.FIRST) {
            adjust(waiting, job.request().agentLevel(), change);
        }
    }

    /** The leased workers that are too old for a waiting job. */
    public List<Worker> outdated() {
        return waiting.isEmpty() || pool.isExternal()
                ? List.of()
                : workersIn(older.headMap(waiting.lastKey())).toList();
    }

    /** Says why the pool cannot run this job until somebody upgrades the agent that it leases, if that is so. */
    public Optional<PoolStatus.Wait> shortageFor(Job job) {
        // Replacing such workers would only lease more workers with the same old agent.
        return leasedLevel >= job.request().agentLevel()
                ? Optional.empty()
                : Optional.of(tooOld(
                        job,
                        "pool " + pool.name() + " leases workers of level " + leasedLevel
                                + "; give the service the agent of its own release (kubernetes.agentImage)"));
    }

    static PoolStatus.Wait tooOld(Job job, String cause) {
        return new PoolStatus.Wait(
                PoolStatus.Reason.AGENTS_TOO_OLD,
                "needs " + Text.count(job.width(), "worker") + " with an agent of feature level "
                        + job.request().agentLevel() + ", but " + cause);
    }

    /** How many workers are ready, by level. */
    public Map<Integer, Integer> counts() {
        return Map.copyOf(ready);
    }

    private static void adjust(Map<Integer, Integer> counts, int level, int change) {
        counts.merge(level, change, (before, more) -> before + more == 0 ? null : before + more);
    }

    private static Stream<Worker> workersIn(Map<Integer, Set<Worker>> byLevel) {
        return byLevel.values().stream().flatMap(Collection::stream);
    }
}
