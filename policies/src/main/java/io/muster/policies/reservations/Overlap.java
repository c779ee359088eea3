package io.muster.policies.reservations;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The reservations that are active at a time when a window begins. Whatever fits at all such times fits throughout,
 * because nothing more is reserved in between.
 *
 * @param to when the first of their windows ends
 */
public record Overlap(long from, long to, List<AdvanceReservation> reservations) {
    /**
     * Returns the first wanted overlap in [from, to). It looks at every window that begins within {@code horizon}, and
     * after that only at each reservation's next window.
     */
    static @Nullable Overlap find(
            Collection<AdvanceReservation> all, long from, long to, long horizon, Predicate<Overlap> isWanted) {
        return find(all, from, to, horizon, time -> time, isWanted);
    }

    /** Like {@link #find}, but looks only within the windows of {@code member}, which is one of them all. */
    static @Nullable Overlap findWith(
            AdvanceReservation member,
            Collection<AdvanceReservation> all,
            long from,
            long horizon,
            Predicate<Overlap> isWanted) {
        LongUnaryOperator skip = time -> {
            ReservedTimes.Window window =
                    time == Micros.NEVER ? null : member.record().windowAt(time);
            return window == null ? Micros.NEVER : Math.max(time, window.from());
        };
        return find(
                all,
                from,
                Micros.NEVER,
                horizon,
                skip,
                each -> each.reservations.contains(member) && isWanted.test(each));
    }

    private static @Nullable Overlap find(
            Collection<AdvanceReservation> all,
            long from,
            long to,
            long horizon,
            LongUnaryOperator skip,
            Predicate<Overlap> isWanted) {
        WindowSweep sweep = new WindowSweep(all);
        List<ReservedTimes.Window> firstWindows = all.stream()
                .flatMap(each -> Stream.ofNullable(each.record().windowAt(from)))
                .toList();
        for (long time = from; time < to; ) {
            Overlap overlap = sweep.advanceTo(time);
            if (!overlap.reservations.isEmpty() && isWanted.test(overlap)) {
                return overlap;
            }
            time = skip.applyAsLong(sweep.nextStart());
            time = time - from <= horizon ? time : firstWithin(firstWindows, time);
        }
        return null;
    }

    /** The earliest overlap of each combination of reservations. A later one leaves running jobs no less room. */
    static List<Overlap> distinct(Collection<AdvanceReservation> all, long from, long horizon) {
        Map<List<AdvanceReservation>, Overlap> first = new LinkedHashMap<>();
        find(all, from, Micros.NEVER, horizon, overlap -> {
            first.putIfAbsent(overlap.reservations, overlap);
            return false;
        });
        return List.copyOf(first.values());
    }

    /** Such as "reservation demo keeps 16 workers for queue vision from 2027-01-04T09:00:00Z until …". */
    public String describe() {
        AdvanceReservation first = reservations.get(0);
        ReservationRecord record = first.record();
        ReservedTimes.Window window = first.windowAt(from);
        String workers =
                Text.count(first.workers(), "worker") + (record.shape() == null ? "" : " of shape " + record.shape());
        return record.describe()
                + (record.isMaintenance() ? " closes " + workers : " keeps " + workers + " for queue " + record.queue())
                + " from " + format(window.from()) + " until " + format(window.to())
                + (reservations.size() == 1 ? "" : ", beside " + Text.count(reservations.size() - 1, "other"));
    }

    public static String format(long time) {
        return Micros.toInstant(time).truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static long firstWithin(List<ReservedTimes.Window> windows, long notBefore) {
        return windows.stream()
                .filter(window -> window.to() > notBefore)
                .mapToLong(window -> Math.max(window.from(), notBefore))
                .reduce(Micros.NEVER, Math::min);
    }
}
