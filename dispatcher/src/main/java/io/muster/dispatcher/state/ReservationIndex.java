package io.muster.dispatcher.state;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.ledger.Charge;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/** The advance reservations that are retained, by id. Those that have ended are kept apart, as most readers skip them. */
public record ReservationIndex(PMap<String, CommittedReservation> live, PMap<String, CommittedReservation> ended) {
    static final ReservationIndex EMPTY = new ReservationIndex(HashTreePMap.empty(), HashTreePMap.empty());

    public Optional<CommittedReservation> find(String id) {
        return Optional.ofNullable(live.get(id)).or(() -> Optional.ofNullable(ended.get(id)));
    }

    public CommittedReservation get(String id) {
        return find(id).orElseThrow(() ->
                new InvalidInputException(Refusal.UNKNOWN_RESERVATION, "there is no reservation " + Text.quote(id)));
    }

    public Stream<CommittedReservation> all() {
        return Stream.concat(live.values().stream(), ended.values().stream());
    }

    /** Those that have not ended, oldest first, as a scheduler is restored with them. */
    public List<ReservationRecord> liveRecords() {
        return live.values().stream()
                .map(CommittedReservation::record)
                .sorted(Comparator.comparingLong(ReservationRecord::createdAt).thenComparing(ReservationRecord::id))
                .toList();
    }

    Stream<List<Charge>> openCharges() {
        return live.values().stream()
                .map(CommittedReservation::record)
                .map(record -> Charge.of(record, record.unused()));
    }

    ReservationIndex with(CommittedReservation reservation) {
        String id = reservation.id();
        return reservation.hasEnded()
                ? new ReservationIndex(live.minus(id), ended.plus(id, reservation))
                : new ReservationIndex(live.plus(id, reservation), ended.minus(id));
    }

    ReservationIndex without(String id) {
        return new ReservationIndex(live.minus(id), ended.minus(id));
    }
}
