package io.muster.policies;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.settings.PoolSettings;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A pool just after a decision: enough to say, later and on another thread, why a job waits.
 *
 * @param trouble what last failed or held up a lease
 */
public record Outlook(
        PoolSettings pool, Load load, @Nullable String trouble, long backoffUntil, boolean closed, boolean drained) {
    /** A code and a sentence with the numbers. */
    public record Wait(Reason reason, String message) {}

    /** The codes of a queued job. */
    public enum Reason {
        WAITING_FOR_WORKERS,
        WORKERS_BUSY,
        LEASE_FAILED,
        POOL_SATURATED,
        POOL_TOO_SMALL,
        POOL_STOPPED,
        POOL_DRAINED,
        SCHEDULING
    }

    /** Asks the rule that routed the job. {@code isBusy} says whether the worker with an id runs a task. */
    public Wait explain(Place place, Predicate<String> isBusy) {
        if (closed) {
            return new Wait(Reason.POOL_STOPPED, "the service is stopping; the job will run after its next start");
        }
        if (drained) {
            return new Wait(
                    Reason.POOL_DRAINED,
                    "pool " + pool.name() + " is drained, and starts no gangs until it is resumed");
        }
        return place.workers().isEmpty() ? inQueue(place.demand()) : placed(place.workers(), isBusy);
    }

    private Wait inQueue(Demand demand) {
        String needs = "needs " + Text.count(demand.width(), "worker") + "; " + are(load.ready(), "ready") + " and "
                + are(load.leasing(), "starting");
        String overloaded = "the load factor is " + Text.number(load.factor()) + " with a threshold of "
                + Text.number(pool.alfThreshold());
        String heldUp = trouble == null ? "" : " (" + trouble + ")";
        return switch (Policy.of(pool).scaling().verdict(demand, load)) {
            case PLACE, LEASE_SHORTFALL, LEASE_FOR_OVERLOAD -> new Wait(Reason.SCHEDULING, needs);
            case AWAIT_ENOUGH_WORKERS -> new Wait(Reason.WAITING_FOR_WORKERS, needs + heldUp);
            case AWAIT_OWN_LEASE, AWAIT_OTHER_LEASES ->
                new Wait(Reason.WAITING_FOR_WORKERS, needs + heldUp + "; " + overloaded);
            case AWAIT_DRAINING ->
                new Wait(
                        Reason.WORKERS_BUSY,
                        needs + "; the rest of the pool is finishing jobs on faulty or outdated workers");
            case AWAIT_BACKOFF ->
                new Wait(
                        Reason.LEASE_FAILED,
                        needs + "; a lease failed" + heldUp + ", and the pool tries again at "
                                + Micros.toInstant(backoffUntil).truncatedTo(ChronoUnit.SECONDS));
            case AWAIT_NARROWER_JOBS ->
                new Wait(Reason.LEASE_FAILED, needs + "; its lease failed" + heldUp + ", so narrower jobs lease first");
            case AWAIT_LOWER_LOAD ->
                new Wait(
                        Reason.POOL_SATURATED,
                        "the load factor is " + Text.number(load.factor())
                                + ", and no job is placed while it is above 1,000");
            case AWAIT_LARGER_POOL ->
                new Wait(
                        Reason.POOL_TOO_SMALL,
                        "needs " + demand.width() + " workers, but maxWorkers of pool " + pool.name() + " is now "
                                + pool.maxWorkers());
        };
    }

    private static Wait placed(List<String> workers, Predicate<String> isBusy) {
        long busy = workers.stream().filter(isBusy).count();
        String blocked =
                busy == 0 ? "they are held for an older job that is past the starvation limit" : are(busy, "busy");
        return new Wait(Reason.WORKERS_BUSY, "placed on " + Text.count(workers.size(), "worker") + "; " + blocked);
    }

    private static String are(long number, String state) {
        return number + (number == 1 ? " is " : " are ") + state;
    }
}
