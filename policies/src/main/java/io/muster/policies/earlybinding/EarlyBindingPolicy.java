package io.muster.policies.earlybinding;

import io.muster.api.Micros;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.StartOrder;
import io.muster.policies.model.Worker;
import io.muster.policies.pool.Plan;
import io.muster.policies.pool.Policy;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.status.GroupStatus;
import io.muster.policies.workers.WorkerGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The published policies {@code afcfs} and {@code ljfs}. Both bind early: a job's tasks join the queues of particular
 * workers before the gang can start. The two differ only in their {@link StartOrder}.
 *
 * <p>Each kind of worker has a {@link GroupScheduler} of its own, and {@link SharedCapacity} divides the pool's limits
 * among them.
 */
public final class EarlyBindingPolicy implements Policy {
    /** How many jobs that cannot move are passed in search of one that can. This bounds the work of a decision. */
    private static final int SEARCH_DEPTH = 200;

    private final PoolContext pool;
    private final StartOrder order;
    private final Scaling scaling;
    private final ShapeAssigner shapes;
    private final SharedCapacity capacity = new SharedCapacity();
    private final Map<WorkerGroup, GroupScheduler> schedulers = new LinkedHashMap<>();
    /** This saves a lookup for each task in a pool with one kind of worker. */
    private @Nullable GroupScheduler lastUsed;

    public EarlyBindingPolicy(PoolContext pool, StartOrder order) {
        this.pool = pool;
        this.order = order;
        this.shapes = new ShapeAssigner(
                pool,
                group -> schedulers.containsKey(group)
                        ? schedulerOf(group.kind()).unplacedTasks()
                        : 0);
        this.scaling = new LoadFactorScaling(pool.settings());
    }

    /** The groups take their steps one after another, and the group with the oldest waiting job goes first. */
    @Override
    public List<Step> steps() {
        if (pool.workers().hasChoiceOfShapes()) {
            schedulers.keySet().stream()
                    .filter(WorkerGroup::hasFailedLately)
                    .toList()
                    .forEach(this::moveJobsFrom);
        }
        if (schedulers.size() == 1) {
            return schedulers.values().iterator().next().steps();
        }
        dropUnusedGroups();
        List<Step> steps = new ArrayList<>();
        schedulers.values().stream()
                .sorted(Comparator.comparingLong(scheduler -> scheduler.demand().oldestArrival()))
                .forEach(scheduler -> steps.addAll(scheduler.steps()));
        // One group's steps may clear the way for a group that went before it, so progress causes another decision.
        List<Long> before = progress();
        steps.add(() -> new Plan(
                List.of(),
                before.equals(progress()) ? Micros.NEVER : pool.context().now()));
        return steps;
    }

    @Override
    public void add(Job job) {
        shapes.assign(job);
        schedulerOf(job.kind()).add(job);
    }

    @Override
    public void remove(Job job) {
        schedulerOf(job.kind()).remove(job);
    }

    @Override
    public void workerReady(Worker worker) {
        schedulerOf(worker.kind()).workerReady(worker);
    }

    @Override
    public void workerChanged(Worker worker) {
        schedulerOf(worker.kind()).workerChanged(worker);
    }

    @Override
    public void workerLeft(Worker worker) {
        schedulerOf(worker.kind()).workerLeft(worker);
    }

    @Override
    public long idleTimeout() {
        return scaling.idleTimeout();
    }

    @Override
    public GroupStatus status(WorkerGroup group) {
        return schedulerOf(group.kind()).status();
    }

    /** The oldest jobs keep the workers that the failing group has or is getting. The next go elsewhere, in order. */
    private void moveJobsFrom(WorkerGroup group) {
        GroupScheduler scheduler = schedulerOf(group.kind());
        long unused = group.size() - group.ready().tasks();
        Job job = scheduler.unplacedJobAfter(0);
        for (int stayed = 0; job != null && stayed < SEARCH_DEPTH; job = scheduler.unplacedJobAfter(job.arrival())) {
            Job moving = job;
            if (job.width() <= unused || pool.workers().kindsFor(job).size() == 1) {
                unused -= job.width();
                stayed++;
            } else if (shapes.tryMove(job, () -> scheduler.remove(moving))) {
                schedulerOf(job.kind()).add(job);
            } else {
                return;
            }
        }
    }

    private void dropUnusedGroups() {
        schedulers.keySet().removeIf(group -> !group.equals(pool.workers().find(group.kind())));
        capacity.retainGroups(schedulers.keySet());
    }

    /** Each group's oldest waiting job and its size, which are what the other groups' steps depend on. */
    private List<Long> progress() {
        return schedulers.values().stream()
                .map(GroupScheduler::demand)
                .flatMap(demand ->
                        Stream.of(demand.oldestArrival(), (long) demand.group().size()))
                .toList();
    }

    private GroupScheduler schedulerOf(WorkerKind kind) {
        WorkerGroup group = pool.workers().of(kind);
        if (lastUsed == null || !lastUsed.demand().group().equals(group)) {
            lastUsed = schedulers.computeIfAbsent(group, this::newScheduler);
        }
        return lastUsed;
    }

    private GroupScheduler newScheduler(WorkerGroup group) {
        Duration limit = pool.settings().starvationLimit();
        Binding binding = new ShortestQueueFirst(group.ready(), order, limit == null ? Micros.NEVER : Micros.of(limit));
        GroupScheduler scheduler = new GroupScheduler(pool, group, capacity, scaling, binding);
        capacity.add(scheduler.demand());
        return scheduler;
    }
}
