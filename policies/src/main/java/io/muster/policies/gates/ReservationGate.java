package io.muster.policies.gates;

import io.muster.api.Micros;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.StartOrder;
import io.muster.policies.reservations.AdvanceReservation;
import io.muster.policies.reservations.Overlap;
import io.muster.policies.reservations.ReservationCalendar;
import io.muster.policies.status.PoolStatus;
import io.muster.policies.status.ReservedWaits;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Holds a job that names a reservation until one of its windows has begun, and a job that could not start even in an
 * empty pool until the windows in its way have passed. Such a job so takes neither quota nor backfill's reservation.
 */
final class ReservationGate implements Gate {
    private final Map<String, ReservationCalendar> calendars;
    private final SchedulingContext context;
    private final ChangeLog changes;

    /** When each job must be checked again. A job that names a reservation stays here while it waits in its pool. */
    private final Map<Job, Long> recheckAt = new LinkedHashMap<>();

    private final NavigableSet<Job> byRecheckTime =
            new TreeSet<>(StartOrder.by(job -> recheckAt.getOrDefault(job, Micros.NEVER)));
    private final Map<Job, String> toCancel = new LinkedHashMap<>();
    private final Map<String, Long> seenVersions = new HashMap<>();
    private boolean hasCancelled;

    /** {@code calendars} has, by name, the pools that have had a reservation. */
    ReservationGate(Map<String, ReservationCalendar> calendars, SchedulingContext context, ChangeLog changes) {
        this.calendars = calendars;
        this.context = context;
        this.changes = changes;
    }

    @Override
    public boolean hold(Job job) {
        String named = job.spec().reservation();
        ReservationCalendar calendar = calendars.get(job.submission().pool());
        long now = context.now();
        long until = Micros.NEVER;
        if (named != null) {
            ReservedTimes.Window window = windowFor(job, named, calendar);
            if (window == null) {
                return true;
            }
            if (window.from() > now) {
                String message = "waits for reservation " + named + ", which begins at " + Overlap.format(window.from());
                changes.addHold(job, PoolStatus.Reason.RESERVATION, message);
                track(job, window.from());
                return true;
            }
            until = window.to();
        }
        Overlap obstacle = calendar == null ? null : calendar.obstacleFor(job);
        if (calendar != null && obstacle != null) {
            long start = calendar.earliestStart(job, now);
            String message = ReservedWaits.describe(job.spec(), obstacle.describe(), obstacle.from() <= now)
                    + (start == Micros.NEVER ? "" : "; it can start at " + Overlap.format(Math.max(start, now)));
            changes.addHold(job, PoolStatus.Reason.RESERVED, message);
            // A job without any gap is looked at again, because its corrected estimate may have fallen.
            track(job, Math.min(until, start > now && start != Micros.NEVER ? start : obstacle.to()));
        } else if (named != null) {
            track(job, until);
        }
        return obstacle != null;
    }

    @Override
    public void review(Control control) {
        calendars.forEach((pool, calendar) -> {
            Long seen = seenVersions.put(pool, calendar.version());
            if (seen == null || seen != calendar.version()) {
                recheckAt.keySet().stream()
                        .filter(job -> job.submission().pool().equals(pool))
                        .toList()
                        .forEach(control::recheck);
            }
            calendar.takePostponed().forEach(control::recheck);
        });
        while (nextRecheck() <= context.now()) {
            control.recheck(byRecheckTime.first());
        }
        while (!toCancel.isEmpty()) {
            Map.Entry<Job, String> next = toCancel.entrySet().iterator().next();
            Job job = next.getKey().original();
            Outcome outcome = new Outcome(Outcome.Reason.DEPENDENCY_FAILED, next.getValue(), null, null);
            toCancel.remove(next.getKey());
            // A copy just goes on waiting while other attempts of its job run.
            if (job.runners().isEmpty()) {
                control.end(job, outcome);
            }
            // The jobs that depend on this one are cancelled by a gate that has had its turn in this decision.
            hasCancelled = true;
        }
    }

    @Override
    public long wakeAt() {
        boolean isDue = hasCancelled || !toCancel.isEmpty();
        hasCancelled = false;
        for (ReservationCalendar calendar : calendars.values()) {
            isDue |= calendar.anyPostponed();
        }
        return isDue ? context.now() : nextRecheck();
    }

    @Override
    public void jobWithdrawn(Job job) {
        for (ReservationCalendar calendar : calendars.values()) {
            calendar.dropPostponed(job);
        }
        if (!recheckAt.isEmpty() || !toCancel.isEmpty()) {
            byRecheckTime.remove(job);
            recheckAt.remove(job);
            toCancel.remove(job);
        }
    }

    @Override
    public void attemptStarted(Job job) {
        jobWithdrawn(job);
    }

    /** Returns null, and notes the job for cancellation, if it can never start within the reservation. */
    private ReservedTimes.@Nullable Window windowFor(Job job, String id, @Nullable ReservationCalendar calendar) {
        AdvanceReservation reservation = calendar == null ? null : calendar.find(id);
        ReservedTimes.Window window = reservation == null ? null : reservation.record().windowAt(context.now());
        if (reservation != null && !job.queue().equals(reservation.record().queue())) {
            toCancel.put(job, "reservation " + id + " is not for queue " + job.queue());
            return null;
        }
        if (window == null) {
            String gone = reservation == null ? "is over or was cancelled" : "is over";
            boolean wasCancelled = calendar != null && calendar.wasJustCancelled(id);
            toCancel.put(
                    job,
                    "it can start only within reservation " + id + " of pool " + job.submission().pool() + ", which "
                            + (wasCancelled ? "was cancelled" : gone));
        }
        return window;
    }

    private void track(Job job, long time) {
        byRecheckTime.remove(job);
        recheckAt.put(job, time);
        byRecheckTime.add(job);
    }

    private long nextRecheck() {
        return byRecheckTime.isEmpty() ? Micros.NEVER : recheckAt.getOrDefault(byRecheckTime.first(), Micros.NEVER);
    }
}
