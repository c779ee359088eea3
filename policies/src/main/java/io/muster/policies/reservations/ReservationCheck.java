package io.muster.policies.reservations;

import static java.util.Objects.requireNonNull;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.workers.WorkerGroup;
import io.muster.settings.SchedulerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides whether a pool can keep a new reservation, and if it cannot, looks for a later start at which it could. */
public final class ReservationCheck {
    private static final int MAX_RESERVATIONS = 100;
    private static final int MAX_TRIES = 200;
    private static final long MINUTE = 60 * Micros.SECOND;

    /** {@code delay} is how much later the reservation must begin to avoid it, or {@link Micros#NEVER}. */
    private record Obstacle(String cause, long delay) {}

    private final ReservationCalendar calendar;
    private final SchedulingContext context;

    private ReservationCheck(ReservationCalendar calendar) {
        this.calendar = calendar;
        this.context = calendar.context();
    }

    public static Optional<String> refusal(
            ReservationRecord wanted, ReservationCalendar calendar, SchedulerSettings settings) {
        AdvanceReservation reservation = calendar.prepare(wanted);
        return Optional.ofNullable(reservation.unsupported())
                .or(() -> Optional.ofNullable(ReservationRules.whyTooLarge(reservation, settings)))
                .or(() -> calendar.all().size() < MAX_RESERVATIONS
                        ? Optional.empty()
                        : Optional.of("pool " + wanted.pool() + " has " + MAX_RESERVATIONS
                                + " reservations, which is the most that a pool may have"))
                .or(() -> new ReservationCheck(calendar).refusalByTime(wanted));
    }

    private Optional<String> refusalByTime(ReservationRecord wanted) {
        Obstacle first = obstacleTo(wanted);
        Obstacle obstacle = first;
        ReservationRecord later = wanted;
        for (int tries = 0; tries < MAX_TRIES && obstacle != null && obstacle.delay <= ReservedTimes.LONGEST; tries++) {
            long start = later.times().start();
            long nextMinute = Math.floorDiv(start + obstacle.delay + MINUTE - 1, MINUTE) * MINUTE;
            later = later.withTimes(later.times().shiftedBy(nextMinute - start));
            obstacle = obstacleTo(later);
        }
        String advice =
                obstacle == null ? "; the earliest start that would work is " + Overlap.format(nextStartOf(later)) : "";
        return Optional.ofNullable(first).map(each -> each.cause + advice);
    }

    private long nextStartOf(ReservationRecord record) {
        return requireNonNull(record.windowAt(context.now())).from();
    }

    private @Nullable Obstacle obstacleTo(ReservationRecord record) {
        AdvanceReservation wanted = calendar.prepare(record);
        List<AdvanceReservation> all = new ArrayList<>(calendar.inForce());
        all.add(wanted);
        long from = Math.max(context.now(), nextStartOf(record));
        long to = record.times().period() == 0 ? wanted.windowAt(from).to() : Micros.NEVER;
        Overlap clash = Overlap.find(
                all,
                from,
                to,
                ReservedTimes.LONGEST,
                each -> ReservationRules.clashes(wanted, each, calendar.limits()));
        if (clash != null) {
            long firstEnd = clash.reservations().stream()
                    .filter(each -> !each.equals(wanted))
                    .mapToLong(each -> each.windowAt(clash.from()).to())
                    .reduce(Micros.NEVER, Math::min);
            return new Obstacle(
                    ReservationRules.describeClash(wanted, clash),
                    firstEnd - wanted.windowAt(clash.from()).from());
        }
        for (Overlap overlap : Overlap.distinct(all, from, ReservationCalendar.HORIZON)) {
            Obstacle gangs = overlap.reservations().contains(wanted) ? gangsInTheWay(wanted, overlap) : null;
            if (gangs != null) {
                return gangs;
            }
        }
        return lackOfTime(wanted);
    }

    private @Nullable Obstacle gangsInTheWay(AdvanceReservation wanted, Overlap overlap) {
        Predicate<GangRun> stays =
                run -> !run.job().spec().preemptible() && !run.job().isStopping() && calendar.runsInto(run, overlap);
        WindowRoom room = calendar.roomDuring(overlap, stays);
        List<GangRun> firstToEnd = calendar.running().jobs().stream()
                .map(GangRun::ofRunning)
                .filter(stays)
                .sorted(Comparator.comparingLong(run -> run.declaredEnd(context)))
                .toList();
        GangRun last = null;
        for (GangRun run : firstToEnd) {
            if (room.overdrawn().stream().anyMatch(limit -> wanted.sizeIn(limit) > 0) && room.isInTheWay(run.job())) {
                room.count(run.job(), 1);
                last = run;
            }
        }
        if (last == null) {
            return null;
        }
        long end = last.declaredEnd(context);
        String cause =
                "running jobs hold workers that it needs, and job " + last.job().id() + " is not preemptible and ";
        return end == Micros.NEVER
                ? new Obstacle(cause + "has no timeLimit or estimate", Micros.NEVER)
                : new Obstacle(
                        cause + "may run until " + Overlap.format(end + last.gracePeriod()),
                        Math.max(1, end - calendar.stopTime(last, overlap)));
    }

    private @Nullable Obstacle lackOfTime(AdvanceReservation wanted) {
        long left = wanted.windowAt(context.now()).from() - context.now();
        long lead = calendar.lead();
        WorkerGroup group = calendar.workers().find(wanted.kind());
        boolean isWarm =
                group != null && !calendar.keeps(wanted.kind()) && group.ready().idle() >= wanted.workers();
        if (wanted.record().isMaintenance() || lead == 0 || left >= lead || isWarm) {
            return null;
        }
        return new Obstacle(
                "it begins too soon, as its workers must be leased "
                        + Durations.format(Duration.ofSeconds((lead + Micros.SECOND - 1) / Micros.SECOND)) + " ahead",
                lead - left);
    }
}
