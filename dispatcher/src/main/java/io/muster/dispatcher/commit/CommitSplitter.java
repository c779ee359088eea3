package io.muster.dispatcher.commit;

import io.muster.api.Micros;
import io.muster.dispatcher.state.HeapEstimate;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.status.Change;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
            return change instanceof Change.OfWorker ? WORKER_BYTES : 0;
        }
        JobRecord job = ofJob.job();
        long tasks = job.spec().tasks();
        long spec = HeapEstimate.of(job.spec())
                + HeapEstimate.ofChanges(job.submission().changes());
        if (ofJob.step() == Change.JobStep.UPDATED) {
            return WORKER_BYTES + tasks * BYTES_PER_TASK;
        }
        // After an outage, an attempt that ends changes a cost record for each hour that was missed.
        long hours = job.attempts().isEmpty() || !job.lastAttempt().hasEnded()
                ? 0
                : Math.abs(job.lastAttempt().endedAt() - settledUntil) / Micros.HOUR;
        // An attempt's usage takes less room in its record than on the heap.
        long usage = job.attempts().isEmpty() ? 0 : HeapEstimate.ofUsage(job.lastAttempt());
        return spec * (1 + hours) + usage + tasks * job.attempts().size() * BYTES_PER_PAST_TASK;
    }

    private static boolean mayEndAfter(Change change) {
        if (change instanceof Change.OfWorker ofWorker) {
            return switch (ofWorker.step()) {
                case LEASED, RELEASING, GONE -> true;
                case UPDATED, READY, LOST -> false;
            };
        }
        return change instanceof Change.OfJob;
    }

    private static boolean isPartOfCascade(Change change) {
        Outcome outcome = change instanceof Change.OfJob ofJob ? ofJob.job().outcome() : null;
        return outcome != null && outcome.reason() == Outcome.Reason.DEPENDENCY_FAILED;
    }
}
