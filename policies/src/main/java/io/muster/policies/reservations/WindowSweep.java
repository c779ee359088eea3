package io.muster.policies.reservations;

import io.muster.api.Micros;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** Moves forward through some reservations' windows. It works each window out once, because a year has many. */
final class WindowSweep {
    private final AdvanceReservation[] all;

    /** For each reservation, its present or next window, and the start of the one after that. */
    private final long[] from;

    private final long[] to;
    private final long[] following;
    private long nextStart;

    WindowSweep(Collection<AdvanceReservation> reservations) {
        all = reservations.toArray(AdvanceReservation[]::new);
        from = new long[all.length];
        to = new long[all.length];
        following = new long[all.length];
        Arrays.fill(to, Long.MIN_VALUE);
    }

    /** Returns what is active at this time, which must not be before that of the last call. */
    Overlap advanceTo(long time) {
        List<AdvanceReservation> active = new ArrayList<>();
        long end = Micros.NEVER;
        nextStart = Micros.NEVER;
        for (int index = 0; index < all.length; index++) {
            if (to[index] <= time) {
                load(index, time);
            }
            boolean isActive = from[index] <= time;
            if (isActive) {
                active.add(all[index]);
                end = Math.min(end, to[index]);
            }
            nextStart = Math.min(nextStart, isActive ? following[index] : from[index]);
        }
        return new Overlap(time, end, active);
    }

    /** When the next window begins, or {@link Micros#NEVER}. */
    long nextStart() {
        return nextStart;
    }

    private void load(int index, long time) {
        ReservationRecord record = all[index].record();
        ReservedTimes.Window window = record.windowAt(time);
        ReservedTimes.Window next = window == null ? null : record.windowAt(window.to());
        from[index] = window == null ? Micros.NEVER : window.from();
        to[index] = window == null ? Micros.NEVER : window.to();
        following[index] = next == null ? Micros.NEVER : next.from();
    }
}
