package io.muster.policies.attempts;

import io.muster.api.Micros;
import io.muster.policies.model.Job;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/**
 * How many workers are expected to come free at which times. Every look-ahead plans on one of these: backfill's
 * reservation, its autoscaler, the check of deadlines, and the routing rule {@code earliest}.
 */
public final class AvailabilityProfile {
    private final NavigableMap<Long, Long> freedAt = new TreeMap<>();

    /** A profile in which each of these gangs frees its workers at its expected end. */
    public static AvailabilityProfile of(Collection<Job> gangs, ToLongFunction<Job> expectedEnd) {
        return of(gangs, expectedEnd, Job::width);
    }

    /** The same for a limit that is not counted in workers, of which each gang holds the given part. */
    public static AvailabilityProfile of(
            Collection<Job> gangs, ToLongFunction<Job> expectedEnd, ToLongFunction<Job> part) {
        AvailabilityProfile profile = new AvailabilityProfile();
        gangs.forEach(job -> profile.add(expectedEnd.applyAsLong(job), part.applyAsLong(job)));
        return profile;
    }

    /** Adds workers that are free from this time on. A count below 1 adds nothing. */
    public void add(long time, long workers) {
        if (workers > 0) {
            freedAt.merge(time, workers, Long::sum);
        }
    }

    /** The first time at which this many workers are free, or {@link Micros#NEVER}. */
    public long earliestStart(long workers) {
        long count = 0;
        for (Map.Entry<Long, Long> next : freedAt.entrySet()) {
            count += next.getValue();
            if (count >= workers) {
                return next.getKey();
            }
        }
        return Micros.NEVER;
    }

    public long freeBy(long time) {
        long count = 0;
        for (long workers : freedAt.headMap(time, true).values()) {
            count += workers;
        }
        return count;
    }

    /**
     * Subtracts a gang's run from the profile, and returns when the gang starts. The gang takes the workers that come
     * free first, and they stay unavailable until it ends.
     */
    public long reserve(long width, long notBefore, long runTime) {
        long start = Math.max(notBefore, earliestStart(width));
        if (start != Micros.NEVER) {
            for (long lacking = width; lacking > 0; ) {
                Map.Entry<Long, Long> first = freedAt.pollFirstEntry();
                add(first.getKey(), first.getValue() - lacking);
                lacking -= first.getValue();
            }
            add(endOf(start, runTime), width);
        }
        return start;
    }

    /** Subtracts an interval that has begun: the workers that come free first are unavailable until it ends. */
    public void subtractUntil(long workers, long end) {
        long taken = 0;
        while (taken < workers && !freedAt.isEmpty() && freedAt.firstKey() < end) {
            Map.Entry<Long, Long> first = freedAt.pollFirstEntry();
            long part = Math.min(first.getValue(), workers - taken);
            add(first.getKey(), first.getValue() - part);
            taken += part;
        }
        add(end, taken);
    }

    /** Adds a run time to a start. The start is capped, so that a long queue of huge estimates cannot overflow. */
    public static long endOf(long start, long runTime) {
        return Math.min(start, Micros.NEVER / 2) + runTime;
    }
}
