package io.muster.policies.status;

import io.muster.api.Text;
import io.muster.api.job.Resources;
import io.muster.policies.facts.GangRequest;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.WorkerKind;
import io.muster.settings.PoolSettings;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * An immutable view of a pool just after a decision. It holds enough to explain later, on another thread, why a job
 * waits.
 *
 * @param agentLevels how many ready workers have an agent of each feature level
 */
public record PoolStatus(
        PoolSettings pool,
        Load load,
        boolean closed,
        boolean drained,
        long idleTimeout,
        Map<WorkerKind, GroupStatus> groups,
        Map<Integer, Integer> agentLevels,
        LocalityCounts locality) {

    /** Why a job waits, as a code and as a sentence for its user. */
    public record Wait(Reason reason, String message) {}

    /** The reason codes of a queued job. The dispatcher adds {@code BUDGET_SPENT}, which overrides them. */
    public enum Reason {
        WAITING_FOR_WORKERS,
        WORKERS_BUSY,
        OTHERS_FIRST,
        PREEMPTING,
        TIME_SLICE,
        LOCALITY,
        RESERVED,
        RESERVATION,
        HELD,
        START_AFTER,
        DEPENDENCY,
        ARRAY,
        QUEUE_LIMIT,
        ROUTING,
        LEASE_FAILED,
        POOL_SATURATED,
        POOL_TOO_SMALL,
        AGENTS_TOO_OLD,
        TOO_FEW_MACHINES,
        POOL_STOPPED,
        POOL_DRAINED,
        SCHEDULING
    }

    /** Explains why the job waits. {@code isBusy} says whether the worker with a given id runs a task. */
    public Wait explain(Submission job, PendingStatus pending, Predicate<String> isBusy) {
        GangRequest request = GangRequest.of(job);
        int width = request.minTasks();
        if (closed) {
            return new Wait(Reason.POOL_STOPPED, "the service is stopping; the job will run after its next start");
        }
        if (pending.hold() != null) {
            return pending.hold();
        }
        if (drained) {
            return new Wait(
                    Reason.POOL_DRAINED,
                    "pool " + pool.name() + " is drained, and starts no gangs until it is resumed");
        }
        WorkerKind kind = pending.kind() == null ? request.workerKindsIn(pool).get(0) : pending.kind();
        if ((width > pool.maxWidth(request.resources()) || !kind.isOfferedBy(pool))
                && pending.workers().isEmpty()) {
            return tooSmallFor(job, pool);
        }
        if (pool.isExternal() && width > load.ready()) {
            return new Wait(
                    Reason.WAITING_FOR_WORKERS,
                    "needs " + Text.count(width, "worker") + ", but pool " + pool.name() + " has " + load.ready()
                            + " until more machines join");
        }
        GroupStatus group = groups.get(kind);
        if (group == null) {
            return new Wait(Reason.SCHEDULING, "needs " + Text.count(width, "worker"));
        }
        if (group.leasesPaused() && width > group.load().ready()) {
            return new Wait(
                    Reason.OTHERS_FIRST,
                    group.describeNeed(width)
                            + "; the provider has no room for two gangs at once, so one that needs workers of another kind goes first");
        }
        return withOldAgents(group.explainer().explain(group, job, pending, isBusy), request.agentLevel());
    }

    /** Why a lease failed, while some kind of worker is backing off. */
    public Optional<String> leaseFailure() {
        return groups.values().stream()
                .filter(group -> group.load().backingOff())
                .map(GroupStatus::leaseProblem)
                .filter(Objects::nonNull)
                .findFirst();
    }

    private Wait withOldAgents(Wait wait, int level) {
        int old = agentLevels.entrySet().stream()
                .filter(count -> count.getKey() < level)
                .mapToInt(Map.Entry::getValue)
                .sum();
        if (old == 0) {
            return wait;
        }
        return new Wait(
                wait.reason(),
                wait.message() + "; it needs agents of feature level " + level + ", and the pool has "
                        + Text.count(old, "worker") + " with an older agent"
                        + (pool.isExternal() ? "" : ", which it replaces when free"));
    }

    public static Wait tooSmallFor(Submission job, PoolSettings pool) {
        Resources asked = job.spec().taskResources();
        String limit = pool.maxWidth(asked) == pool.maxWorkers()
                ? "maxWorkers of pool " + pool.name() + " is now " + pool.maxWorkers()
                : pool.describeMaxWidth(asked);
        return new Wait(
                Reason.POOL_TOO_SMALL,
                pool.whyUnsupported(job.spec())
                        .orElse("needs " + Text.count(job.spec().fewestTasks(), "worker") + ", but " + limit));
    }
}
