package io.muster.policies.reservations;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.attempts.AvailabilityProfile;
import io.muster.policies.model.Job;
import io.muster.policies.workers.WorkerLimit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * The free capacity of a pool during one {@link Overlap}, once the gangs that will run then are counted. A gang that may use
 * a reservation takes the reserved workers first, and the rest of what it needs from the unreserved part.
 */
final class WindowCapacity {
    private final Overlap overlap;

    /** The unreserved part of each limit that some reservation takes from. It is negative if gangs hold too much. */
    private final Map<WorkerLimit, Long> free = new LinkedHashMap<>();

    private final Map<AdvanceReservation, Integer> unused = new LinkedHashMap<>();

    /** What each gang has taken from the unreserved part. */
    private final Map<Job, Map<WorkerLimit, Long>> taken = new LinkedHashMap<>();

    private final Set<Job> onReservedWorkers = new HashSet<>();

    WindowCapacity(Overlap overlap, ReservableLimits limits) {
        this.overlap = overlap;
        overlap.reservations().forEach(each -> unused.put(each, each.workers()));
        for (WorkerLimit limit : limits.all()) {
            long reserved = 0;
            for (Map.Entry<AdvanceReservation, Integer> each : unused.entrySet()) {
                reserved += each.getValue() * each.getKey().sizeIn(limit);
            }
            if (reserved > 0) {
                free.put(limit, limits.amountOf(limit) - reserved);
            }
        }
    }

    Overlap overlap() {
        return overlap;
    }

    int unused(AdvanceReservation reservation) {
        return unused.getOrDefault(reservation, 0);
    }

    boolean isOnReservedWorkers(Job job) {
        return onReservedWorkers.contains(job);
    }

    /** The widest that the gang could be. */
    int widthFor(GangRun run) {
        int width = Integer.MAX_VALUE;
        for (Map.Entry<WorkerLimit, Long> part : free.entrySet()) {
            WorkerLimit limit = part.getKey();
            if (limit.sizeOf(run.kind()) > 0) {
                long room = Math.max(0, part.getValue()) + reservedFor(run, limit);
                width = Math.min(width, limit.workersIn(room, run.kind()));
            }
        }
        return width;
    }

    void take(GangRun run) {
        Map<WorkerLimit, Long> parts = new HashMap<>();
        free.keySet().forEach(limit -> parts.put(limit, run.width() * limit.sizeOf(run.kind())));
        long tasks = run.width();
        for (AdvanceReservation reservation : overlap.reservations()) {
            if (tasks > 0 && unused(reservation) > 0 && reservation.mayBeUsedBy(run.job(), run.kind(), run.start())) {
                long perTask = workersPerTask(run, reservation);
                int used = (int) Math.min(unused(reservation), tasks * perTask);
                unused.put(reservation, unused(reservation) - used);
                parts.replaceAll((limit, part) -> part - used * reservation.sizeIn(limit));
                onReservedWorkers.add(run.job());
                tasks -= used / perTask;
            }
        }
        taken.put(run.job(), parts);
        count(run.job(), -1);
    }

    /** Gives back what the gang took from the unreserved part (1), or takes it again (-1). */
    void count(Job gang, int sign) {
        requireNonNull(taken.get(gang)).forEach((limit, part) -> free.merge(limit, sign * part, Long::sum));
    }

    /** The limits of which the gangs and the reservations together need more than there is. */
    List<WorkerLimit> overdrawn() {
        return free.keySet().stream()
                .filter(limit -> requireNonNull(free.get(limit)) < 0)
                .toList();
    }

    /** Whether stopping the gang would free some of a limit that is overdrawn. */
    boolean isInTheWay(Job gang) {
        return overdrawn().stream().anyMatch(limit -> takenBy(gang, limit) > 0);
    }

    /** When the gangs will have left room for one more, or {@link Micros#NEVER}. It is 0 if there is room already. */
    long roomAt(GangRun run, ToLongFunction<Job> endOf) {
        long at = 0;
        for (Map.Entry<WorkerLimit, Long> part : free.entrySet()) {
            WorkerLimit limit = part.getKey();
            long needed = run.width() * limit.sizeOf(run.kind()) - reservedFor(run, limit);
            if (needed > 0 && needed > part.getValue()) {
                AvailabilityProfile profile =
                        AvailabilityProfile.of(taken.keySet(), endOf, gang -> takenBy(gang, limit));
                at = Math.max(at, profile.earliestStart(needed - part.getValue()));
            }
        }
        return at;
    }

    private long takenBy(Job gang, WorkerLimit limit) {
        return requireNonNull(taken.get(gang)).getOrDefault(limit, 0L);
    }

    private long reservedFor(GangRun run, WorkerLimit limit) {
        long part = 0;
        for (AdvanceReservation reservation : overlap.reservations()) {
            if (reservation.mayBeUsedBy(run.job(), run.kind(), run.start())) {
                part += unused(reservation) * reservation.sizeIn(limit);
            }
        }
        return part;
    }

    /** A local worker is as large as its task, so one task may take the place of several reserved workers. */
    private long workersPerTask(GangRun run, AdvanceReservation reservation) {
        long most = 1;
        for (WorkerLimit limit : free.keySet()) {
            long size = reservation.sizeIn(limit);
            most = size == 0 ? most : Math.max(most, (limit.sizeOf(run.kind()) + size - 1) / size);
        }
        return most;
    }
}
