package io.muster.dispatcher.state;

import io.muster.api.Micros;
import io.muster.policies.facts.ReservationRecord;
import org.jspecify.annotations.Nullable;

/**
 * An advance reservation with what only the service knows of it.
 *
 * @param openWindow the start of the window that has been announced as begun and not yet as ended, or {@link
 *     Micros#NEVER}
 * @param endedAt when it was cancelled or found to be over, or {@link Micros#NEVER}
 */
public record CommittedReservation(
        ReservationRecord record,
        long openWindow,
        long endedAt,
        @Nullable String cancelledBy) {

    public static CommittedReservation of(ReservationRecord record) {
        return new CommittedReservation(record, Micros.NEVER, Micros.NEVER, null);
    }

    public String id() {
        return record.id();
    }

    public boolean hasEnded() {
        return endedAt != Micros.NEVER;
    }

    public CommittedReservation with(ReservationRecord changed) {
        return new CommittedReservation(changed, openWindow, endedAt, cancelledBy);
    }

    public CommittedReservation withOpenWindow(long from) {
        return new CommittedReservation(record, from, endedAt, cancelledBy);
    }

    public CommittedReservation withCancelledBy(String user) {
        return new CommittedReservation(record, openWindow, endedAt, user);
    }

    public CommittedReservation ended(long at) {
        return new CommittedReservation(record, Micros.NEVER, at, cancelledBy);
    }
}
