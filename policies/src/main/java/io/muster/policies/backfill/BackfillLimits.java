package io.muster.policies.backfill;

import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.queue.ShortestFirst;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The limits on backfilling around the job that holds the reservation. Under {@code order: shortest} they are looser
 * until that job is overdue: likely run times replace estimates, the grace period is longer, and a backfilled job need
 * only end before the running gangs have used the times that they declared.
 */
final class BackfillLimits {
    /** The grace period, in typical run times. Emptying a pool is expensive, and a gap often opens by itself. */
    private static final int GRACE = 3;

    private static final int GRACE_UNDER_SHORTEST = 10;

    private final SchedulingContext context;
    private final Job holder;

    /** Null if jobs go by arrival, or if the holder is overdue. */
    private final @Nullable ShortestFirst shortest;

    private final LongSupplier startIfAllRunAsDeclared;

    BackfillLimits(
            SchedulingContext context,
            Job holder,
            @Nullable ShortestFirst order,
            LongSupplier startIfAllRunAsDeclared) {
        this.startIfAllRunAsDeclared = startIfAllRunAsDeclared;
        this.context = context;
        this.holder = holder;
        this.shortest = order != null && !holder.isPromoted() && order.mayBePassed(holder) ? order : null;
    }

    static BackfillLimits byArrival(SchedulingContext context, Job holder) {
        return new BackfillLimits(context, holder, null, () -> 0);
    }

    /** Where jobs declare no run times, a longer grace period only lets more wrong guesses delay the holder. */
    int grace() {
        return shortest != null && context.history().declaredRunTime(holder.submission(), holder.width()) > 0
                ? GRACE_UNDER_SHORTEST
                : GRACE;
    }

    /** The run time by which a job that might be backfilled is judged. */
    long runTime(Job job, int width) {
        return shortest == null || !job.isNew()
                ? context.estimate(job, width).runTime()
                : context.history().likelyRunTime(job.submission(), width);
    }

    /** The time by which a backfilled job must be expected to end, unless it fits beside the holder then. */
    long endBy(long reservedStart) {
        return shortest == null
                ? reservedStart
                : Math.max(reservedStart, Math.min(startIfAllRunAsDeclared.getAsLong(), shortest.overdueAt(holder)));
    }
}
