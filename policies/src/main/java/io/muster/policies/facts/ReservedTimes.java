package io.muster.policies.facts;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.Micros;
import java.time.ZoneId;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The windows of an advance reservation: one, or one in each period.
 *
 * @param start when the first window begins
 * @param period the time from one window's start to the next, or 0 if there is only one
 * @param until no window begins at or after this time, which may be {@link Micros#NEVER}
 * @param zone if the period is whole days, the windows keep their wall-clock start in this zone
 */
public record ReservedTimes(
        long start,
        long duration,
        long period,
        long until,
        @Nullable ZoneId zone) {
    public static final long DAY = 24 * Micros.HOUR;
    public static final long LONGEST = 366 * DAY;

    /** The interval [from, to). */
    public record Window(long from, long to) {
        public boolean contains(long time) {
            return from <= time && time < to;
        }
    }

    public ReservedTimes {
        check(start >= 0 && start < 1000 * LONGEST, "from", "must be between the years 1970 and 2970");
        check(duration >= Micros.SECOND && duration <= LONGEST, "for", "must be from 1s to 366d");
        check(period == 0 || (period >= Micros.HOUR && period <= LONGEST), "every", "must be from 1h to 366d");
        check(period == 0 || duration < period, "for", "must be shorter than the time between repeats");
        check(until > start, "until", "must be after the first start");
    }

    public static ReservedTimes once(long start, long duration) {
        return new ReservedTimes(start, duration, 0, Micros.NEVER, null);
    }

    /** The window that contains this time, or else the next one, or null if all are over. */
    public @Nullable Window windowAt(long time) {
        // A change of the clocks moves a window by less than a period, so no earlier window can still last.
        long index = period == 0 ? 0 : Math.max(0, (time - start) / period - 2);
        Window window = window(index);
        while (window != null && window.to <= time) {
            window = window(++index);
        }
        return window;
    }

    /** The windows that overlap [from, to), in order. */
    public Stream<Window> windowsBetween(long from, long to) {
        return Stream.iterate(windowAt(from), each -> each != null && each.from < to, each -> windowAt(each.to));
    }

    /** The same windows, all later by this much. */
    public ReservedTimes shiftedBy(long delay) {
        return new ReservedTimes(start + delay, duration, period, until == Micros.NEVER ? until : until + delay, zone);
    }

    private @Nullable Window window(long index) {
        long from = startOf(index);
        if (from >= until || (period == 0 && index > 0)) {
            return null;
        }
        // On the day that the clocks go forward, the next window may come before this one's time is up.
        return new Window(from, Math.min(from + duration, period == 0 ? Micros.NEVER : startOf(index + 1)));
    }

    private long startOf(long index) {
        return zone == null || period % DAY != 0
                ? start + index * period
                : Micros.of(Micros.toInstant(start)
                        .atZone(zone)
                        .plusDays(index * (period / DAY))
                        .toInstant());
    }
}
