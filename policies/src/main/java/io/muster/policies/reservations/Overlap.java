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
        List<ReservedTimes.Window> firstWindows = all.stream()
                .flatMap(each -> Stream.ofNullable(each.record().windowAt(from)))
                .toList();
        for (long time = from; time < to; ) {
            Overlap overlap = at(all, time);
            if (!overlap.reservations.isEmpty() && isWanted.test(overlap)) {
                return overlap;
            }
            time = nextStartAfter(all, time);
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

    private static Overlap at(Collection<AdvanceReservation> all, long time) {
        List<AdvanceReservation> active =
                all.stream().filter(each -> each.isActiveAt(time)).toList();
        long end = Micros.NEVER;
        for (AdvanceReservation each : active) {
            end = Math.min(end, each.windowAt(time).to());
        }
        return new Overlap(time, end, active);
    }

    private static long nextStartAfter(Collection<AdvanceReservation> all, long time) {
        long next = Micros.NEVER;
        for (AdvanceReservation each : all) {
            ReservedTimes.Window window = each.record().windowAt(time);
            window = window != null && window.from() <= time ? each.record().windowAt(window.to()) : window;
            next = window == null ? next : Math.min(next, window.from());
        }
        return next;
    }

    private static long firstWithin(List<ReservedTimes.Window> windows, long notBefore) {
        return windows.stream()
                .filter(window -> window.to() > notBefore)
                .mapToLong(window -> Math.max(window.from(), notBefore))
                .reduce(Micros.NEVER, Math::min);
    }
}
