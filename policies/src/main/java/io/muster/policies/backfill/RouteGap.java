package io.muster.policies.backfill;

import static java.util.Objects.requireNonNull;

import io.muster.policies.attempts.AvailabilityProfile;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.pool.Gap;
import io.muster.policies.pool.PoolContext;
import org.jspecify.annotations.Nullable;

/**
 * Offers what a {@link BackfillPass} has left of a pool to the jobs of a route. The {@link Reservation} decides which
 * are admitted, as it does for the pool's own jobs.
 */
final class RouteGap implements Gap {
    private final PoolContext pool;
    private final PassResult pass;
    private final Reservation reservation;
    private final FreeCapacity capacity;
    private final Reservation.Window window;

    RouteGap(PoolContext pool, PassResult pass, PlannedGangs gangs, Reservation reservation) {
        this.pool = pool;
        this.pass = pass;
        this.reservation = reservation;
        this.capacity = new FreeCapacity(pool.workers());
        pass.awaitingWorkers().forEach(capacity::allocate);
        ReservedPass.withhold(pool, capacity, pass.awaitingWorkers());
        Job holder = reservation.holder();
        WorkerKind kind = holderIsInPool()
                ? holder.kind()
                : pool.workers().kindsFor(holder).get(0);
        this.window = reservation.openWindow(
                new Allocation(holder, kind, holder.width()),
                capacity.roomsOf(kind),
                room -> profile(room, gangs, kind),
                job -> pool.running().jobs().contains(job) || pass.hasAllocated(job),
                BackfillLimits.byArrival(pool.context(), holder),
                start -> pool.calendar().earliestStart(holder, start));
    }

    @Override
    public Job holder() {
        return reservation.holder();
    }

    @Override
    public boolean isFull() {
        return capacity.isExhausted();
    }

    @Override
    public boolean couldAdmit(Job job) {
        Allocation allocation = allocationFor(job);
        return allocation != null && window.couldAdmit(allocation.kind(), allocation.width());
    }

    @Override
    public boolean admits(Job job) {
        Allocation allocation = allocationFor(job);
        return allocation != null
                && (window.endsInTime(expectedEnd(allocation))
                        || allocation.width() <= window.widthBeside(allocation.kind()));
    }

    @Override
    public long startOf(Job job) {
        return startOf(requireNonNull(allocationFor(job)));
    }

    @Override
    public void take(Job job) {
        Allocation allocation = requireNonNull(allocationFor(job));
        Reservation.BackfillReason reason = requireNonNull(window.admit(allocation, expectedEnd(allocation)));
        reservation.recordBackfill(job, reason, pass.awaitingAhead().isEmpty());
        capacity.allocate(allocation);
    }

    private boolean holderIsInPool() {
        return holder().equals(pass.blockedJob());
    }

    /** The pool narrows an elastic gang only for a holder that it knows of, so otherwise the gang counts at its widest. */
    private @Nullable Allocation allocationFor(Job job) {
        for (WorkerKind kind : pool.workers().kindsFor(job)) {
            int obtainable = capacity.obtainable(kind, true);
            if (job.width() <= obtainable) {
                return new Allocation(job, kind, holderIsInPool() ? job.width() : Math.min(job.maxWidth(), obtainable));
            }
        }
        return null;
    }

    private long startOf(Allocation allocation) {
        return pool.context().now()
                + (capacity.hasIdleWorkersFor(allocation) ? 0 : pool.latency().lease());
    }

    private long expectedEnd(Allocation allocation) {
        return startOf(allocation) + pool.context().estimate(allocation.job()).runTime();
    }

    private AvailabilityProfile profile(FreeCapacity.Room room, PlannedGangs gangs, WorkerKind holderKind) {
        AvailabilityProfile profile =
                gangs.profile(room, pass.awaitingWorkers(), pool.latency().lease());
        if (!pool.calendar().isEmpty()) {
            ReservedPass.reservedBeside(pool, pass.awaitingWorkers())
                    .addUnusedTo(profile, room.limit, holder(), holderKind);
        }
        return profile;
    }
}
