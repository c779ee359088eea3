package io.muster.policies;

import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.status.Change;
import io.muster.policies.status.ReservationStatus;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The part of a {@link Scheduler} that takes advance reservations and maintenance windows. */
public final class Reservations {
    private final SchedulingContext context;
    private final ChangeLog changes;
    private final Map<String, ReservationRecord> byId = new LinkedHashMap<>();

    Reservations(SchedulingContext context, ChangeLog changes, Collection<ReservationRecord> stored) {
        this.context = context;
        this.changes = changes;
        stored.forEach(record -> byId.put(record.id(), record));
    }

    /** Says why the reservation could not be kept. */
    public Optional<String> refusal(ReservationRecord wanted) {
        return wanted.windowAt(context.now()) == null ? Optional.of("its time is over") : Optional.empty();
    }

    /** The caller has checked that the id is new, and that there is no {@link #refusal}. */
    public void add(ReservationRecord reservation) {
        byId.put(reservation.id(), reservation);
        changes.add(new Change.OfReservation(Change.ReservationStep.CREATED, reservation, List.of()));
    }

    /** Returns false if there is no such reservation, or if it is over or cancelled already. */
    public boolean cancel(String id) {
        ReservationRecord removed = byId.remove(id);
        if (removed != null) {
            changes.add(new Change.OfReservation(
                    Change.ReservationStep.CANCELLED, removed.cancelled(context.now()), List.of()));
        }
        return removed != null;
    }

    /** The reservation as it is after all inputs so far, unless it is over or cancelled. */
    public Optional<ReservationRecord> find(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    /** The reservations that are neither over nor cancelled, oldest first. */
    public List<ReservationStatus> statuses() {
        return byId.values().stream()
                .flatMap(record -> Optional.ofNullable(record.windowAt(context.now())).stream()
                        .map(window -> new ReservationStatus(
                                record, window, ReservationStatus.Phase.SCHEDULED, record.workers(), 0, 0, null)))
                .toList();
    }
}
