package io.muster.policies.backfill;

import io.muster.policies.attempts.PreemptionSelector;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.Lists;
import io.muster.policies.pool.ShapeChooser;
import io.muster.policies.status.Load;
import io.muster.policies.workers.PendingWorkers;
import io.muster.policies.workers.WorkerGroup;
import io.muster.policies.workers.WorkerGroups;
import io.muster.policies.workers.WorkerLimit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * What is left of a pool's capacity during one pass: in all, within each {@link WorkerLimit}, and for each kind of
 * worker. Capacity includes the workers that the pool could still lease.
 */
final class FreeCapacity implements ShapeChooser.Supply {
    private final WorkerGroups workers;
    private final Room whole;
    private final Map<WorkerLimit, Room> rooms = new HashMap<>();
    private final Map<WorkerKind, GroupAvailability> groups = new HashMap<>();

    /** What is left of one limit. */
    static final class Room {
        final WorkerLimit limit;

        /** The part that is neither busy nor allocated. */
        long free;

        /** The part that stopping gangs hold, and that jobs of this pass already count on. */
        long awaited;

        /** The part that reservations need but gangs still hold. They get it before any job does. */
        long owed;

        Room(WorkerLimit limit, long busy) {
            this.limit = limit;
            this.free = Math.max(0, limit.amount() - busy);
        }
    }

    FreeCapacity(WorkerGroups workers) {
        Load load = workers.load();
        // A job may fall back to a shape that has no workers yet.
        boolean cannotGrow = load.backingOff() && !workers.hasChoiceOfShapes();
        int total = cannotGrow ? Math.min(workers.capacity(), load.ready() + load.leasing()) : workers.capacity();
        this.workers = workers;
        this.whole = new Room(WorkerLimit.ofWorkers(total), load.tasks() + (cannotGrow ? 0 : workers.draining()));
    }

    int total() {
        return (int) whole.limit.amount();
    }

    boolean isExhausted() {
        return whole.free == 0 && groups.values().stream().noneMatch(group -> group.lendsIdleWorkers);
    }

    /** The limits that bind this kind of worker. That of the whole pool is the last. */
    List<Room> roomsOf(WorkerKind kind) {
        return groupOf(kind).rooms;
    }

    /** Whether some kind of worker has room for the least that the job needs. */
    boolean fits(Job job) {
        for (WorkerKind kind : workers.kindsFor(job)) {
            if (job.width() <= obtainable(kind, true)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public int idle(WorkerKind kind) {
        return groupOf(kind).unclaimedIdle;
    }

    @Override
    public int obtainable(WorkerKind kind, boolean mayLease) {
        GroupAvailability group = groupOf(kind);
        int most = mayLease ? Integer.MAX_VALUE : group.unallocated;
        for (Room room : group.rooms) {
            most = Math.min(most, room.limit.workersIn(room.free, kind));
        }
        return Math.max(most, group.lendsIdleWorkers ? group.unclaimedIdle : 0);
    }

    /** The most workers that a gang can expect soon, which leaves out those that the provider has no room for. */
    int expected(WorkerKind kind) {
        PendingWorkers pending = workers.of(kind).pending();
        return pending.isDelayed() ? idle(kind) + pending.undelayed() : Integer.MAX_VALUE;
    }

    boolean hasIdleWorkersFor(Allocation allocation) {
        return allocation.width() <= idle(allocation.kind());
    }

    /**
     * Whether the job would get its workers if the pool were empty. While leases fail or are delayed, a wide job may
     * not, and it must then keep no other job from starting.
     */
    boolean canCountOnWorkers(Job job) {
        for (WorkerKind kind : workers.kindsFor(job)) {
            if (canCountOn(kind, job.width())) {
                return true;
            }
        }
        return false;
    }

    boolean canCountOn(WorkerKind kind, int width) {
        return width <= Math.min(total(), groupOf(kind).dependable);
    }

    /** Gives the job its part of the capacity. If it cannot start now, it also keeps the idle workers of its kind. */
    void allocate(Allocation allocation) {
        GroupAvailability group = groupOf(allocation.kind());
        for (Room room : group.rooms) {
            room.free = Math.max(0, room.free - allocation.partOf(room.limit));
        }
        group.unallocated -= allocation.width();
        if (hasIdleWorkersFor(allocation)) {
            group.unclaimedIdle -= allocation.width();
        } else {
            group.lendsIdleWorkers = !canCountOn(allocation.kind(), allocation.width());
            group.unclaimedIdle = group.lendsIdleWorkers ? group.unclaimedIdle : 0;
        }
    }

    /** Tests whether a kind of worker takes from a limit that has too little left for this allocation. */
    Predicate<WorkerKind> competesWith(Allocation allocation) {
        List<Room> full = roomsTooFullFor(allocation);
        return full.isEmpty() || full.contains(whole)
                ? kind -> true
                : kind -> full.stream().anyMatch(room -> room.limit.sizeOf(kind) > 0);
    }

    /** Plans preemptions. Returns true if they, with the gangs that are already stopping, make room for the allocation. */
    boolean preemptFor(Allocation allocation, PlannedGangs gangs) {
        List<Room> full = roomsTooFullFor(allocation);
        ToLongFunction<Room> lacking = room -> allocation.partOf(room.limit)
                + room.owed
                - room.free
                - (gangs.stoppingPartOf(room.limit) - room.awaited);
        gangs.preemptFor(
                allocation.job(),
                Lists.map(
                        full,
                        room -> new PreemptionSelector.Shortage(
                                lacking.applyAsLong(room), gang -> gangs.partOf(room.limit, gang))));
        if (full.isEmpty() || full.stream().anyMatch(room -> lacking.applyAsLong(room) > 0)) {
            return false;
        }
        full.forEach(room -> room.awaited += allocation.partOf(room.limit) - room.free);
        return true;
    }

    private List<Room> roomsTooFullFor(Allocation allocation) {
        return roomsOf(allocation.kind()).stream()
                .filter(room -> allocation.partOf(room.limit) > room.free)
                .toList();
    }

    /** Takes this many workers out of the capacity, for an advance reservation. */
    void withhold(WorkerKind kind, int count) {
        GroupAvailability group = groupOf(kind);
        for (Room room : group.rooms) {
            long part = count * room.limit.sizeOf(kind);
            room.owed += Math.max(0, part - room.free);
            room.free = Math.max(0, room.free - part);
        }
        group.unallocated -= count;
    }

    void keepIdle(WorkerKind kind, int count) {
        groupOf(kind).unclaimedIdle -= count;
    }

    /** Keeps this many idle machines of an external pool from all later jobs. */
    void claimIdleWorkers(Job job, int count) {
        GroupAvailability group = groupOf(job.kind());
        whole.free = Math.max(0, whole.free - count);
        group.unclaimedIdle = Math.max(0, group.unclaimedIdle - count);
    }

    private GroupAvailability groupOf(WorkerKind kind) {
        return groups.computeIfAbsent(kind, same -> new GroupAvailability(workers.of(kind)));
    }

    /** What is left of one kind of worker. */
    private final class GroupAvailability {
        final List<Room> rooms = new ArrayList<>(1);

        /** The most workers that the group can be relied on to have. */
        final int dependable;

        /** The ready and leasing workers, less those that are busy or allocated. */
        int unallocated;

        int unclaimedIdle;

        /** Whether the job that waits for this group leaves the idle workers to others, because its lease is delayed. */
        boolean lendsIdleWorkers;

        GroupAvailability(WorkerGroup group) {
            for (WorkerLimit limit : workers.presentLimitsOn(group)) {
                rooms.add(FreeCapacity.this.rooms.computeIfAbsent(limit, same -> new Room(limit, workers.busy(limit))));
            }
            if (group.isBackingOff()) {
                rooms.add(
                        0,
                        new Room(
                                WorkerLimit.ofKind(group.kind(), group.size()),
                                group.ready().tasks()));
            }
            rooms.add(whole);
            int reliable = group.isBackingOff() ? group.size() : Integer.MAX_VALUE;
            dependable = Math.min(
                    group.maxSize(), group.pending().isDelayed() ? group.ready().size() : reliable);
            unallocated = group.size() - (int) group.ready().tasks();
            unclaimedIdle = group.ready().idle();
        }
    }
}
