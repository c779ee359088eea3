package io.muster.policies.pool;

import io.muster.policies.facts.WorkerCause;
import io.muster.policies.model.Worker;
import io.muster.policies.status.Load;
import io.muster.policies.workers.ProvisioningRequest;
import io.muster.policies.workers.WorkerGroup;
import io.muster.policies.workers.WorkerGroups;
import io.muster.policies.workers.WorkerLimit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Collects the leases and releases of one step, and counts the pool's workers as they will be afterwards. */
public final class ScalingPlan {
    private final WorkerGroups workers;
    private final List<Action> actions = new ArrayList<>();
    private final Map<WorkerGroup, Integer> leased = new HashMap<>();
    private final Map<WorkerGroup, Integer> released = new HashMap<>();
    private final Map<WorkerGroup, Integer> setAside = new HashMap<>();
    private int growth;

    public ScalingPlan(WorkerGroups workers) {
        this.workers = workers;
    }

    public void lease(WorkerGroup group, int count, WorkerCause cause, ProvisioningRequest.Listener listener) {
        actions.add(new Action.Lease(group.kind(), count, cause, listener));
        leased.merge(group, count, Integer::sum);
        growth += count;
    }

    /** The worker must be one of the group's idle workers. */
    public void release(WorkerGroup group, Worker worker, WorkerCause cause) {
        release(group, List.of(worker), cause);
    }

    public void release(WorkerGroup group, List<Worker> idleWorkers, WorkerCause cause) {
        for (Worker worker : idleWorkers) {
            actions.add(new Action.Release(worker, cause));
        }
        released.merge(group, idleWorkers.size(), Integer::sum);
        growth -= idleWorkers.size();
    }

    /** Keeps workers of the group for an advance reservation, idle ones first. They no longer count as idle or leasing. */
    public void setAside(WorkerGroup group, int count) {
        setAside.merge(group, count, Integer::sum);
    }

    /** Whether the pool's minimum allows one more release. */
    public boolean mayRelease(WorkerGroup group, int minWorkers) {
        return releasesAllowed(group, minWorkers) > 0;
    }

    /** How many more releases the pool's minimum allows. It never keeps a worker of a dearer shape. */
    public int releasesAllowed(WorkerGroup group, int minWorkers) {
        return Objects.equals(group.kind().shape(), workers.plainKind().shape())
                ? workers.size() + growth - minWorkers
                : Integer.MAX_VALUE;
    }

    /** How many more workers the group may lease, if each group first releases as many idle ones as it can spare. */
    public int roomFor(WorkerGroup group, ToIntFunction<WorkerGroup> spare) {
        if (workers.areLeasesPaused(group)) {
            return 0;
        }
        int spared = 0;
        for (WorkerGroup other : workers.all()) {
            spared += spare.applyAsInt(other);
        }
        int room = workers.headroomAfter(growth - spared);
        for (WorkerLimit limit : workers.presentLimitsOn(group)) {
            room = Math.min(
                    room, limit.workersIn(left(limit) + workers.partOf(limit, spare::applyAsInt), group.kind()));
        }
        return room;
    }

    /** Releases spare workers until the group has room to lease this many. {@code nextSpare} chooses them. */
    public void makeRoom(
            WorkerGroup group, int count, ToIntFunction<WorkerGroup> spare, Function<WorkerGroup, Worker> nextSpare) {
        for (WorkerLimit limit : workers.presentLimitsOn(group)) {
            for (WorkerGroup other : workers.all()) {
                while (limit.sizeOf(other.kind()) > 0
                        && limit.workersIn(left(limit), group.kind()) < count
                        && spare.applyAsInt(other) > 0) {
                    release(other, nextSpare.apply(other), WorkerCause.MADE_WAY);
                }
            }
        }
        for (WorkerGroup other : workers.all()) {
            while (headroom() < count && spare.applyAsInt(other) > 0) {
                release(other, nextSpare.apply(other), WorkerCause.MADE_WAY);
            }
        }
    }

    /** How many more workers the pool's own maximum allows. */
    public int headroom() {
        return workers.headroomAfter(growth);
    }

    /** The part of the limit that no worker takes. */
    public long left(WorkerLimit limit) {
        return limit.amount()
                - workers.partOf(limit, group -> size(group) + group.ready().draining());
    }

    public int released(WorkerGroup group) {
        return released.isEmpty() ? 0 : released.getOrDefault(group, 0);
    }

    /** The ready and leasing workers of the group. */
    public int size(WorkerGroup group) {
        return group.ready().size() - released(group) + group.pending().size() + leased(group);
    }

    public int idle(WorkerGroup group) {
        return Math.max(0, group.ready().idle() - released(group) - setAside(group));
    }

    public int leasing(WorkerGroup group) {
        int asideButNotIdle = Math.max(0, setAside(group) - group.ready().idle() + released(group));
        return group.pending().size() + leased(group) - asideButNotIdle;
    }

    /** The group's load, given how many more workers there is room for. */
    public Load load(WorkerGroup group, int room) {
        Load all = group.loadAfter(leased(group), released(group), room);
        if (setAside(group) == 0) {
            return all;
        }
        int ready = all.ready() - all.idle() + idle(group);
        return new Load(ready, leasing(group), idle(group), all.tasks(), all.headroom(), all.backingOff());
    }

    public Plan toPlan(long wakeAt) {
        return new Plan(actions, wakeAt);
    }

    private int setAside(WorkerGroup group) {
        return setAside.isEmpty() ? 0 : setAside.getOrDefault(group, 0);
    }

    private int leased(WorkerGroup group) {
        return leased.isEmpty() ? 0 : leased.getOrDefault(group, 0);
    }
}
