package io.muster.dispatcher.view;

import io.muster.api.Micros;
import io.muster.api.pool.ReservationView;
import io.muster.dispatcher.state.CommittedReservation;
import io.muster.dispatcher.state.ReservationIndex;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.ledger.Bill;
import io.muster.policies.ledger.Usage;
import io.muster.policies.ledger.UsageByPrice;
import io.muster.policies.status.ReservationStatus;
import io.muster.settings.PoolSettings;
import io.muster.settings.Settings;
import io.muster.settings.Shape;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Builds the public views of advance reservations from one state. */
public record ReservationViews(State state, long now, Settings settings) {
    /** In the order of their present, next or last windows. */
    public List<ReservationView> list(boolean withEnded, Predicate<ReservationRecord> wanted) {
        ReservationIndex index = state.reservations();
        return (withEnded ? index.all() : index.live().values().stream())
                .filter(reservation -> wanted.test(reservation.record()))
                .map(this::of)
                .sorted(Comparator.comparing(ReservationView::startsAt).thenComparing(ReservationView::id))
                .toList();
    }

    public ReservationView of(CommittedReservation reservation) {
        ReservationRecord record = reservation.record();
        ReservedTimes times = record.times();
        ReservedTimes.Window window = times.windowAt(Math.min(now, reservation.endedAt()));
        ReservedTimes.Window shown = window == null ? lastWindowOf(times) : window;
        ReservationStatus status = state.softState().reservations().get(record.id());
        ReservationView.State stage = stateOf(reservation, window);
        ReservationStatus active = stage == ReservationView.State.ACTIVE ? status : null;
        return new ReservationView(
                record.id(),
                stage,
                record.pool(),
                record.queue(),
                record.isMaintenance(),
                record.shape(),
                record.image(),
                record.mounts(),
                workersOf(record),
                Micros.toInstant(times.start()),
                Micros.toDuration(times.duration()),
                times.period() == 0 ? null : Micros.toDuration(times.period()),
                instant(times.until()),
                Micros.toInstant(shown.from()),
                Micros.toInstant(shown.to()),
                active == null ? 0 : active.ready(),
                active == null ? 0 : active.inUse(),
                status == null || stage.isFinal() ? null : status.problem(),
                costOf(record, 1),
                times.period() > 0 && times.until() == Micros.NEVER ? null : costOf(record, countWindows(times)),
                settings.currency(),
                record.user(),
                Micros.toInstant(record.createdAt()),
                instant(record.cancelledAt()),
                reservation.cancelledBy());
    }

    private ReservationView.State stateOf(CommittedReservation reservation, ReservedTimes.@Nullable Window window) {
        if (reservation.record().isCancelled()) {
            return ReservationView.State.CANCELLED;
        }
        if (window == null || reservation.hasEnded()) {
            return ReservationView.State.ENDED;
        }
        return window.contains(now) ? ReservationView.State.ACTIVE : ReservationView.State.PENDING;
    }

    private int workersOf(ReservationRecord record) {
        PoolSettings pool = settings.pools().get(record.pool());
        return record.workers() == ReservationRecord.WHOLE_POOL && pool != null
                ? Math.min(
                        pool.maxWorkers(),
                        pool.shapes()
                                .find(record.shape())
                                .map(Shape::maxWorkers)
                                .orElse(pool.maxWorkers()))
                : record.workers();
    }

    private BigDecimal costOf(ReservationRecord record, long windows) {
        PoolSettings pool = settings.pools().get(record.pool());
        if (pool == null || record.isMaintenance()) {
            return BigDecimal.ZERO;
        }
        // The counts go into the price, because the time of all the workers in all the windows may not fit in a long.
        BigDecimal perHour =
                pool.shape(record.shape()).pricePerHour().multiply(BigDecimal.valueOf(windows * record.workers()));
        return Bill.of(UsageByPrice.of(perHour, Usage.leased(record.times().duration())))
                .total();
    }

    /** A change of the clocks moves a window by far less than half a period, so rounding finds its number. */
    private static long countWindows(ReservedTimes times) {
        return times.period() == 0
                ? 1
                : 1 + Math.round((double) (lastWindowOf(times).from() - times.start()) / times.period());
    }

    private static ReservedTimes.Window lastWindowOf(ReservedTimes times) {
        return times.windowsBetween(times.period() == 0 ? 0 : times.until() - 2 * times.period(), times.until())
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    private static @Nullable Instant instant(long micros) {
        return micros == Micros.NEVER ? null : Micros.toInstant(micros);
    }
}
