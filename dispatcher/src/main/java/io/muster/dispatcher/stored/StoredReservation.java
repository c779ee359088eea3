package io.muster.dispatcher.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.dispatcher.state.CommittedReservation;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link CommittedReservation}. */
@JsonInclude(JsonInclude.Include.NON_NULL)
record StoredReservation(
        String id,
        String pool,
        @Nullable String shape,
        @Nullable String image,
        List<String> mounts,
        int workers,
        @Nullable String queue,
        Times times,
        String user,
        long createdAt,
        long cancelledAt,
        List<Unused> unused,
        long openWindow,
        long endedAt,
        @Nullable String cancelledBy) {

    record Times(
            long start,
            long duration,
            long period,
            long until,
            @Nullable String zone) {
        static Times of(ReservedTimes times) {
            ZoneId zone = times.zone();
            return new Times(
                    times.start(), times.duration(), times.period(), times.until(), zone == null ? null : zone.getId());
        }

        ReservedTimes toTimes() {
            return new ReservedTimes(start, duration, period, until, zone == null ? null : ZoneId.of(zone));
        }
    }

    record Unused(BigDecimal pricePerHour, int workers, long from, long to) {}

    static StoredReservation of(CommittedReservation reservation) {
        ReservationRecord record = reservation.record();
        return new StoredReservation(
                record.id(),
                record.pool(),
                record.shape(),
                record.image(),
                record.mounts(),
                record.workers(),
                record.queue(),
                Times.of(record.times()),
                record.user(),
                record.createdAt(),
                record.cancelledAt(),
                record.unused().stream()
                        .map(idle -> new Unused(idle.pricePerHour(), idle.workers(), idle.from(), idle.to()))
                        .toList(),
                reservation.openWindow(),
                reservation.endedAt(),
                reservation.cancelledBy());
    }

    CommittedReservation toReservation() {
        ReservationRecord record = new ReservationRecord(
                id,
                pool,
                shape,
                image,
                mounts,
                workers,
                queue,
                times.toTimes(),
                user,
                createdAt,
                cancelledAt,
                unused.stream()
                        .map(idle -> new ReservationRecord.Unused(
                                idle.pricePerHour(), idle.workers(), idle.from(), idle.to()))
                        .toList());
        return new CommittedReservation(record, openWindow, endedAt, cancelledBy);
    }
}
