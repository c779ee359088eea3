package io.muster.policies.reservations;

import io.muster.api.Micros;
import io.muster.policies.attempts.AvailabilityProfile;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.model.Job;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Adds a pool's windows to a look-ahead that starts jobs one after another on an {@link AvailabilityProfile}. Each window
 * is subtracted from the profile when the look-ahead reaches it, and its queue gets a profile of its own for the next.
 */
public final class ReservedProjection {
    /** How many windows one look-ahead subtracts. */
    private static final int MAX_WINDOWS = 1000;

    private final ReservationCalendar calendar;
    private final AvailabilityProfile pool;
    private final long now;
    private final Map<AdvanceReservation, AvailabilityProfile> reserved = new LinkedHashMap<>();
    private final Map<AdvanceReservation, ReservedTimes.Window> notSubtracted = new LinkedHashMap<>();
    private int subtracted;

    public ReservedProjection(ReservationCalendar calendar, AvailabilityProfile pool) {
        this.calendar = calendar;
        this.pool = pool;
        this.now = calendar.context().now();
        if (calendar.isEmpty()) {
            return;
        }
        ReservedCapacity capacity = ReservedCapacity.ofDue(calendar);
        for (AdvanceReservation each : calendar.inForce()) {
            ReservedTimes.Window window = each.windowAt(now);
            List<Job> users = calendar.running().jobs().stream()
                    .filter(gang ->
                            window.contains(now) && capacity.isOnReservedWorkers(gang) && each.isFor(gang, gang.kind()))
                    .toList();
            AvailabilityProfile own = AvailabilityProfile.of(users, calendar.context()::expectedEnd);
            own.add(Math.max(now, window.from()), window.contains(now) ? capacity.unused(each) : each.workers());
            reserved.put(each, own);
            if (each.sizeIn(calendar.limits().ofShapeOrPool(null)) > 0) {
                notSubtracted.put(each, window);
            }
        }
    }

    /**
     * Returns when the job would start on workers that are reserved for its queue, and counts it there. Returns {@link
     * Micros#NEVER} if it would not, or would start sooner on others, for which it must wait until {@code otherwise}.
     */
    public long startOnReservedWorkers(Job job, long otherwise, long runTime) {
        String named = job.isNew() ? job.spec().reservation() : null;
        for (Map.Entry<AdvanceReservation, AvailabilityProfile> each : reserved.entrySet()) {
            AdvanceReservation reservation = each.getKey();
            long notBefore = Math.max(now, job.submission().startsAfter());
            long start = Math.max(notBefore, each.getValue().earliestStart(job.width()));
            if ((named == null
                            ? start <= otherwise
                            : named.equals(reservation.record().id()))
                    && start < reservation.windowAt(now).to()
                    && calendar.workers().kindsFor(job).stream().anyMatch(kind -> reservation.isFor(job, kind))) {
                return each.getValue().reserve(job.width(), notBefore, runTime);
            }
        }
        return Micros.NEVER;
    }

    /** When the job could start on the unreserved workers, after subtracting the windows that begin by then. */
    public long earliestStart(Job job, long notBefore) {
        long start = Math.max(notBefore, pool.earliestStart(job.width()));
        while (start != Micros.NEVER && subtractWindowBy(start)) {
            start = Math.max(notBefore, pool.earliestStart(job.width()));
        }
        return start;
    }

    private boolean subtractWindowBy(long time) {
        for (Map.Entry<AdvanceReservation, ReservedTimes.Window> next : notSubtracted.entrySet()) {
            AdvanceReservation reservation = next.getKey();
            ReservedTimes.Window window = next.getValue();
            if (window.from() <= time && subtracted++ < MAX_WINDOWS) {
                pool.subtractUntil(reservation.workers(), window.to());
                notSubtracted.compute(reservation, (same, last) -> same.record().windowAt(window.to()));
                return true;
            }
        }
        return false;
    }
}
