package io.muster.policies.reservations;

import static java.util.Objects.requireNonNull;

import io.muster.api.Text;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.status.GroupStatus;
import io.muster.policies.status.ReservationStatus;
import io.muster.policies.workers.WorkerGroup;
import io.muster.policies.workers.WorkerLimit;
import io.muster.settings.SchedulerSettings;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Describes a pool's reservations just after a decision, with whatever keeps one from being kept. */
public final class ReservationStatuses {
    private final ReservationCalendar calendar;
    private final SchedulerSettings settings;
    private final boolean isInService;
    private final long now;
    private final ReservedCapacity capacity;
    private final Map<AdvanceReservation, Map<WorkerGroup, Integer>> idle;

    public ReservationStatuses(ReservationCalendar calendar, SchedulerSettings settings, boolean isInService) {
        this.calendar = calendar;
        this.settings = settings;
        this.isInService = isInService;
        this.now = calendar.context().now();
        this.capacity = ReservedCapacity.ofDue(calendar);
        this.idle = capacity.allot(group -> group.ready().idle());
    }

    /** A reservation that has no effect, for this reason. */
    public static ReservationStatus ofUnsupported(ReservationRecord record, long now, String problem) {
        ReservedTimes.Window window = requireNonNull(record.windowAt(now));
        ReservationStatus.Phase phase =
                window.contains(now) ? ReservationStatus.Phase.ACTIVE : ReservationStatus.Phase.SCHEDULED;
        return new ReservationStatus(record, window, phase, record.workers(), 0, 0, problem);
    }

    public ReservationStatus of(AdvanceReservation reservation) {
        ReservationRecord record = reservation.record();
        if (reservation.unsupported() != null) {
            return ofUnsupported(record, now, reservation.unsupported());
        }
        ReservationStatus.Phase phase = ReservationStatus.Phase.SCHEDULED;
        int inUse = 0;
        int ready = 0;
        if (reservation.isActiveAt(now)) {
            phase = ReservationStatus.Phase.ACTIVE;
            inUse = record.isMaintenance()
                    ? stillBusy(reservation)
                    : reservation.workers() - capacity.unused(reservation);
        } else if (idle.containsKey(reservation)) {
            phase = ReservationStatus.Phase.WARMING;
        }
        if (idle.containsKey(reservation)) {
            ready = inUse
                    + idle.get(reservation).values().stream()
                            .mapToInt(count -> count)
                            .sum();
        }
        String problem = lastingProblemOf(reservation);
        if (problem == null && idle.containsKey(reservation) && ready < reservation.workers()) {
            problem = shortageOf(reservation, ready);
        } else if (problem == null && record.isMaintenance() && inUse > 0) {
            problem = "of its " + Text.count(reservation.workers(), "worker") + ", "
                    + GroupStatus.are(inUse, "still busy");
        }
        return new ReservationStatus(
                record, reservation.windowAt(now), phase, reservation.workers(), ready, inUse, problem);
    }

    private int stillBusy(AdvanceReservation maintenance) {
        WorkerLimit limit = calendar.limits().ofShapeOrPool(maintenance.record().shape());
        long open = calendar.limits().amountOf(limit) - maintenance.workers();
        return (int) Math.max(0, calendar.workers().busy(limit) - open);
    }

    private @Nullable String lastingProblemOf(AdvanceReservation reservation) {
        if (!isInService && !reservation.record().isMaintenance()) {
            return "pool " + calendar.settings().name() + " is drained, and leases no workers until it is resumed";
        }
        String tooLarge = ReservationRules.whyTooLarge(reservation, settings);
        return tooLarge != null
                ? tooLarge
                : calendar.overlaps().stream()
                        .filter(overlap -> ReservationRules.clashes(reservation, overlap, calendar.limits()))
                        .map(overlap -> ReservationRules.describeClash(reservation, overlap))
                        .findFirst()
                        .orElse(null);
    }

    /** Before a window, workers that are not ready yet are a problem only if their lease has failed or is delayed. */
    private @Nullable String shortageOf(AdvanceReservation reservation, int ready) {
        WorkerGroup group = calendar.workers().find(reservation.kind());
        String leaseProblem = group == null ? null : group.leaseProblem();
        if (leaseProblem == null && !reservation.isActiveAt(now)) {
            return null;
        }
        return "of its " + Text.count(reservation.workers(), "worker") + ", " + GroupStatus.are(ready, "ready")
                + (leaseProblem == null ? "" : " (" + leaseProblem + ")");
    }
}
