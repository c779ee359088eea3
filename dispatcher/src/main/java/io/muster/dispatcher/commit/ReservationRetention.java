package io.muster.dispatcher.commit;

import io.muster.api.Micros;
import io.muster.dispatcher.state.CommittedReservation;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.ReservationIndex;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Chooses which of the reservations that have ended to forget. They are kept as long as finished jobs are. */
record ReservationRetention(long maxAge) {
    private static final int MAX_KEPT = 1000;

    List<Entry> expired(ReservationIndex reservations, long now) {
        if (nextDueAt(reservations) > now) {
            return List.of();
        }
        List<CommittedReservation> newestFirst = reservations.ended().values().stream()
                .sorted(Comparator.comparingLong(CommittedReservation::endedAt)
                        .thenComparing(CommittedReservation::id)
                        .reversed())
                .toList();
        return IntStream.range(0, newestFirst.size())
                .filter(at -> at >= MAX_KEPT || newestFirst.get(at).endedAt() + maxAge <= now)
                .<Entry>mapToObj(
                        at -> new Entry.ReservationForgotten(newestFirst.get(at).id()))
                .toList();
    }

    long nextDueAt(ReservationIndex reservations) {
        return reservations.ended().size() > MAX_KEPT
                ? 0
                : reservations.ended().values().stream()
                        .mapToLong(reservation -> reservation.endedAt() + maxAge)
                        .reduce(Micros.NEVER, Math::min);
    }
}
