package io.muster.policies;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.pool.Pool;
import io.muster.policies.reservations.ReservationCalendar;
import io.muster.policies.reservations.ReservationCheck;
import io.muster.policies.reservations.ReservationStatuses;
import io.muster.policies.reservations.UnusedTimeMeter;
import io.muster.policies.status.Change;
import io.muster.policies.status.ReservationStatus;
import io.muster.settings.SchedulerSettings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The part of a {@link Scheduler} that takes advance reservations and maintenance windows. Each pool's {@link
 * ReservationCalendar} applies them. This class ends them, and reports their changes and their unused time.
 */
public final class Reservations {
    private final SchedulerSettings settings;
    private final SchedulingContext context;
    private final ChangeLog changes;
    private final Pools pools;

    /** The reservations that are not over, oldest first, as they were when they were added or restored. */
    private final Map<String, ReservationRecord> byId = new LinkedHashMap<>();

    /** Until a restored scheduler has decided once, when its workers were last known to exist. */
    private long restoredAt;

    Reservations(
            SchedulerSettings settings,
            SchedulingContext context,
            ChangeLog changes,
            Pools pools,
            Collection<ReservationRecord> stored) {
        this.settings = settings;
        this.context = context;
        this.changes = changes;
        this.pools = pools;
        this.restoredAt = context.now();
        stored.forEach(this::put);
    }

    /** Says why the reservation could not be kept, and if possible when it could. */
    public Optional<String> refusal(ReservationRecord wanted) {
        if (byId.containsKey(wanted.id())) {
            return Optional.of("there is a reservation " + wanted.id() + " already");
        }
        if (!settings.pools().containsKey(wanted.pool())) {
            return Optional.of(noSuchPool(wanted) + "; the pools are "
                    + String.join(", ", settings.pools().keySet()));
        }
        if (wanted.windowAt(context.now()) == null) {
            return Optional.of("its time is over");
        }
        Pool pool = pools.get(wanted.pool());
        if (!pool.isInService() && !wanted.isMaintenance()) {
            return Optional.of("pool " + wanted.pool() + " is drained, and leases no workers until it is resumed");
        }
        return ReservationCheck.refusal(
                wanted, pool.calendar(), pools.calendars().values(), settings);
    }

    /** The caller has checked that there is no {@link #refusal}. */
    public void add(ReservationRecord reservation) {
        put(reservation);
        changes.add(new Change.OfReservation(Change.ReservationStep.CREATED, reservation, List.of()));
    }

    /** Returns false if there is no such reservation, or if it is over or cancelled already. */
    public boolean cancel(String id) {
        Optional<ReservationRecord> found = find(id);
        found.ifPresent(record -> remove(record.cancelled(context.now()), Change.ReservationStep.CANCELLED));
        return found.isPresent();
    }

    /** The reservation as it is after all inputs so far, unless it is over or cancelled. */
    public Optional<ReservationRecord> find(String id) {
        return Optional.ofNullable(byId.get(id)).filter(this::isLive).map(this::latest);
    }

    /** The reservations that are neither over nor cancelled, oldest first. */
    public List<ReservationStatus> statuses() {
        Map<String, ReservationStatuses> byPool = new HashMap<>();
        List<ReservationStatus> statuses = new ArrayList<>();
        for (ReservationRecord record :
                byId.values().stream().filter(this::isLive).toList()) {
            ReservationCalendar calendar = pools.calendars().get(record.pool());
            statuses.add(
                    calendar == null
                            ? ReservationStatuses.ofUnsupported(record, context.now(), noSuchPool(record))
                            : byPool.computeIfAbsent(
                                            record.pool(),
                                            pool -> new ReservationStatuses(
                                                    calendar,
                                                    settings,
                                                    pools.get(pool).isInService()))
                                    .of(requireNonNull(calendar.find(record.id()))));
        }
        return List.copyOf(statuses);
    }

    /** After a reload the workers have been watched throughout. */
    void continueFrom(Reservations previous) {
        restoredAt = previous.restoredAt;
    }

    /** Ends the reservations that are over, and measures the others' unused time. Returns when to decide again. */
    long finishDecision() {
        long wakeAt = Micros.NEVER;
        if (!pools.calendars().isEmpty() || !byId.isEmpty()) {
            for (ReservationRecord record : List.copyOf(byId.values())) {
                ReservedTimes.Window window = record.windowAt(context.now());
                if (window == null) {
                    remove(latest(record), Change.ReservationStep.ENDED);
                } else {
                    closeIfPoolIsGone(record);
                    wakeAt = Math.min(wakeAt, window.to());
                }
            }
            for (Map.Entry<String, ReservationCalendar> pool : pools.calendars().entrySet()) {
                ReservationCalendar calendar = pool.getValue();
                calendar.forgetCancellations();
                if (!calendar.all().isEmpty()) {
                    new UnusedTimeMeter(calendar, certainUntil(pool.getKey())).update(changes::add);
                    wakeAt = Math.min(wakeAt, calendar.wakeAt());
                }
            }
        }
        restoredAt = Micros.NEVER;
        return wakeAt;
    }

    private void put(ReservationRecord record) {
        byId.put(record.id(), record);
        if (settings.pools().containsKey(record.pool())) {
            pools.openCalendar(record.pool()).add(record);
        }
    }

    private void remove(ReservationRecord record, Change.ReservationStep step) {
        byId.remove(record.id());
        ReservationCalendar calendar = pools.calendars().get(record.pool());
        if (calendar != null) {
            calendar.remove(record.id(), record.isCancelled());
        }
        changes.add(new Change.OfReservation(step, record.withUnused(List.of()), closedUnused(record)));
    }

    private void closeIfPoolIsGone(ReservationRecord record) {
        if (!record.unused().isEmpty() && !settings.pools().containsKey(record.pool())) {
            ReservationRecord closed = record.withUnused(List.of());
            byId.put(record.id(), closed);
            changes.add(new Change.OfReservation(Change.ReservationStep.UPDATED, closed, closedUnused(record)));
        }
    }

    private List<ReservationRecord.Unused> closedUnused(ReservationRecord record) {
        return UnusedTimeMeter.closed(record, certainUntil(record.pool()));
    }

    private ReservationRecord latest(ReservationRecord record) {
        ReservationCalendar calendar = pools.calendars().get(record.pool());
        return calendar == null
                ? record
                : requireNonNull(calendar.find(record.id())).record();
    }

    /** A worker's loss can be dated to before the decision that learns of it. */
    private long certainUntil(String pool) {
        long until = Math.min(context.now(), restoredAt);
        for (Change change : changes.pending()) {
            if (change instanceof Change.OfWorker ofWorker
                    && ofWorker.step() == Change.WorkerStep.LOST
                    && ofWorker.worker().pool().equals(pool)
                    && ofWorker.worker().readyAt() != Micros.NEVER) {
                until = Math.min(until, ofWorker.worker().releasedAt());
            }
        }
        return until;
    }

    private boolean isLive(ReservationRecord record) {
        return record.windowAt(context.now()) != null;
    }

    private static String noSuchPool(ReservationRecord record) {
        return "there is no pool " + Text.quote(record.pool());
    }
}
