package io.muster.simulator.engine;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.policies.Scheduler;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.settings.PoolSettings;
import io.muster.settings.SchedulerSettings;
import io.muster.settings.SimulatedReservation;
import io.muster.simulator.workload.WorkloadJob;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Makes the advance reservations of the pools' {@code simulated} settings, under the service's own checks. */
final class SimulatedReservations {
    private final SchedulerSettings settings;
    private final Scheduler scheduler;
    private final Collection<WorkloadJob> arrivals;
    private final List<String> made = new ArrayList<>();

    SimulatedReservations(SchedulerSettings settings, Scheduler scheduler, Collection<WorkloadJob> arrivals) {
        this.settings = settings;
        this.scheduler = scheduler;
        this.arrivals = arrivals;
    }

    void makeAll(long now) {
        for (PoolSettings pool : settings.pools().values()) {
            int number = 0;
            for (SimulatedReservation each : pool.simulated().reservations()) {
                String name = "simulated reservation " + ++number + " of pool " + pool.name();
                String id = pool.name() + "-" + number;
                ReservationRecord record = ReservationRecord.of(
                        id, pool.name(), each.shape(), each.workers(), each.queue(), timesOf(each, name, now), "", now);
                scheduler.reservations().refusal(record).ifPresent(cause -> {
                    String advice = pool.policy().isEarlyBinding() ? "; simulate with --policy backfill" : "";
                    throw new InvalidInputException(name + " cannot be kept: " + cause + advice);
                });
                scheduler.reservations().add(record);
                made.add(id);
            }
        }
    }

    /** The simulation ends with its last job, and not with its last window. */
    void cancelAll(EventLoop loop) {
        made.forEach(
                id -> loop.schedule(loop.now(), () -> scheduler.reservations().cancel(id)));
    }

    /** Repeats end with the arrivals, because they would keep a job that fits no gap waiting for ever. */
    private ReservedTimes timesOf(SimulatedReservation reservation, String name, long now) {
        long start = now + Micros.of(reservation.from());
        long until = reservation.every().isZero()
                ? Micros.NEVER
                : arrivals.stream().mapToLong(WorkloadJob::submitTime).reduce(start, Math::max) + 1;
        try {
            return new ReservedTimes(
                    start, Micros.of(reservation.duration()), Micros.of(reservation.every()), until, null);
        } catch (InvalidInputException invalid) {
            throw new InvalidInputException(name + ": " + invalid.getMessage());
        }
    }
}
