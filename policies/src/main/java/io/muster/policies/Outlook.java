package io.muster.policies;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.settings.PoolSettings;
import java.time.temporal.ChronoUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A pool just after a decision: enough to say, later and on another thread, why a job waits.
 *
 * @param trouble what last failed or held up a lease
 */
public record Outlook(
        PoolSettings pool,
        Load load,
        @Nullable String trouble,
        long backoffUntil,
        boolean closed,
        boolean drained,
        long idleTimeout,
        Reasons reasons) {

    /** A code and a sentence with the numbers. */
    public record Wait(Reason reason, String message) {}

    /** The codes of a queued job. */
    public enum Reason {
        WAITING_FOR_WORKERS,
        WORKERS_BUSY,
        OTHERS_FIRST,
        PREEMPTING,
        DEPENDENCY,
        QUEUE_LIMIT,
        LEASE_FAILED,
        POOL_SATURATED,
        POOL_TOO_SMALL,
        POOL_STOPPED,
        POOL_DRAINED,
        SCHEDULING
    }

    /** A policy's own account of its decision. It never changes. */
    public interface Reasons {
        Wait explain(Outlook pool, String job, Place place, Predicate<String> isBusy);
    }

    /** Asks the rule that made the job wait. {@code isBusy} says whether the worker with an id runs a task. */
    public Wait explain(String job, Place place, Predicate<String> isBusy) {
        if (closed) {
            return new Wait(Reason.POOL_STOPPED, "the service is stopping; the job will run after its next start");
        }
        if (place.hold() != null) {
            return place.hold();
        }
        if (drained) {
            return new Wait(
                    Reason.POOL_DRAINED,
                    "pool " + pool.name() + " is drained, and starts no gangs until it is resumed");
        }
        if (place.demand().width() > pool.maxWorkers() && place.workers().isEmpty()) {
            return tooSmallFor(place.demand().width());
        }
        return reasons.explain(this, job, place, isBusy);
    }

    String needs(int width) {
        return "needs " + Text.count(width, "worker") + "; " + are(load.ready(), "ready") + " and "
                + are(load.leasing(), "starting");
    }

    /** To follow a clause about leases. */
    String heldUp() {
        return trouble == null ? "" : " (" + trouble + ")";
    }

    Wait backingOff(int width) {
        return new Wait(
                Reason.LEASE_FAILED,
                needs(width) + "; a lease failed" + heldUp() + ", and the pool tries again at "
                        + Micros.toInstant(backoffUntil).truncatedTo(ChronoUnit.SECONDS));
    }

    Wait tooSmallFor(int width) {
        return new Wait(
                Reason.POOL_TOO_SMALL,
                "needs " + width + " workers, but maxWorkers of pool " + pool.name() + " is now " + pool.maxWorkers());
    }

    static String are(long number, String state) {
        return number + (number == 1 ? " is " : " are ") + state;
    }
}
