package io.muster.dispatcher.commit;

import io.muster.api.Micros;
import io.muster.dispatcher.state.HeapEstimate;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Slice;
import io.muster.policies.status.Change;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * Divides the changes of one decision into commits of a bounded size.
 *
 * <p>A leader can stop after any commit, so each must leave a state that a scheduler can resume from. A commit may end
 * after any change of a job, and after a worker is leased, released or gone. It may not end between the loss of a
 * worker and the change of the gang that ran on it.
 */
public final class CommitSplitter {

    private static final int WORKER_BYTES = 1500;
    private static final int MOST_SLICES = 300;
    private static final int BYTES_PER_TASK = 100;
    private static final int BYTES_PER_PAST_TASK = 16;

    private final List<Change> changes;
    private final int indivisible;
    private final long limit;
    private final int lastCascadeIndex;
    private int next;

    /** The first commit has at least the first {@code indivisible} changes. Each ends once it has {@code limit} bytes. */
    public CommitSplitter(List<Change> changes, int indivisible, long limit) {
        this.changes = changes;
        this.indivisible = indivisible;
        this.limit = limit;
        int last = changes.size() - 1;
        while (last >= 0 && !isPartOfCascade(changes.get(last))) {
            last--;
        }
        this.lastCascadeIndex = last;
    }

    public boolean isDone() {
        return next == changes.size();
    }

    /**
     * Returns the changes of the next commit.
     *
     * @param settledUntil the hour up to which the ledger includes open leases and attempts
     * @param maySplitCascade called only if the commit would end before all dependants of a failed job are cancelled
     */
    public List<Change> next(long settledUntil, BooleanSupplier maySplitCascade) {
        int from = next;
        long bytes = 0;
        Map<String, Integer> updates = new HashMap<>();
        Set<Account> corrected = new HashSet<>();
        BitSet superseded = new BitSet();
        while (!isDone()) {
            Change change = changes.get(next++);
            Integer earlier = change instanceof Change.OfJob ofJob
                    ? updates.remove(ofJob.job().id())
                    : null;
            if (earlier != null) {
                superseded.set(earlier);
            }
            boolean isUpdate = change instanceof Change.OfJob ofJob && ofJob.step() == Change.JobStep.UPDATED;
            if (isUpdate) {
                updates.put(((Change.OfJob) change).job().id(), next - 1 - from);
            }
            bytes += isUpdate && earlier != null ? 0 : bytesOf(change, settledUntil);
            if (change instanceof Change.OfWorker ofWorker) {
                bytes += bytesOfHours(ofWorker.worker(), settledUntil, corrected);
            }
            if (bytes >= limit
                    && next >= indivisible
                    && mayEndAfter(change)
                    && (next > lastCascadeIndex || maySplitCascade.getAsBoolean())) {
                break;
            }
        }
        // A gang that loses all its workers has an update for each, and the last one includes the others.
        return superseded.isEmpty()
                ? changes.subList(from, next)
                : IntStream.range(from, next)
                        .filter(at -> !superseded.get(at - from))
                        .mapToObj(changes::get)
                        .toList();
    }

    /** Estimates the size of the entries, events and cost records that the change produces. */
    private static long bytesOf(Change change, long settledUntil) {
        if (!(change instanceof Change.OfJob ofJob)) {
            if (change instanceof Change.OfReservation reserved) {
                return WORKER_BYTES + bytesOfUnused(reserved.closed());
            }
            return change instanceof Change.OfWorker ? WORKER_BYTES : 0;
        }
        JobRecord job = ofJob.job();
        long tasks = job.spec().tasks();
        long spec = HeapEstimate.of(job.spec())
                + HeapEstimate.ofChanges(job.submission().changes());
        if (ofJob.step() == Change.JobStep.UPDATED) {
            // A worker that was lost during an outage takes the hours since then off the job's cost records.
            long lostAt = job.runningAttempts().stream()
                    .flatMap(attempt -> attempt.placements().stream())
                    .mapToLong(TaskPlacement::lostAt)
                    .reduce(settledUntil, Math::min);
            return WORKER_BYTES + tasks * BYTES_PER_TASK + spec * ((settledUntil - lostAt) / Micros.HOUR);
        }
        // After an outage, an attempt that ends changes a cost record for each hour that was missed.
        long hours = job.latestAttempts().stream()
                .filter(AttemptRecord::hasEnded)
                .mapToLong(attempt -> Math.abs(attempt.endedAt() - settledUntil) / Micros.HOUR)
                .reduce(0, Math::max);
        // An attempt's usage takes less room in its record than on the heap.
        long usage = job.attempts().isEmpty() ? 0 : HeapEstimate.ofUsage(job.lastAttempt());
        return spec * (1 + hours) + usage + tasks * job.attempts().size() * BYTES_PER_PAST_TASK;
    }

    /** A lease that ends around an outage changes a cost record for each hour of it. Workers of one account share those. */
    private static long bytesOfHours(WorkerRecord worker, long settledUntil, Set<Account> corrected) {
        long hours =
                worker.releasedAt() == Micros.NEVER ? 0 : Math.abs(worker.releasedAt() - settledUntil) / Micros.HOUR;
        return hours > 0
                        && corrected.add(
                                Account.ofPool(worker.pool(), worker.kind().shape(), worker.pricePerHour()))
                ? hours * LedgerDelta.BUCKET_BYTES
                : 0;
    }

    /** Unused reserved time changes a slice for each of its recent minutes. */
    private static long bytesOfUnused(List<ReservationRecord.Unused> closed) {
        return closed.stream()
                .mapToLong(idle -> 2 + Math.min(MOST_SLICES, (idle.to() - idle.from()) / Slice.MINUTE))
                .map(records -> records * LedgerDelta.BUCKET_BYTES)
                .sum();
    }

    private static boolean mayEndAfter(Change change) {
        if (change instanceof Change.OfWorker ofWorker) {
            return switch (ofWorker.step()) {
                case LEASED, RELEASING, GONE -> true;
                case UPDATED, READY, LOST -> false;
            };
        }
        return change instanceof Change.OfJob || change instanceof Change.OfReservation;
    }

    private static boolean isPartOfCascade(Change change) {
        Outcome outcome = change instanceof Change.OfJob ofJob ? ofJob.job().outcome() : null;
        return outcome != null && outcome.reason() == Outcome.Reason.DEPENDENCY_FAILED;
    }
}
