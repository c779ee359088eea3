package io.muster.policies.pool;

import io.muster.api.Micros;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.reservations.ReservationCalendar;
import io.muster.policies.workers.WorkerGroup;
import io.muster.policies.workers.WorkerGroups;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Frees room for the leases that the provider has no room for, because the pool's other workers may be what fills it.
 *
 * <p>Spare workers of other shapes are released. And if gangs of different kinds each hold part of their workers, the
 * group that asked first goes first: the others give back all that they hold, and lease nothing for a moment.
 *
 * <p>The groups may not be competing at all, as when each waits for a node of its own. So the pause is short, spares are
 * released for a group once in a lease timeout, and a group gives way only once before its lease succeeds or fails.
 */
final class StalledLeases {
    /** Long enough for released pods to go, and for the cluster to place the waiting ones. */
    private static final long PAUSE = 30 * Micros.SECOND;

    private final WorkerGroups workers;
    private final SchedulingContext context;
    private final ReservationCalendar calendar;
    private final Map<WorkerKind, Long> gotSparesUntil = new HashMap<>();
    private final int minWorkers;

    StalledLeases(PoolContext pool) {
        this.workers = pool.workers();
        this.context = pool.context();
        this.calendar = pool.calendar();
        this.minWorkers = pool.settings().minWorkers();
    }

    /** The idle workers that no job waits for, if their room may be what a lease of another shape lacks. */
    List<Worker> sparesToRelease() {
        if (!workers.hasChoiceOfShapes()) {
            return List.of();
        }
        gotSparesUntil.values().removeIf(until -> until <= context.now());
        for (WorkerGroup group : workers.all()) {
            if (group.pending().isStalled() && group.hasWaitingJobs() && !gotSparesUntil.containsKey(group.kind())) {
                List<Worker> spares = workers.all().stream()
                        .filter(other -> !other.hasWaitingJobs() && !calendar.keeps(other.kind()))
                        .flatMap(other -> other.ready().idleInReleaseOrder())
                        .limit(Math.max(0, workers.size() - minWorkers))
                        .toList();
                if (!spares.isEmpty()) {
                    gotSparesUntil.put(
                            group.kind(),
                            context.now() + Micros.of(group.pending().timeout()));
                    return spares;
                }
            }
        }
        return List.of();
    }

    /** Pauses the leases of all groups but one if there is a standstill, and returns the groups that must give way. */
    List<WorkerGroup> groupsToGiveWay() {
        if (!workers.hasChoiceOfShapes() || workers.leasesPausedUntil() != Micros.NEVER) {
            return List.of();
        }
        List<WorkerGroup> stalled = workers.all().stream()
                .filter(WorkerGroup::holdsPartOfAGang)
                .sorted(Comparator.comparingLong(group -> group.pending().oldestRequest()))
                .toList();
        for (WorkerGroup first : stalled) {
            List<WorkerGroup> others = stalled.stream()
                    .filter(group ->
                            !group.equals(first) && !group.pending().wasAbandoned() && !calendar.keeps(group.kind()))
                    .toList();
            if (!others.isEmpty()) {
                workers.pauseLeasesFor(first, context.now() + PAUSE);
                return others;
            }
        }
        return List.of();
    }
}
