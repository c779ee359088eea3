package io.muster.policies.gates;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.Registry;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.StartOrder;
import io.muster.policies.reservations.AdvanceReservation;
import io.muster.policies.reservations.Overlap;
import io.muster.policies.reservations.ReservationCalendar;
import io.muster.policies.status.PoolStatus;
import io.muster.policies.status.ReservedWaits;
import io.muster.settings.PoolSettings;
import io.muster.settings.SchedulerSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Holds a new job that names a reservation until one of its windows has begun, and a job that could not start even in
 * an empty pool until the windows in its way have passed. Such a job so takes neither quota nor backfill's reservation.
 */
final class ReservationGate implements Gate {
    private final Map<String, ReservationCalendar> calendars;
    private final SchedulerSettings settings;
    private final SchedulingContext context;
    private final Registry registry;
    private final ChangeLog changes;

    /** When each job must be checked again. A job that names a reservation stays here while it waits in its pool. */
    private final Map<Job, Long> recheckAt = new LinkedHashMap<>();

    private final NavigableSet<Job> byRecheckTime =
            new TreeSet<>(StartOrder.by(job -> recheckAt.getOrDefault(job, Micros.NEVER)));
    private final Map<Job, String> toCancel = new LinkedHashMap<>();
    private final Map<String, Long> seenVersions = new HashMap<>();
    private boolean hasCancelled;

    /** {@code calendars} has, by name, the pools that have had a reservation. */
    ReservationGate(
            Map<String, ReservationCalendar> calendars,
            SchedulerSettings settings,
            SchedulingContext context,
            Registry registry,
            ChangeLog changes) {
        this.settings = settings;
        this.registry = registry;
        this.calendars = calendars;
        this.context = context;
        this.changes = changes;
    }

    @Override
    public boolean hold(Job job) {
        // Only the first start is bound to a window. Otherwise whatever stopped the job later would cancel it.
        String named = job.isNew() ? job.spec().reservation() : null;
        ReservationCalendar calendar = calendars.get(job.submission().pool());
        long now = context.now();
        long until = Micros.NEVER;
        if (named != null) {
            ReservedTimes.Window window = windowFor(job, named, calendar);
            if (window == null) {
                return true;
            }
            if (window.from() > now) {
                String message =
                        "waits for reservation " + named + ", which begins at " + Overlap.format(window.from());
                changes.addHold(job, PoolStatus.Reason.RESERVATION, message);
                track(job, window.from());
                return true;
            }
            until = window.to();
        }
        List<ReservationCalendar> blocking = calendarsBlocking(job);
        if (!blocking.isEmpty()) {
            holdForWindow(job, blocking, until);
        } else if (named != null) {
            track(job, until);
        }
        return !blocking.isEmpty();
    }

    @Override
    public void review(Control control) {
        calendars.forEach((pool, calendar) -> {
            Long seen = seenVersions.put(pool, calendar.version());
            if (seen == null || seen != calendar.version()) {
                recheckAt.keySet().stream()
                        .filter(job -> settings.poolsOf(job.submission().pool()).stream()
                                .anyMatch(each -> each.name().equals(pool)))
                        .toList()
                        .forEach(control::recheck);
            }
            takeBackPostponed(calendar, control);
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
            calendar.postponed().removeIf(job -> calendarsBlocking(job).isEmpty());
            isDue |= !calendar.postponed().isEmpty();
        }
        return isDue ? context.now() : nextRecheck();
    }

    @Override
    public void jobWithdrawn(Job job) {
        for (ReservationCalendar calendar : calendars.values()) {
            calendar.postponed().remove(job);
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

    /** The calendars of all the pools that could run the job, if each has a window in its way, and otherwise none. */
    private List<ReservationCalendar> calendarsBlocking(Job job) {
        if (calendars.isEmpty()) {
            return List.of();
        }
        List<ReservationCalendar> blocking = new ArrayList<>();
        for (PoolSettings pool : settings.poolsOf(job.submission().pool())) {
            ReservationCalendar calendar = calendars.get(pool.name());
            if (calendar != null && calendar.obstacleFor(job) != null) {
                blocking.add(calendar);
            } else if (job.width() <= pool.maxWidth(job.request().resources())
                    && pool.whyUnsupported(job.spec()).isEmpty()) {
                return List.of();
            }
        }
        return blocking;
    }

    private void holdForWindow(Job job, List<ReservationCalendar> blocking, long notAfter) {
        long now = context.now();
        long start = Micros.NEVER;
        long nextLook = notAfter;
        for (ReservationCalendar calendar : blocking) {
            long inPool = calendar.earliestStart(job, now);
            start = Math.min(start, inPool);
            // A job without any gap is looked at again, because its corrected estimate may have fallen.
            boolean hasGap = inPool > now && inPool != Micros.NEVER;
            nextLook = Math.min(
                    nextLook,
                    hasGap ? inPool : requireNonNull(calendar.obstacleFor(job)).to());
        }
        Overlap obstacle = requireNonNull(blocking.get(0).obstacleFor(job));
        String message = start == Micros.NEVER
                ? ReservedWaits.describeLackOfGap(job.id(), job.spec(), obstacle.describe())
                : ReservedWaits.describe(job.spec(), obstacle.describe(), obstacle.from() <= now) + "; it can start at "
                        + Overlap.format(start);
        changes.addHold(job, PoolStatus.Reason.RESERVED, message);
        track(job, nextLook);
    }

    /** A route reports only the first of the jobs with one request, so its other jobs are looked at here. */
    private void takeBackPostponed(ReservationCalendar calendar, Control control) {
        Set<String> routes = new HashSet<>();
        for (Job job : List.copyOf(calendar.postponed())) {
            if (settings.routes().containsKey(job.submission().pool())) {
                routes.add(job.submission().pool());
            }
            control.recheck(job);
        }
        if (!routes.isEmpty()) {
            registry.jobs().stream()
                    .filter(job -> routes.contains(job.submission().pool())
                            && job.runners().isEmpty())
                    .filter(job -> !job.submission().isArray() && !recheckAt.containsKey(job))
                    .filter(job -> !calendarsBlocking(job).isEmpty())
                    .sorted(StartOrder.BY_ARRIVAL)
                    .toList()
                    .forEach(control::recheck);
        }
    }

    /** Returns null, and notes the job for cancellation, if it can never start within the reservation. */
    private ReservedTimes.@Nullable Window windowFor(Job job, String id, @Nullable ReservationCalendar calendar) {
        AdvanceReservation reservation = calendar == null ? null : calendar.find(id);
        ReservedTimes.Window window =
                reservation == null ? null : reservation.record().windowAt(context.now());
        if (reservation != null && !job.queue().equals(reservation.record().queue())) {
            toCancel.put(job, "reservation " + id + " is not for queue " + job.queue());
            return null;
        }
        if (window == null) {
            String gone = reservation == null ? "is over or was cancelled" : "is over";
            boolean wasCancelled = calendar != null && calendar.wasJustCancelled(id);
            toCancel.put(
                    job,
                    "it can start only within reservation " + id + " of pool "
                            + job.submission().pool() + ", which " + (wasCancelled ? "was cancelled" : gone));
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
