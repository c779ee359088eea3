package io.muster.policies.reservations;

import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Chooses the gangs that must stop so that each window has its workers. It chooses afresh in every decision, and stops a
 * gang only when its stop time has come, so a gang is spared if others end first.
 */
public final class Evictions {
    /** A decision comes a moment after the time that it was asked for. */
    private static final long LATENESS = 5 * Micros.SECOND;

    /** The order in which gangs are given up. */
    private enum Loss {
        EXPECTED_TO_END,
        PREEMPTIBLE_IN_TIME,
        OVERRAN_ESTIMATE,
        /** It was let into its own reservation whatever the windows after that left. */
        NAMED_A_RESERVATION,
        PREEMPTIBLE,
        OTHER
    }

    private final ReservationCalendar calendar;
    private final SchedulingContext context;
    private final Map<Job, ReservationRecord> due = new LinkedHashMap<>();
    private long wakeAt = Micros.NEVER;

    public Evictions(ReservationCalendar calendar) {
        this(calendar, calendar.overlaps());
    }

    private Evictions(ReservationCalendar calendar, List<Overlap> overlaps) {
        this.calendar = calendar;
        this.context = calendar.context();
        overlaps.forEach(this::plan);
    }

    /** A drained pool could give a queue no workers, so it stops gangs only for maintenance. */
    public static Evictions forMaintenance(ReservationCalendar calendar) {
        List<Overlap> overlaps = new ArrayList<>();
        for (Overlap overlap : calendar.overlaps()) {
            List<AdvanceReservation> maintenance = overlap.reservations().stream()
                    .filter(each -> each.record().isMaintenance())
                    .toList();
            if (!maintenance.isEmpty()) {
                overlaps.add(new Overlap(overlap.from(), overlap.to(), maintenance));
            }
        }
        return new Evictions(calendar, overlaps);
    }

    /** The gangs to stop now, each with the reservation that needs its workers. */
    public Map<Job, ReservationRecord> due() {
        return due;
    }

    public long wakeAt() {
        return wakeAt;
    }

    private void plan(Overlap overlap) {
        Predicate<GangRun> mayStay = run -> !run.job().isStopping()
                && !due.containsKey(run.job())
                && run.limitAt() > Math.max(context.now(), calendar.stopTime(run, overlap));
        WindowCapacity room = calendar.roomDuring(overlap, mayStay);
        if (room.overdrawn().isEmpty()) {
            return;
        }
        List<GangRun> candidates = calendar.running().jobs().stream()
                .filter(Evictions::canRunAgain)
                .map(GangRun::ofRunning)
                .filter(mayStay)
                .sorted(Comparator.comparing((GangRun run) -> lossOf(run, overlap))
                        .thenComparingInt(run -> run.job().priority())
                        .thenComparingLong(run -> -run.start()))
                .toList();
        for (GangRun run : fewestOf(candidates, room)) {
            long stopTime = calendar.stopTime(run, overlap);
            if (stopTime <= context.now()) {
                due.put(run.job(), latestOf(overlap));
            } else {
                wakeAt = Math.min(wakeAt, stopTime);
            }
        }
    }

    private static List<GangRun> fewestOf(List<GangRun> candidates, WindowCapacity room) {
        List<GangRun> chosen = new ArrayList<>();
        for (GangRun run : candidates) {
            if (room.isInTheWay(run.job())) {
                room.count(run.job(), 1);
                chosen.add(run);
            }
        }
        // A wide gang that was taken late may have made earlier ones needless.
        for (int index = chosen.size() - 1; index >= 0; index--) {
            Job gang = chosen.get(index).job();
            room.count(gang, -1);
            if (room.isInTheWay(gang)) {
                room.count(gang, 1);
            } else {
                chosen.remove(index);
            }
        }
        return chosen;
    }

    private Loss lossOf(GangRun run, Overlap overlap) {
        long stopTime = calendar.stopTime(run, overlap);
        JobSpec spec = run.job().spec();
        if (run.start() >= stopTime && overlap.from() > context.now()) {
            // It was started on unreserved workers, which it was given ahead of the gangs that were to go.
            return Loss.OTHER;
        }
        if (spec.preemptible()) {
            return stopTime + LATENESS >= context.now() ? Loss.PREEMPTIBLE_IN_TIME : Loss.PREEMPTIBLE;
        }
        if (!calendar.runsInto(run, overlap)) {
            return Loss.EXPECTED_TO_END;
        }
        Duration estimate = spec.timeLimit() == null ? spec.estimate() : null;
        if (estimate != null && run.start() + Micros.of(estimate) <= stopTime) {
            return Loss.OVERRAN_ESTIMATE;
        }
        return spec.reservation() == null ? Loss.OTHER : Loss.NAMED_A_RESERVATION;
    }

    /** A job's record has room for only so many attempts, and no reservation is worth losing a job. */
    private static boolean canRunAgain(Job gang) {
        return gang.isCopy() || gang.record().roomForCopies() > 0;
    }

    private static ReservationRecord latestOf(Overlap overlap) {
        return Collections.max(
                        overlap.reservations(),
                        Comparator.comparingLong(
                                each -> each.windowAt(overlap.from()).from()))
                .record();
    }
}
