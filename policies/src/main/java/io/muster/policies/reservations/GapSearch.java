package io.muster.policies.reservations;

import io.muster.api.Micros;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the first gap between a calendar's windows that a waiting gang fits in. Gangs that are alike share a search. */
final class GapSearch {
    /** How many windows a job may be put off by before it counts as having no gap at all. */
    private static final int MAX_POSTPONEMENTS = 100;

    /** All that a search depends on, other than the calendar and the time. */
    private record SearchKey(
            String queue,
            WorkerKind kind,
            int width,
            long start,
            long limitAt,
            long declaredEnd,
            long gracePeriod,
            boolean preemptible,
            @Nullable String reservation,
            boolean hasLostWork,
            long lead) {}

    private final ReservationCalendar calendar;
    private final Map<SearchKey, Long> starts = new HashMap<>();
    private long cachedAt;
    private long cachedVersion;

    GapSearch(ReservationCalendar calendar) {
        this.calendar = calendar;
    }

    /** The first time from the run's start on at which it could start in an empty pool, or {@link Micros#NEVER}. */
    long earliestStart(GangRun run) {
        if (run.start() >= Micros.NEVER / 2) {
            return Micros.NEVER;
        }
        SchedulingContext context = calendar.context();
        if (cachedAt != context.now() || cachedVersion != calendar.version()) {
            forget();
            cachedAt = context.now();
            cachedVersion = calendar.version();
        }
        Job job = run.job();
        SearchKey key = new SearchKey(
                job.queue(),
                run.kind(),
                run.width(),
                run.start(),
                run.limitAt(),
                run.declaredEnd(context),
                run.gracePeriod(),
                job.spec().preemptible(),
                job.spec().reservation(),
                run.longestLostAttempt() > 0,
                calendar.lead());
        return starts.computeIfAbsent(key, same -> search(job, run.kind(), run.start()));
    }

    void forget() {
        starts.clear();
    }

    private long search(Job job, WorkerKind kind, long notBefore) {
        long start = notBefore;
        for (int tries = 0; tries < MAX_POSTPONEMENTS && start < Micros.NEVER / 2; tries++) {
            GangRun run = new GangRun(job, kind, job.width(), start);
            long end = calendar.mayRunUntilStopped(run)
                    ? start
                    : Math.min(Micros.NEVER / 2, run.declaredEnd(calendar.context()));
            Overlap obstacle = Overlap.find(
                    calendar.inForce(),
                    start,
                    end + run.gracePeriod() + calendar.lead() + 1,
                    ReservationCalendar.HORIZON,
                    each -> calendar.leavesNoRoom(each, run));
            if (obstacle == null) {
                return start;
            }
            // A job may run into a window of its own queue if it starts within that window.
            start = obstacle.reservations().stream()
                    .filter(each -> each.isFor(job, kind))
                    .mapToLong(each -> each.windowAt(obstacle.from()).from())
                    .filter(from -> from > run.start())
                    .reduce(obstacle.to(), Math::min);
        }
        return Micros.NEVER;
    }
}
