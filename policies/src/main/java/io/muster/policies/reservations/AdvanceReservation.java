package io.muster.policies.reservations;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.Resources;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.workers.WorkerLimit;
import io.muster.settings.PoolSettings;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reservation that is not over, as its pool sees it. It reserves a number of workers, never particular ones.
 *
 * <p>A job <em>may use</em> it if the job is of its queue, is on its shape, and starts within one of its windows.
 */
public final class AdvanceReservation {
    private final WorkerKind kind;
    private final ReservableLimits limits;
    private final @Nullable String unsupported;
    private ReservationRecord record;

    /** The start of the window for which leasing has begun. A shorter lease delay must not end that again. */
    private long warmsFor = Micros.NEVER;

    /** {@code unsupported} says why the present settings do not allow it, in which case it has no effect. */
    AdvanceReservation(
            ReservationRecord record, PoolSettings pool, ReservableLimits limits, @Nullable String unsupported) {
        this.record = record;
        this.limits = limits;
        this.unsupported = unsupported;
        this.kind = new WorkerKind(
                        pool.imageOverride(record.image()),
                        pool.grouping().perQueue() ? record.queue() : null,
                        record.mounts(),
                        null,
                        Resources.NONE)
                .withShape(pool.shapes()
                        .find(record.shape())
                        .orElseGet(() -> pool.shapesFor(Resources.NONE).get(0)));
    }

    public ReservationRecord record() {
        return record;
    }

    void update(ReservationRecord changed) {
        record = changed;
    }

    public @Nullable String unsupported() {
        return unsupported;
    }

    /** The kind of worker that is leased ahead. */
    public WorkerKind kind() {
        return kind;
    }

    /** How many workers it covers, which is fewer than it asked for if the pool can no longer have so many. */
    public int workers() {
        return record.workers() == ReservationRecord.WHOLE_POOL
                ? mostWorkers()
                : Math.min(record.workers(), mostWorkers());
    }

    int mostWorkers() {
        long most = Integer.MAX_VALUE;
        for (WorkerLimit limit : limits.all()) {
            most = sizeIn(limit) == 0 ? most : Math.min(most, limits.amountOf(limit) / sizeIn(limit));
        }
        return (int) most;
    }

    /** How much of the limit each of its workers takes. Closing one shape leaves the pool's maximum to the others. */
    public long sizeIn(WorkerLimit limit) {
        if (record.isMaintenance()) {
            return limit.equals(limits.ofShapeOrPool(record.shape())) ? 1 : 0;
        }
        return limit.sizeOf(kind);
    }

    public boolean isFor(Job job, WorkerKind workers) {
        return job.queue().equals(record.queue()) && Objects.equals(workers.shape(), kind.shape());
    }

    boolean mayBeUsedBy(Job job, WorkerKind workers, long start) {
        return isFor(job, workers) && start >= record.createdAt() && isActiveAt(start);
    }

    public boolean isActiveAt(long time) {
        ReservedTimes.Window window = record.windowAt(time);
        return window != null && window.contains(time);
    }

    /** The present window or the next. There must be one. */
    ReservedTimes.Window windowAt(long time) {
        return requireNonNull(record.windowAt(time));
    }

    /** Whether its workers must be leased and kept by now, given how long before a window that begins. */
    boolean isDue(long now, long lead) {
        long from = windowAt(now).from();
        if (from - (record.isMaintenance() ? 0 : lead) <= now) {
            warmsFor = from;
        }
        return warmsFor == from;
    }
}
