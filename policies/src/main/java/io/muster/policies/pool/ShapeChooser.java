package io.muster.policies.pool;

import io.muster.policies.facts.WorkerKind;
import io.muster.policies.history.RuntimeEstimate;
import io.muster.policies.model.Job;
import io.muster.policies.model.NextStart;
import io.muster.policies.status.PendingStatus;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the shape of a gang's workers, for every policy.
 *
 * <p>A gang gets the cheapest shape that can be had. A shape whose lease has just failed is passed over while there is
 * another. A job keeps the shape that was leased for it, unless a cheaper one has enough idle workers.
 *
 * <p>Idle workers of a dearer shape are used if that costs less than leasing. Each short job would decide so, and a
 * stream of them would keep the dear workers for ever. So the extra costs are added up, and once they reach the cost of
 * a lease, the dear workers are left to the jobs that need them.
 */
public final class ShapeChooser {
    /** What a policy can still give to a job, after the jobs that come before it. */
    public interface Supply {
        int idle(WorkerKind kind);

        /** The workers that are free or starting, and those that could be leased if {@code mayLease}. */
        int obtainable(WorkerKind kind, boolean mayLease);
    }

    /**
     * The chosen kind of worker.
     *
     * @param cheapest the kind that would have been leased if there had been no idle workers
     */
    public record Choice(WorkerKind kind, WorkerKind cheapest) {}

    private final PoolContext pool;

    public ShapeChooser(PoolContext pool) {
        this.pool = pool;
    }

    /** Returns null if no shape has room for this many workers. */
    public @Nullable Choice choose(Job job, int width, Supply supply) {
        List<WorkerKind> kinds = pool.workers().kindsFor(job);
        WorkerKind cheapest = firstWithRoom(
                job, kind -> supply.obtainable(kind, !pool.workers().hasFailedLately(kind)) >= width);
        if (cheapest == null) {
            cheapest = firstWithRoom(job, kind -> supply.obtainable(kind, true) >= width);
        }
        if (cheapest == null) {
            return null;
        }
        for (WorkerKind warm : kinds) {
            if (supply.idle(warm) >= width
                    && supply.obtainable(warm, true) >= width
                    && costsLessThanALease(job, width, warm, cheapest)) {
                return new Choice(warm, cheapest);
            }
        }
        return new Choice(cheapest, cheapest);
    }

    /** Moves the job to the chosen kind. The policy calls this once it acts on the choice. */
    public void apply(Job job, int width, Choice choice) {
        double extra = extraCost(job, width, choice.kind, choice.cheapest);
        if (extra > 0) {
            pool.workers().of(choice.kind).ready().addOverpaid(extra);
        }
        assign(job, choice.kind);
    }

    /** Makes the job wait for this kind of worker. */
    public void assign(Job job, WorkerKind kind) {
        if (!kind.equals(job.kind())) {
            pool.workers().moveWaiting(job, kind);
            pool.pendingStatus().accept(job, PendingStatus.onArrival(job.width()));
        }
    }

    private @Nullable WorkerKind firstWithRoom(Job job, Predicate<WorkerKind> hasRoom) {
        List<WorkerKind> kinds = pool.workers().kindsFor(job);
        NextStart.Lease lease = job.nextStart().lease();
        if (lease != null && kinds.contains(lease.kind()) && hasRoom.test(lease.kind())) {
            return lease.kind();
        }
        return kinds.stream().filter(hasRoom).findFirst().orElse(null);
    }

    /** A mean of varying run times is not enough, because a long job would be left on dear workers. */
    private boolean costsLessThanALease(Job job, int width, WorkerKind warm, WorkerKind cheapest) {
        if (priceOf(warm) <= priceOf(cheapest)) {
            return true;
        }
        return pool.context().estimate(job).basis() == RuntimeEstimate.Basis.KNOWN
                && pool.workers().of(warm).ready().overpaid() + extraCost(job, width, warm, cheapest)
                        < priceOf(cheapest) * pool.leaseCost();
    }

    private double extraCost(Job job, int width, WorkerKind dear, WorkerKind cheap) {
        return (priceOf(dear) - priceOf(cheap))
                * pool.context().estimate(job, width).runTime();
    }

    private double priceOf(WorkerKind kind) {
        return pool.settings().shape(kind.shape()).pricePerHour().doubleValue();
    }
}
