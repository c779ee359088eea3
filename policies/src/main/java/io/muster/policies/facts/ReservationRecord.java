package io.muster.policies.facts;

import io.muster.api.Micros;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An advance reservation: a number of a pool's workers that are kept for one queue at stated times. Without a queue it
 * is a maintenance window, and the workers are kept from everyone.
 *
 * @param shape null in a pool that lists none. A maintenance window without one covers all shapes
 * @param image the image of the workers that are leased ahead, or null for the pool's own
 * @param mounts the pool's volumes that those workers have, sorted
 * @param workers a maintenance window may have {@link #WHOLE_POOL}
 * @param cancelledAt {@link Micros#NEVER} unless it was cancelled
 * @param unused the reserved workers that are idle at present
 */
public record ReservationRecord(
        String id,
        String pool,
        @Nullable String shape,
        @Nullable String image,
        List<String> mounts,
        int workers,
        @Nullable String queue,
        ReservedTimes times,
        String user,
        long createdAt,
        long cancelledAt,
        List<Unused> unused) {
    /** Stands for all the workers that the pool or the shape may have, even after a change of its maximum. */
    public static final int WHOLE_POOL = 0;

    /** Reserved workers of one price that are idle in [from, to). While they stay idle, it lasts to the window's end. */
    public record Unused(BigDecimal pricePerHour, int workers, long from, long to) {}

    public ReservationRecord {
        mounts = mounts.stream().sorted().toList();
        unused = List.copyOf(unused);
    }

    /** A new reservation of workers with the pool's own image and no volumes. */
    public static ReservationRecord of(
            String id,
            String pool,
            @Nullable String shape,
            int workers,
            @Nullable String queue,
            ReservedTimes times,
            String user,
            long now) {
        return new ReservationRecord(
                id, pool, shape, null, List.of(), workers, queue, times, user, now, Micros.NEVER, List.of());
    }

    public boolean isMaintenance() {
        return queue == null;
    }

    public boolean isCancelled() {
        return cancelledAt != Micros.NEVER;
    }

    /** The window that contains this time, or else the next one. It is null once all are over or cancelled. */
    public ReservedTimes.@Nullable Window windowAt(long time) {
        return isCancelled() ? null : times.windowAt(time);
    }

    /** Such as "reservation demo" or "maintenance window upgrade". */
    public String describe() {
        return (isMaintenance() ? "maintenance window " : "reservation ") + id;
    }

    public ReservationRecord cancelled(long at) {
        return new ReservationRecord(
                id, pool, shape, image, mounts, workers, queue, times, user, createdAt, at, unused);
    }

    public ReservationRecord withTimes(ReservedTimes other) {
        return new ReservationRecord(
                id, pool, shape, image, mounts, workers, queue, other, user, createdAt, cancelledAt, unused);
    }

    public ReservationRecord withUnused(List<Unused> idle) {
        return new ReservationRecord(
                id, pool, shape, image, mounts, workers, queue, times, user, createdAt, cancelledAt, idle);
    }
}
