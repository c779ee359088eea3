package io.muster.policies.backfill;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.attempts.AvailabilityProfile;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.queue.FairShareQueue;
import io.muster.policies.reservations.AdvanceReservation;
import io.muster.policies.reservations.Overlap;
import io.muster.policies.reservations.ReservationCalendar;
import io.muster.policies.reservations.ReservedCapacity;
import io.muster.policies.workers.WorkerLimit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the advance reservations during one {@link BackfillPass}. It first gives the reserved workers to their queues'
 * jobs, and then takes the rest of them out of the pass's capacity, so that nothing later can have them. It also limits
 * each gang to what the windows ahead leave.
 */
final class ReservedPass {
    private static final int SEARCH_DEPTH = BackfillPass.SEARCH_DEPTH;

    /** Gives a job its part of the pool within a bound, and returns false if it does not fit. */
    interface Allocator {
        boolean tryAllocate(Job job, GangSizer.Bound bound);
    }

    private final PoolContext pool;
    private final ReservationCalendar calendar;
    private final ReservedJobs jobs;
    private final FreeCapacity capacity;
    private final PlannedGangs gangs;
    private final @Nullable ReservedCapacity reserved;

    /** For each reservation, the job that names it and waits for its workers. */
    private final Map<AdvanceReservation, Job> blocked = new HashMap<>();

    private @Nullable Job holder;
    private long holderRoomAt;
    private int passedOver;

    ReservedPass(PoolContext pool, ReservedJobs jobs, FreeCapacity capacity, PlannedGangs gangs) {
        this.pool = pool;
        this.calendar = pool.calendar();
        this.jobs = jobs;
        this.capacity = capacity;
        this.reserved = calendar.isEmpty() ? null : ReservedCapacity.of(calendar);
        this.gangs = gangs;
        jobs.obstacles().clear();
        gangs.protect(this::protects);
    }

    /** Takes the reserved workers out of a capacity from which these gangs have been given their part. */
    static void withhold(PoolContext pool, FreeCapacity capacity, List<Allocation> awaitingWorkers) {
        if (!pool.calendar().isEmpty()) {
            withhold(reservedBeside(pool, awaitingWorkers), capacity);
        }
    }

    /** What the due reservations keep once these gangs have their part. */
    static ReservedCapacity reservedBeside(PoolContext pool, List<Allocation> awaitingWorkers) {
        ReservedCapacity reserved = ReservedCapacity.ofDue(pool.calendar());
        awaitingWorkers.forEach(each -> reserved.take(each.job(), each.kind(), each.width()));
        return reserved;
    }

    private static void withhold(ReservedCapacity reserved, FreeCapacity capacity) {
        reserved.warm().forEach(each -> capacity.withhold(each.kind(), reserved.unused(each)));
        reserved.allot(group -> capacity.idle(group.kind()))
                .values()
                .forEach(groups -> groups.forEach((group, count) -> capacity.keepIdle(group.kind(), count)));
    }

    /** Jobs that name a reservation go first and in order. Its queue's other jobs then fill what is left. */
    void serveReservedQueues(FairShareQueue queue, Allocator allocator) {
        if (reserved == null) {
            return;
        }
        for (AdvanceReservation reservation : reserved.warm()) {
            if (reservation.isActiveAt(pool.context().now())) {
                serveNamingJobs(reservation, allocator);
                serveOtherJobs(reservation, queue, allocator);
            }
        }
        withhold(reserved, capacity);
    }

    /** The most that the windows leave of this allocation. */
    int widthWithin(Job job, WorkerKind kind, int most) {
        if (reserved == null || most < job.width()) {
            return most;
        }
        if (waitsForNamingJob(job, kind)) {
            return 0;
        }
        int width = reserved.widthFor(job, kind, most);
        if (width < job.width()) {
            jobs.obstacles().computeIfAbsent(job, same -> reserved.obstacleFor(job, kind));
        }
        return width;
    }

    boolean allows(Allocation allocation) {
        return widthWithin(allocation.job(), allocation.kind(), allocation.width()) == allocation.width();
    }

    void allocated(Allocation allocation) {
        if (reserved != null) {
            reserved.take(allocation.job(), allocation.kind(), allocation.width());
            jobs.obstacles().remove(allocation.job());
        }
    }

    /**
     * Returns true if emptying the pool would not let the job start, so that it must not get backfill's reservation. A
     * job that already has that keeps it across a window, or repeating windows could starve it.
     */
    boolean passesOver(Job job, @Nullable Reservation previous, FairShareQueue.FairShareIterator order) {
        if (reserved == null) {
            return false;
        }
        if (pool.workers().kindsFor(job).stream().allMatch(kind -> waitsForNamingJob(job, kind))) {
            if (++passedOver > SEARCH_DEPTH) {
                order.skipAllLike(job);
            }
            return true;
        }
        return postpones(job, previous);
    }

    private boolean postpones(Job job, @Nullable Reservation previous) {
        Overlap obstacle = calendar.obstacleFor(job);
        boolean keepsItsTurn = obstacle != null
                && previous != null
                && previous.holder().equals(job)
                && (job.spec().timeLimit() != null || job.spec().estimate() != null)
                && calendar.earliestStart(job, pool.context().now()) != Micros.NEVER;
        if (obstacle == null || keepsItsTurn) {
            return false;
        }
        jobs.obstacles().put(job, obstacle);
        calendar.postpone(job);
        return true;
    }

    boolean mayPreemptFor(Job job, WorkerKind kind) {
        return reserved == null
                || (reserved.fitsAhead(job, kind)
                        && !waitsForNamingJob(job, kind)
                        && calendar.obstacleFor(job) == null);
    }

    /** Stopping a gang on reserved workers would free nothing for another queue. */
    private boolean protects(Job gang, Job preemptor) {
        return reserved != null && !gang.queue().equals(preemptor.queue()) && reserved.isOnReservedWorkers(gang);
    }

    /** The job has got backfill's reservation, which also covers the room in the windows that it would run into. */
    void holderChosen(Job job) {
        if (reserved != null) {
            holder = job;
            jobs.obstacles().compute(job, (same, earlier) -> reserved.obstacleFor(job, job.kind()));
            holderRoomAt = calendar.obstacleFor(job) == null ? reserved.claimAhead(job) : 0;
        }
    }

    /** When the holder can start, given when the gangs leave it enough workers. */
    long startOfHolder(long workersFreeAt) {
        if (holder == null) {
            return workersFreeAt;
        }
        // The workers never come free within a maintenance window's lowered limit.
        long free = workersFreeAt == Micros.NEVER ? pool.context().now() : workersFreeAt;
        long start = calendar.earliestStart(holder, Math.max(free, holderRoomAt));
        return start == free ? workersFreeAt : start;
    }

    /** Adds the workers that were withheld, which come free for other queues when their window ends. */
    void addWithheldTo(AvailabilityProfile profile, WorkerLimit limit) {
        if (reserved != null && holder != null) {
            reserved.addUnusedTo(profile, limit, holder, holder.kind());
        }
    }

    /** If a job that held its queue's others back has started after all, they must be looked at again. */
    void finish() {
        jobs.setPassIsDue(!blocked.isEmpty() && blocked.values().stream().anyMatch(gangs::isStarting));
    }

    private void serveNamingJobs(AdvanceReservation reservation, Allocator allocator) {
        int skipped = 0;
        for (Job job = jobs.nextNaming(reservation, null);
                job != null && skipped < SEARCH_DEPTH;
                job = jobs.nextNaming(reservation, job)) {
            if (!suits(reservation, job) || calendar.obstacleFor(job) != null) {
                skipped++;
            } else if (unused(reservation) == 0 || !allocator.tryAllocate(job, boundOf(reservation))) {
                if (job.width() <= reservation.workers()) {
                    blocked.put(reservation, job);
                    return;
                }
                skipped++;
            }
        }
    }

    private void serveOtherJobs(AdvanceReservation reservation, FairShareQueue queue, Allocator allocator) {
        FairShareQueue.FairShareIterator order = queue.iterator(capacity.total());
        for (int failed = 0; failed < SEARCH_DEPTH && unused(reservation) > 0 && !blocked.containsKey(reservation); ) {
            Job job = order.next(each -> suits(reservation, each) && capacity.fits(each));
            if (job == null) {
                return;
            }
            failed += allocator.tryAllocate(job, boundOf(reservation)) ? 0 : 1;
        }
    }

    /** A gang goes ahead of its turn only for the reserved shape, and is not widened beyond the reserved workers. */
    private GangSizer.Bound boundOf(AdvanceReservation reservation) {
        return widest -> reservation.isFor(widest.job(), widest.kind())
                ? Math.min(widest.width(), Math.max(widest.job().width(), unused(reservation)))
                : 0;
    }

    private boolean suits(AdvanceReservation reservation, Job job) {
        return pool.workers().kindsFor(job).stream().anyMatch(kind -> reservation.isFor(job, kind));
    }

    /** Otherwise the queue's other jobs would take each reserved worker that came free. */
    private boolean waitsForNamingJob(Job job, WorkerKind kind) {
        return job.spec().reservation() == null && blocked.keySet().stream().anyMatch(each -> each.isFor(job, kind));
    }

    private int unused(AdvanceReservation reservation) {
        return requireNonNull(reserved).unused(reservation);
    }
}
