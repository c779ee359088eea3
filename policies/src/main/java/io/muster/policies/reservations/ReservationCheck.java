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
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether a pool can keep a new reservation, and if it cannot, looks for a later start at which it could. */
public final class ReservationCheck {
    private static final int MAX_RESERVATIONS = 100;
    private static final int MAX_TRIES = 200;

    /** The check runs on the scheduler's thread. It tries no later start once it has taken this many steps. */
    private static final long MAX_STEPS = 2_000_000;

    private static final long MINUTE = 60 * Micros.SECOND;

    /** {@code delay} is how much later the reservation must begin to avoid it, or {@link Micros#NEVER}. */
    private record Obstacle(String cause, long delay) {}

    private final ReservationCalendar calendar;
    private final SchedulingContext context;
    private final Collection<ReservationCalendar> allCalendars;
    private final SchedulerSettings settings;

    /** How often a reservation or a gang has been looked at. */
    private long steps;

    private ReservationCheck(
            ReservationCalendar calendar, Collection<ReservationCalendar> allCalendars, SchedulerSettings settings) {
        this.calendar = calendar;
        this.context = calendar.context();
        this.allCalendars = allCalendars;
        this.settings = settings;
    }

    /** {@code allCalendars} are needed because a queue's quota covers every pool. */
    public static Optional<String> refusal(
            ReservationRecord wanted,
            ReservationCalendar calendar,
            Collection<ReservationCalendar> allCalendars,
            SchedulerSettings settings) {
        AdvanceReservation reservation = calendar.prepare(wanted);
        return Optional.ofNullable(reservation.unsupported())
                .or(() -> Optional.ofNullable(ReservationRules.whyTooLarge(reservation, settings)))
                .or(() -> calendar.all().size() < MAX_RESERVATIONS
                        ? Optional.empty()
                        : Optional.of("pool " + wanted.pool() + " has " + MAX_RESERVATIONS
                                + " reservations, which is the most that a pool may have"))
                .or(() -> new ReservationCheck(calendar, allCalendars, settings).refusalByTime(wanted));
    }

    private Optional<String> refusalByTime(ReservationRecord wanted) {
        Obstacle first = obstacleTo(wanted);
        Obstacle obstacle = first;
        ReservationRecord later = wanted;
        for (int tries = 0; tries < MAX_TRIES && obstacle != null; tries++) {
            if (obstacle.delay > ReservedTimes.LONGEST || steps > MAX_STEPS) {
                break;
            }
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
        Overlap clash = firstClash(wanted, all, each -> ReservationRules.clashes(wanted, each, calendar.limits()));
        if (clash != null) {
            return new Obstacle(ReservationRules.describeClash(wanted, clash), delayToAvoid(wanted, clash));
        }
        Obstacle quota = lackOfQuota(wanted);
        if (quota != null) {
            return quota;
        }
        Overlap held = first(wanted, all, ReservationCalendar.HORIZON, each -> gangsInTheWay(wanted, each) != null);
        return held == null ? lackOfTime(wanted) : gangsInTheWay(wanted, held);
    }

    private @Nullable Obstacle lackOfQuota(AdvanceReservation wanted) {
        String queue = wanted.record().queue();
        List<AdvanceReservation> ofQueue = Stream.concat(
                        allCalendars.stream()
                                .flatMap(pool -> pool.inForce().stream())
                                .filter(each -> queue != null
                                        && queue.equals(each.record().queue())),
                        Stream.of(wanted))
                .toList();
        Overlap over = firstClash(
                wanted, ofQueue, each -> ReservationRules.exceededQuota(each.reservations(), settings) != null);
        if (over == null) {
            return null;
        }
        int workers = over.reservations().stream()
                .mapToInt(each -> each.record().workers())
                .sum();
        return new Obstacle(
                "with the queue's other reservations it needs " + workers + " workers at " + Overlap.format(over.from())
                        + ", but " + ReservationRules.exceededQuota(over.reservations(), settings),
                delayToAvoid(wanted, over));
    }

    /** There is nothing to search for if the reservations would fit even all at once. */
    private @Nullable Overlap firstClash(
            AdvanceReservation wanted, List<AdvanceReservation> all, Predicate<Overlap> clashes) {
        return clashes.test(new Overlap(context.now(), Micros.NEVER, all))
                ? first(wanted, all, ReservedTimes.LONGEST, clashes)
                : null;
    }

    /** Tests only the earliest overlap of each combination of reservations that has the wanted one. */
    private @Nullable Overlap first(
            AdvanceReservation wanted, List<AdvanceReservation> all, long horizon, Predicate<Overlap> test) {
        Set<List<AdvanceReservation>> tested = new HashSet<>();
        long from = Math.max(context.now(), nextStartOf(wanted.record()));
        return Overlap.findWith(wanted, all, from, horizon, each -> {
            steps += all.size();
            return tested.add(each.reservations()) && test.test(each);
        });
    }

    private static long delayToAvoid(AdvanceReservation wanted, Overlap clash) {
        long firstEnd = clash.reservations().stream()
                .filter(each -> !each.equals(wanted))
                .mapToLong(each -> each.windowAt(clash.from()).to())
                .reduce(Micros.NEVER, Math::min);
        return firstEnd - wanted.windowAt(clash.from()).from();
    }

    private @Nullable Obstacle gangsInTheWay(AdvanceReservation wanted, Overlap overlap) {
        steps += calendar.running().jobs().size();
        Predicate<GangRun> stays = run -> stays(run, overlap);
        WindowCapacity room = calendar.roomDuring(overlap, stays);
        List<GangRun> firstToEnd = calendar.running().jobs().stream()
                .map(GangRun::ofRunning)
                .filter(stays)
                .sorted(Comparator.comparingLong(this::stoppableAt))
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
        long end = stoppableAt(last);
        String cause = "running jobs hold workers that it needs, and job "
                + last.job().id() + (isStoppable(last) ? " has a gracePeriod and " : " is not preemptible and ");
        return end == Micros.NEVER
                ? new Obstacle(cause + "has no timeLimit or estimate", Micros.NEVER)
                : new Obstacle(
                        cause + "may run until " + Overlap.format(end + last.gracePeriod()),
                        Math.max(1, end - calendar.stopTime(last, overlap)));
    }

    /** A gang that can be stopped stays only if too little time is left for its grace period. */
    private boolean stays(GangRun run, Overlap overlap) {
        return isStoppable(run)
                ? calendar.stopTime(run, overlap) < Math.min(context.now(), run.limitAt())
                : calendar.runsInto(run, overlap);
    }

    private long stoppableAt(GangRun run) {
        return isStoppable(run) ? context.now() : run.declaredEnd(context);
    }

    private static boolean isStoppable(GangRun run) {
        return run.job().spec().preemptible() || run.job().isStopping();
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
