package io.muster.policies.reservations;

import io.muster.api.Micros;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservationRecord.Unused;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.model.Worker;
import io.muster.policies.status.Change;
import io.muster.policies.workers.WorkerGroup;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Measures the time in which a pool's reserved workers are ready and idle. Each reservation's record holds one open
 * interval, and a change closes it whenever the number of such workers changes, so no time is counted twice.
 *
 * <p>Unused time must be part of the idle time that is billed. So a worker counts only while it is known to exist, and
 * an interval is closed no later than the time to which a worker's loss was dated.
 */
public final class UnusedTimeMeter {
    private final ReservationCalendar calendar;
    private final long now;
    private final long certainUntil;
    private final Map<AdvanceReservation, Map<WorkerGroup, Integer>> idle;

    /** All the workers that were counted as unused existed at least until {@code certainUntil}. */
    public UnusedTimeMeter(ReservationCalendar calendar, long certainUntil) {
        this.calendar = calendar;
        this.now = calendar.context().now();
        this.certainUntil = certainUntil;
        this.idle =
                ReservedCapacity.ofDue(calendar).allot(group -> group.ready().idle());
    }

    /** The record's open intervals, ended at this time. */
    public static List<Unused> closed(ReservationRecord record, long at) {
        return record.unused().stream()
                .filter(open -> open.from() < at)
                .map(open -> new Unused(open.pricePerHour(), open.workers(), open.from(), Math.min(at, open.to())))
                .toList();
    }

    /** Brings each reservation's record up to date, and reports those that have changed. */
    public void update(Consumer<Change.OfReservation> changes) {
        for (AdvanceReservation reservation : calendar.all()) {
            ReservationRecord before = reservation.record();
            List<Worker> workers = reservation.isActiveAt(now) ? idleWorkersOf(reservation) : List.of();
            if (isUnchanged(before.unused(), workers)) {
                continue;
            }
            // The workers that remain have been idle since the old interval's end, unless they came free later.
            long from = before.unused().isEmpty() || workers.size() > countOf(before.unused())
                    ? now
                    : Math.max(certainUntil, before.unused().get(0).from());
            ReservedTimes.Window window = reservation.windowAt(now);
            long since = workers.stream().mapToLong(Worker::changedAt).reduce(Math.max(from, window.from()), Math::max);
            List<Unused> open = new ArrayList<>();
            countByPrice(workers).forEach((price, count) -> open.add(new Unused(price, count, since, window.to())));
            reservation.update(before.withUnused(open));
            changes.accept(new Change.OfReservation(
                    Change.ReservationStep.UPDATED, reservation.record(), closed(before, certainUntil)));
        }
    }

    private boolean isUnchanged(List<Unused> open, List<Worker> workers) {
        Map<BigDecimal, Integer> counted = new TreeMap<>();
        open.forEach(each -> counted.put(each.pricePerHour(), each.workers()));
        return counted.equals(countByPrice(workers))
                && (open.isEmpty() || (certainUntil == now && now < open.get(0).to()));
    }

    private List<Worker> idleWorkersOf(AdvanceReservation reservation) {
        List<Worker> workers = new ArrayList<>();
        Map<WorkerGroup, Integer> givenBefore = new HashMap<>();
        for (Map.Entry<AdvanceReservation, Map<WorkerGroup, Integer>> share : idle.entrySet()) {
            if (share.getKey().equals(reservation)) {
                share.getValue()
                        .forEach((group, count) -> group.ready()
                                .idleInReleaseOrder()
                                .filter(worker -> worker.unconfirmedSince() == Micros.NEVER)
                                .skip(givenBefore.getOrDefault(group, 0))
                                .limit(count)
                                .forEach(workers::add));
                break;
            }
            share.getValue().forEach((group, count) -> givenBefore.merge(group, count, Integer::sum));
        }
        return workers;
    }

    private static Map<BigDecimal, Integer> countByPrice(List<Worker> workers) {
        Map<BigDecimal, Integer> counts = new TreeMap<>();
        workers.forEach(worker -> counts.merge(worker.record().pricePerHour(), 1, Integer::sum));
        return counts;
    }

    private static int countOf(List<Unused> open) {
        return open.stream().mapToInt(Unused::workers).sum();
    }
}
