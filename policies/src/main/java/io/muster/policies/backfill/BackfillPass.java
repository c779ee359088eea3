package io.muster.policies.backfill;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.attempts.AvailabilityProfile;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.Lists;
import io.muster.policies.model.NextStart;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.pool.ShapeChooser;
import io.muster.policies.queue.FairShareQueue;
import io.muster.policies.workers.WorkerGroups;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One pass of EASY backfilling over the queue.
 *
 * <p>Jobs get their part of the pool's capacity in queue order, whether or not its workers are leased yet. A job that
 * gets its part starts if enough workers are idle, and otherwise waits for the autoscaler to lease them. The first job
 * that does not fit gets a {@link Reservation}, and later jobs may fill the gap before it.
 */
final class BackfillPass {
    /** How many of the jobs that fit are considered for backfilling. This bounds the work of a decision. */
    static final int SEARCH_DEPTH = 200;

    /** Takes a job that is about to start out of the queue, and chooses its idle workers. */
    interface Starter {
        List<Worker> takeWorkersFor(Allocation allocation, Predicate<Worker> isSuitable);
    }

    private final SchedulingContext context;
    private final FairShareQueue queue;
    private final FairShareQueue.FairShareIterator order;
    private final PlannedGangs gangs;
    private final Starter starter;
    private final FreeCapacity capacity;
    private final WorkerGroups workers;
    private final ShapeChooser shapes;
    private final GangSizer sizer;
    private final MachineClaims machineClaims;
    private final LocalityPass locality;
    private final ReservedPass reserved;
    private final long leaseDelay;
    private final List<Allocation> awaitingWorkers = new ArrayList<>();
    private final Set<Job> allocated = new HashSet<>();
    private final List<Job> preempting = new ArrayList<>();

    /** The reservation that the previous pass made. */
    private final @Nullable Reservation previous;

    private @Nullable Reservation reservation;
    private boolean keepsPrevious;
    private long reservedStart = Micros.NEVER;

    BackfillPass(
            PoolContext pool,
            FairShareQueue queue,
            PlannedGangs gangs,
            ShapeChooser shapes,
            Starter starter,
            Locality locality,
            ReservedJobs reservedJobs,
            @Nullable Reservation previous) {
        this.context = pool.context();
        this.queue = queue;
        this.gangs = gangs;
        this.starter = starter;
        this.previous = previous;
        this.capacity = new FreeCapacity(pool.workers());
        this.machineClaims = new MachineClaims(pool.machines(), gangs);
        this.workers = pool.workers();
        this.shapes = shapes;
        this.reserved = new ReservedPass(pool, reservedJobs, capacity, gangs);
        this.sizer = new GangSizer(workers, capacity, machineClaims, shapes, reserved);
        this.locality = locality.beginPass(capacity, machineClaims);
        this.leaseDelay = pool.latency().lease();
        this.order = queue.iterator(capacity.total());
    }

    /** Adds the starts and preemptions to the {@link PlannedGangs}, and returns what the other jobs wait for. */
    PassResult run() {
        reserved.serveReservedQueues(queue, this::serveOutOfTurn);
        locality.passedUp().forEach(this::serveAfterDelay);
        serveFirmReservation();
        serveInOrderUntilBlocked();
        List<Job> awaitingAhead = Lists.map(awaitingWorkers, Allocation::job);
        boolean holderIsFirst = noJobWaitsAheadOfHolder();
        if (reservation != null && gangs.anyPreemptible()) {
            preemptBeside(reservation.holder());
        }
        if (reservation != null && !capacity.isExhausted()) {
            backfillAround(reservation, holderIsFirst);
        }
        reserved.finish();
        Job blocked = reservation == null ? null : reservation.holder();
        boolean claimsWorkers = machineClaims.anyJobWaits() || locality.keepsIdleWorkers();
        return new PassResult(awaitingWorkers, awaitingAhead, preempting, blocked, reservedStart, claimsWorkers);
    }

    /** A firm reservation lasts until its holder starts, so it also covers the wait for the holder's workers. */
    @Nullable
    Reservation reservationForNextPass() {
        return keepsPrevious && !gangs.isStarting(requireNonNull(previous).holder()) ? previous : reservation;
    }

    private boolean serveOutOfTurn(Job job, GangSizer.Bound bound) {
        GangSizer.Fit fit = fits(job) && !allocated.contains(job) ? sizer.fit(job, bound) : null;
        if (fit != null) {
            order.skip(job);
            allocate(sizer.accept(fit));
        }
        return fit != null;
    }

    /** A job that has waited for its files has had its turn, so only a more urgent job goes before it. */
    private void serveAfterDelay(Allocation allocation) {
        Job job = allocation.job();
        Job first = reservation == null ? queue.iterator(capacity.total()).next(capacity::canCountOnWorkers) : null;
        if (first == null || queue.outranks(first, job) || allocated.contains(job) || !reserved.allows(allocation)) {
            return;
        }
        if (delay(allocation)) {
            shapes.assign(job, allocation.kind());
        } else if (fits(job) && locality.canStart(allocation)) {
            shapes.assign(job, allocation.kind());
            order.skip(job);
            allocate(allocation);
        } else if (job.width() > 1) {
            // Without the reservation, other jobs would take the gang's workers one by one as they came free.
            order.skip(job);
            serve(job);
        }
    }

    /**
     * The holder of a {@linkplain Reservation#isFirm firm} reservation goes first, unless a much more urgent job, or
     * one that the queue's order lets pass it, now leads the queue. A job that has its turn of a time slice, and a gang
     * that has waited for its files, go before the holder but leave it the reservation.
     */
    private void serveFirmReservation() {
        Job holder = previous != null && previous.isFirm() ? previous.holder() : null;
        if (holder == null || allocated.contains(holder) || !capacity.canCountOnWorkers(holder)) {
            return;
        }
        FairShareQueue.FairShareIterator ahead = queue.iterator(capacity.total());
        List<Job> toServe = new ArrayList<>();
        Job first = requireNonNull(ahead.next(capacity::canCountOnWorkers));
        while (first.turns().hasTurn() && !first.isPromoted() && queue.outranks(first, holder)) {
            toServe.add(first);
            first = requireNonNull(ahead.next(capacity::canCountOnWorkers));
        }
        keepsPrevious = !queue.outranks(first, holder) && !queue.passesHolder(first, holder);
        if (keepsPrevious && reservation == null) {
            toServe.add(holder);
            for (Job job : toServe) {
                order.skip(job);
                serve(job);
            }
        }
    }

    private void serveInOrderUntilBlocked() {
        boolean holderOvertaken = false;
        while (reservation == null) {
            Job job = order.next(each -> fits(each) || capacity.canCountOnWorkers(each));
            if (job == null) {
                return;
            }
            boolean isLater = previous != null && previous.isOlderThan(job) && !queue.outranks(job, previous.holder());
            serve(job);
            holderOvertaken |= isLater && gangs.isStarting(job);
        }
        // Fair share can put a later job ahead of the holder. That delays the holder just as backfilling does.
        if (holderOvertaken && noJobWaitsAheadOfHolder()) {
            requireNonNull(previous).makeFirm();
            keepsPrevious = true;
        }
    }

    /** A holder that lacks only room in its own shape does not keep the jobs of other shapes from preempting. */
    private void preemptBeside(Job holder) {
        Predicate<WorkerKind> competes = capacity.competesWith(Allocation.leastFor(holder));
        FairShareQueue.FairShareIterator others = queue.iterator(capacity.total());
        for (int depth = 0; depth < SEARCH_DEPTH; depth++) {
            Job job = others.next(each -> capacity.canCountOnWorkers(each)
                    && workers.kindsFor(each).stream().noneMatch(competes));
            if (job == null || (!allocated.contains(job) && !fits(job) && !tryPreemptFor(job))) {
                return;
            }
        }
    }

    private void backfillAround(Reservation current, boolean holderIsFirst) {
        Allocation holder = Allocation.leastFor(current.holder());
        List<FreeCapacity.Room> rooms = capacity.roomsOf(holder.kind());
        BackfillLimits backfillLimits = new BackfillLimits(
                context,
                holder.job(),
                queue.shortestFirst(),
                () -> gangs.startIfAllRunAsDeclared(holder, rooms, awaitingWorkers));
        Reservation.Window window = current.openWindow(
                holder, rooms, this::profile, gangs::isRunning, backfillLimits, reserved::startOfHolder);
        reservedStart = window.reservedStart();
        GangSizer.Bound bound = widest -> window.endsInTime(expectedEnd(widest, backfillLimits))
                ? widest.width()
                : Math.min(widest.width(), window.widthBeside(widest.kind()));
        Predicate<WorkerKind> competes = capacity.competesWith(holder);
        for (Job candidate : BackfillCandidates.among(
                order,
                job -> sizer.mayFit(job) && sizer.anyKindFor(job, kind -> window.couldAdmit(kind, job.width())),
                job -> competes.test(workers.kindsFor(job).get(0)),
                backfillLimits)) {
            GangSizer.Fit fit = fits(candidate) && !allocated.contains(candidate) ? sizer.fit(candidate, bound) : null;
            Reservation.BackfillReason reason =
                    fit == null ? null : window.admit(fit.allocation(), expectedEnd(fit.allocation(), backfillLimits));
            if (fit != null && reason != null && allocate(sizer.accept(fit))) {
                current.recordBackfill(candidate, reason, holderIsFirst);
            }
        }
    }

    /** Gives the job its part of the pool, by preemption if need be, or else makes it the reservation's holder. */
    private void serve(Job job) {
        if (allocated.contains(job) || reserved.passesOver(job, previous, order)) {
            return;
        }
        GangSizer.Fit fit = fits(job) ? sizer.fit(job, GangSizer.Bound.NONE) : null;
        if (fit != null) {
            Allocation allocation = sizer.accept(fit);
            // A gang for which the pool has been emptied must not give those workers up again.
            boolean wasReserved =
                    job.width() > 1 && previous != null && previous.holder().equals(job);
            if (wasReserved || !capacity.hasIdleWorkersFor(allocation) || !delay(allocation)) {
                allocate(allocation);
            }
        } else if (machineClaims.lacksMachines(job)) {
            // A reservation would keep later jobs from the machines that do not suit this job.
            capacity.claimIdleWorkers(job, machineClaims.claimFor(job));
            if (!machineClaims.searchesPast(job) || capacity.isExhausted()) {
                order.skipAllLike(job);
            }
        } else if (capacity.canCountOnWorkers(job) && !tryPreemptFor(job)) {
            shapes.assign(job, sizer.dependableKindsFor(job).get(0));
            job.nextStart().setLease(null);
            reserved.holderChosen(job);
            reservation = previous == null ? new Reservation(job, context) : previous.forBlockedJob(job);
        }
    }

    /** Gives the job its part of the pool if preemption frees enough in one of its shapes. */
    private boolean tryPreemptFor(Job job) {
        for (WorkerKind kind : gangs.anyPreemptible() ? sizer.dependableKindsFor(job) : List.<WorkerKind>of()) {
            Allocation allocation = new Allocation(job, kind, job.width());
            if (reserved.mayPreemptFor(job, kind) && capacity.preemptFor(allocation, gangs)) {
                shapes.assign(job, kind);
                preempting.add(job);
                allocate(allocation);
                return true;
            }
        }
        return false;
    }

    /** Returns true if the job waits for workers that hold its files. It then leaves the other workers to later jobs. */
    private boolean delay(Allocation allocation) {
        boolean waits = locality.delay(allocation);
        if (waits) {
            order.countAllocation(allocation.job(), allocation.width());
            allocated.add(allocation.job());
        }
        return waits;
    }

    /** Returns true if the job starts now, and false if it must wait for workers. */
    private boolean allocate(Allocation allocation) {
        Job job = allocation.job();
        // A preemptor must not take idle machines that maintenance has closed, while its victims are still stopping.
        boolean starts =
                capacity.hasIdleWorkersFor(allocation) && (!preempting.contains(job) || reserved.allows(allocation));
        order.countAllocation(job, allocation.width());
        capacity.allocate(allocation);
        reserved.allocated(allocation);
        allocated.add(job);
        if (starts) {
            Predicate<Worker> chosen = locality.choose(allocation, worker -> machineClaims.mayUse(job, worker));
            gangs.start(job, starter.takeWorkersFor(allocation, chosen));
        } else {
            NextStart.Lease first = job.nextStart().lease();
            job.nextStart()
                    .setLease(
                            new NextStart.Lease(allocation.kind(), first == null ? allocation.width() : first.width()));
            awaitingWorkers.add(allocation);
        }
        return starts;
    }

    private long expectedEnd(Allocation allocation, BackfillLimits backfillLimits) {
        long start = context.now() + (capacity.hasIdleWorkersFor(allocation) ? 0 : leaseDelay);
        return start + backfillLimits.runTime(allocation.job(), allocation.width());
    }

    private AvailabilityProfile profile(FreeCapacity.Room room) {
        AvailabilityProfile profile = gangs.profile(room, awaitingWorkers, leaseDelay);
        locality.addKeptWorkersTo(profile, room.limit);
        reserved.addWithheldTo(profile, room.limit);
        return profile;
    }

    private boolean fits(Job job) {
        return sizer.fits(job);
    }

    private boolean noJobWaitsAheadOfHolder() {
        return awaitingWorkers.isEmpty() && !machineClaims.anyJobWaits();
    }
}
