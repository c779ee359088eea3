package io.muster.policies.backfill;

import io.muster.policies.facts.JobRecord;
import io.muster.policies.model.Job;
import io.muster.policies.model.Worker;
import io.muster.policies.pool.Action;
import io.muster.policies.pool.Backfilling;
import io.muster.policies.pool.Gap;
import io.muster.policies.pool.Plan;
import io.muster.policies.pool.Policy;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.pool.ScalingPlan;
import io.muster.policies.pool.ShapeChooser;
import io.muster.policies.pool.SpareWorkers;
import io.muster.policies.queue.FairShareQueue;
import io.muster.policies.queue.ShortestFirst;
import io.muster.policies.reservations.ReservationCalendar;
import io.muster.policies.reservations.ReservedCapacity;
import io.muster.policies.status.GroupStatus;
import io.muster.policies.workers.WorkerGroup;
import io.muster.settings.JobOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code backfill} policy. It keeps all waiting jobs in one queue, and chooses a gang's workers only as it starts.
 *
 * <p>A decision has four steps. A {@link BackfillPass} plans the starts and preemptions, {@link TimeSlices} the ends of
 * turns, and {@link ElasticGrowth} the restarts of gangs that can be wider. The {@link BackfillAutoscaler} then plans the
 * leases and releases.
 */
public final class BackfillPolicy implements Policy, Backfilling {
    private final PoolContext pool;
    private final FairShareQueue queue;
    private final DeadlineMonitor deadlines;
    private final IdleWorkers idle = new IdleWorkers();
    private final BackfillAutoscaler autoscaler;
    private final ShapeChooser shapes;
    private final ElasticGrowth growth;
    private final Locality locality;
    private final @Nullable TimeSlices slices;
    private final IncomingGangs incoming;
    private final ReservedJobs reservedJobs;
    private final List<Step> steps;
    /** By route, the reservation of a job that waits for this pool while it is queued in another. */
    private final Map<String, Reservation> routeReservations = new HashMap<>();

    private boolean anyAttemptEnded;
    private boolean latestPassActed;
    private @Nullable Reservation reservation;
    private PassResult latestPass = PassResult.NONE;
    private List<Allocation> furtherWorkers = List.of();

    public BackfillPolicy(PoolContext pool) {
        this.pool = pool;
        this.queue = new FairShareQueue(
                List.of(pool.settings().name()),
                job -> job.keyIn(pool.settings()),
                job -> job.isPromoted() || job.turns().hasTurn(),
                pool.context());
        if (pool.settings().backfill().order() == JobOrder.SHORTEST) {
            queue.orderBy(new ShortestFirst(pool.context()));
        }
        this.deadlines = new DeadlineMonitor(pool, queue);
        this.locality = new Locality(pool, idle);
        this.autoscaler = new BackfillAutoscaler(pool, queue, idle, locality);
        this.reservedJobs = new ReservedJobs(pool);
        this.shapes = new ShapeChooser(pool);
        this.growth = new ElasticGrowth(pool);
        Duration slice = pool.settings().backfill().timeSlice();
        this.slices = slice == null ? null : new TimeSlices(pool, queue, slice);
        this.incoming = new IncomingGangs(pool);
        // Machines join and leave an external pool by themselves.
        this.steps = pool.settings().isExternal()
                ? List.of(this::planStarts, reservedJobs::planEvictions, this::planTurns, this::planGrowth)
                : List.of(
                        this::planStarts,
                        reservedJobs::planEvictions,
                        this::planTurns,
                        this::planGrowth,
                        this::planScaling);
    }

    @Override
    public List<Step> steps() {
        return steps;
    }

    @Override
    public Plan planStarts() {
        if (slices != null) {
            slices.beforePass();
        }
        if (anyAttemptEnded) {
            anyAttemptEnded = false;
            queue.reviewOrder();
        }
        deadlines.review();
        if (queue.tasks() == 0) {
            latestPass = PassResult.NONE;
            reservation = null;
            return Plan.NOTHING;
        }
        PlannedGangs gangs = runningGangs();
        BackfillPass pass =
                new BackfillPass(pool, queue, gangs, shapes, this::takeWorkersFor, locality, reservedJobs, reservation);
        latestPass = pass.run();
        reservation = pass.reservationForNextPass();
        latestPassActed = !gangs.actions().isEmpty();
        return new Plan(gangs.actions(), locality.wakeAt());
    }

    @Override
    public boolean isSettled() {
        return slices == null
                && pool.running().growable().isEmpty()
                && furtherWorkers.isEmpty()
                && (queue.tasks() == 0 || jobsOnlyAwaitTheirLeases());
    }

    /** A pass that has started a job must be followed by another, which notes since when the next job is first. */
    private boolean jobsOnlyAwaitTheirLeases() {
        return reservation == null
                && !latestPassActed
                && latestPass.preempting().isEmpty()
                && queue.hasFixedOrder()
                && !locality.isOn()
                && deadlines.isEmpty()
                && autoscaler.hasLeasedFor(latestPass.awaitingWorkers());
    }

    @Override
    public @Nullable Gap gapBefore(@Nullable Job waiter) {
        Job blocked = latestPass.blockedJob();
        if (latestPass.claimsMachines()) {
            return null;
        }
        if (blocked != null && reservation != null) {
            return new RouteGap(pool, latestPass, runningGangs(), reservation.forBlockedJob(blocked));
        }
        if (waiter == null) {
            return null;
        }
        Reservation outside = routeReservations.compute(
                waiter.submission().pool(),
                (route, earlier) -> earlier != null && earlier.holder().equals(waiter)
                        ? earlier
                        : new Reservation(waiter, pool.context()));
        return new RouteGap(pool, latestPass, runningGangs(), outside);
    }

    @Override
    public boolean hasAllocated(Job job) {
        return latestPass.hasAllocated(job);
    }

    @Override
    public SpareWorkers spareWorkers() {
        return incoming;
    }

    /** A pass and a route's gap must expect the same ends, or the pool would refuse the jobs that the route sends. */
    private PlannedGangs runningGangs() {
        PlannedGangs gangs = new PlannedGangs(pool);
        if (slices != null) {
            gangs.expectTurns(slices::expectedEndOfTurn);
        }
        return gangs;
    }

    private Plan planTurns() {
        return slices == null ? Plan.NOTHING : slices.plan(latestPass);
    }

    private Plan planGrowth() {
        List<Action> restarts = new ArrayList<>();
        furtherWorkers = growth.plan(latestPass, incoming.kept(), restarts);
        if (!incoming.kept().isEmpty()) {
            furtherWorkers = Stream.concat(incoming.kept().stream(), furtherWorkers.stream())
                    .toList();
        }
        return new Plan(restarts, growth.wakeAt());
    }

    private Plan planScaling() {
        return autoscaler.plan(latestPass, furtherWorkers);
    }

    @Override
    public void add(Job job) {
        job.setPromoted(false);
        queue.add(job);
        deadlines.add(job);
        locality.add(job);
        reservedJobs.add(job);
        if (slices != null) {
            slices.add(job);
        }
        // A job that comes back from a turn falls further behind each time, so it cannot hold the reservation up for
        // ever.
        if (reservation != null && !job.turns().isBetweenTurns()) {
            reservation.jobJoinedQueue(job, latestPass.awaitingAhead());
        }
    }

    @Override
    public void remove(Job job) {
        queue.remove(job);
        deadlines.remove(job);
        locality.remove(job);
        reservedJobs.remove(job);
        if (slices != null) {
            slices.remove(job);
        }
        if (reservation != null && reservation.holder().equals(job)) {
            reservation = null;
        }
    }

    @Override
    public void workerReady(Worker worker) {
        workerChanged(worker);
    }

    @Override
    public void workerChanged(Worker worker) {
        if (worker.isIdle()) {
            idle.add(worker, autoscaler.releaseTimeOf(worker));
        } else {
            idle.remove(worker);
        }
    }

    @Override
    public void workerLeft(Worker worker) {
        idle.remove(worker);
    }

    @Override
    public void attemptEnded(long runTime) {
        if (slices != null) {
            slices.attemptEnded();
        }
        anyAttemptEnded = true;
        if (reservation != null) {
            reservation.attemptEnded(runTime);
        }
    }

    @Override
    public boolean canSpareWorkersFor(Job running) {
        ReservationCalendar calendar = pool.calendar();
        if (calendar.isEmpty()) {
            return furtherWorkers.isEmpty();
        }
        // The copy has all of its run time before it, unlike the job that runs.
        Job copy = new Job(JobRecord.of(running.submission()));
        return furtherWorkers.isEmpty()
                && !calendar.keeps(running.kind())
                && ReservedCapacity.of(calendar).obstacleFor(copy, running.kind()) == null;
    }

    @Override
    public long idleTimeout() {
        return autoscaler.idleTimeout();
    }

    @Override
    public Optional<String> deadlineRefusal(List<Job> submitted) {
        return deadlines.refusal(submitted);
    }

    @Override
    public GroupStatus status(WorkerGroup group) {
        GroupStatus.Explainer reasons = locality.explainer(reservedJobs.explainer(BackfillReasons.of(
                latestPass, pool.running().tasks(), pool.workers().capacity(), queue.shortestFirst() != null)));
        return pool.workers()
                .statusOf(
                        group,
                        new ScalingPlan(pool.workers()).roomFor(group, other -> 0),
                        slices == null ? reasons : slices.explainer(reasons));
    }

    private List<Worker> takeWorkersFor(Allocation allocation, Predicate<Worker> isSuitable) {
        remove(allocation.job());
        List<Worker> workers = idle.take(allocation.kind(), allocation.width(), isSuitable);
        autoscaler.workersReused(workers);
        return workers;
    }
}
