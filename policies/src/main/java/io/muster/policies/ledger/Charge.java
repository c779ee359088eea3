package io.muster.policies.ledger;

import io.muster.api.Micros;
import io.muster.policies.facts.ArraySummary;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.facts.WorkerCause;
import io.muster.policies.facts.WorkerRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An interval of worker time on one account. An interval that is still open ends at {@link Micros#NEVER}. */
public record Charge(Account account, Kind kind, long from, long to, int workers) {
    /** There is no charge for idle time, which is the lease time that is neither busy nor overhead. */
    public enum Kind {
        READY,
        OVERHEAD,
        /** Overhead that costs nothing, because the worker had no machine. */
        UNSCHEDULED,
        BUSY,
        /** The rest of the minimum billed time. All of it is charged at {@code from}. */
        TOP_UP,
        /** Idle time that was kept for a queue. It is part of its pool's lease time, as busy time is. */
        RESERVED
    }

    public static List<Charge> of(WorkerRecord worker) {
        Account pool = Account.ofPool(worker.pool(), worker.kind().shape(), worker.pricePerHour());
        long readyAt = Math.min(worker.readyAt(), worker.releasedAt());
        List<Charge> charges = new ArrayList<>();
        long billedFrom = Math.min(worker.billedFrom(), worker.goneAt());
        if (billedFrom > worker.requestedAt()) {
            charges.add(new Charge(pool, Kind.UNSCHEDULED, worker.requestedAt(), billedFrom, 1));
        }
        charges.add(new Charge(pool, Kind.OVERHEAD, Math.min(billedFrom, readyAt), readyAt, 1));
        charges.add(new Charge(pool, Kind.READY, readyAt, worker.releasedAt(), 1));
        charges.add(new Charge(pool, Kind.OVERHEAD, Math.max(billedFrom, worker.releasedAt()), worker.goneAt(), 1));
        long shortfall = worker.minimumBilled() - (worker.goneAt() - billedFrom);
        // No provider bills a worker that it refused to make, or found no machine for.
        if (worker.hasGone()
                && shortfall > 0
                && !worker.isUnscheduled()
                && worker.cause().reason() != WorkerCause.Reason.LEASE_REFUSED) {
            charges.add(new Charge(pool, Kind.TOP_UP, worker.goneAt(), worker.goneAt() + shortfall, 1));
        }
        return charges;
    }

    /** Adds the busy time of an element to the summary, or with a {@code sign} of -1 takes it away. */
    public static ArraySummary plusBusy(ArraySummary summary, JobRecord element, int sign) {
        ArraySummary sum = summary;
        for (AttemptRecord attempt : element.attempts()) {
            for (Charge charge : of(element.submission(), attempt, List.of())) {
                sum = sum.plusBusy(
                        charge.account().pricePerHour(),
                        sign * charge.within(0, Micros.NEVER).busy());
            }
        }
        long duplicated = duplicated(element, Micros.NEVER);
        return duplicated == 0 ? sum : sum.plusDuplicated(sign * duplicated);
    }

    /** The worker time, up to {@code now}, in which the job's speculative copies ran beside their originals. */
    public static long duplicated(JobRecord job, long now) {
        long sum = 0;
        for (int next = 1; next < job.attempts().size(); next++) {
            AttemptRecord original = job.attempts().get(next - 1);
            AttemptRecord copy = job.attempts().get(next);
            if (copy.isCopy() && !original.isCopy()) {
                long until = Math.min(now, Math.min(original.endedAt(), copy.endedAt()));
                sum += Math.max(0, until - copy.startedAt()) * copy.placements().size();
            }
        }
        return sum;
    }

    /** A job holds each of its workers until its last task ends, or until the worker is lost. */
    public static List<Charge> of(Submission job, AttemptRecord attempt, List<String> costLabels) {
        Map<String, String> labels = new HashMap<>(job.spec().labels());
        labels.keySet().retainAll(costLabels);
        List<Charge> charges = new ArrayList<>();
        List<TaskPlacement> placements = attempt.placements();
        int first = 0;
        for (int next = 1; next <= placements.size(); next++) {
            TaskPlacement placement = placements.get(first);
            if (next == placements.size() || !isChargedAlike(placement, placements.get(next))) {
                Account account = new Account(
                        attempt.pool(), attempt.shape(), placement.pricePerHour(), job.queue(), job.user(), labels);
                charges.add(new Charge(
                        account,
                        Kind.BUSY,
                        attempt.startedAt(),
                        Math.min(placement.lostAt(), attempt.endedAt()),
                        next - first));
                first = next;
            }
        }
        return charges;
    }

    /** The queue and the user who made a reservation pay for its unused time. */
    public static List<Charge> of(ReservationRecord reservation, List<ReservationRecord.Unused> unused) {
        return unused.stream()
                .map(idle -> new Charge(
                        new Account(
                                reservation.pool(),
                                reservation.shape(),
                                idle.pricePerHour(),
                                reservation.queue(),
                                reservation.user(),
                                Map.of()),
                        Kind.RESERVED,
                        idle.from(),
                        idle.to(),
                        idle.workers()))
                .toList();
    }

    private static boolean isChargedAlike(TaskPlacement one, TaskPlacement other) {
        return one.lostAt() == other.lostAt() && one.pricePerHour().compareTo(other.pricePerHour()) == 0;
    }

    /** The part of an open charge that lies in [start, end). */
    public Charge clippedTo(long start, long end) {
        return new Charge(account, kind, Math.max(from, start), Math.min(to, end), workers);
    }

    /** The charge that cancels this one, for taking back a part that was posted with {@link #clippedTo}. */
    public Charge reversed() {
        return new Charge(account, kind, from, to, -workers);
    }

    /** The part of this charge that falls in [start, end). */
    public Usage within(long start, long end) {
        long length = Math.max(0, Math.min(to, end) - Math.max(from, start)) * workers;
        return switch (kind) {
            case READY -> Usage.leased(length);
            case OVERHEAD -> new Usage(length, 0, length, 0, 0);
            case UNSCHEDULED -> new Usage(length, 0, length, length, 0);
            case BUSY -> Usage.busy(length);
            case RESERVED -> new Usage(0, 0, 0, 0, 0, length);
            case TOP_UP -> start <= from && from < end ? new Usage(0, 0, 0, 0, to - from) : Usage.NONE;
        };
    }
}
