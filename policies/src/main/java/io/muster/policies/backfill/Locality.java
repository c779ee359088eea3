package io.muster.policies.backfill;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.model.Job;
import io.muster.policies.model.LocalityWait;
import io.muster.policies.pool.PoolContext;
import io.muster.policies.status.GroupStatus;
import io.muster.policies.status.PoolStatus;
import io.muster.settings.LocalityMode;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A pool's {@code locality}: jobs prefer the workers that hold their files, and may wait briefly for busy ones. This is
 * delay scheduling (Zaharia et al., EuroSys 2010), with a delay that is bounded by the time that fetching would take.
 *
 * <p>This class keeps what outlasts a decision, and a {@link LocalityPass} makes the choices. A job begins to wait only
 * when it could have started. It has thus had its turn, and later passes serve it first.
 */
final class Locality {
    /** This bounds the work of a decision. Further jobs start at once. */
    private static final int MAX_DELAYED = 200;

    /** A job's wait as of the latest pass. {@code busy} are the holders that it waits for. */
    record Delay(LocalityWait span, List<String> busy) {
        PoolStatus.Wait describe() {
            String first = "worker " + busy.get(0);
            String holders = busy.size() == 1
                    ? first + ", which holds"
                    : first + " and " + Text.count(busy.size() - 1, "other") + ", which hold";
            return new PoolStatus.Wait(
                    PoolStatus.Reason.LOCALITY,
                    "waits for " + holders + " its files, for at most "
                            + Durations.format(Duration.ofMillis((span.until() - span.since()) / 1000))
                            + " from " + Micros.toInstant(span.since()).truncatedTo(ChronoUnit.SECONDS)
                            + ", which is what fetching them elsewhere would take");
        }
    }

    private final PoolContext pool;
    private final LocalityMode mode;
    private final long createdAt;
    private final IdleWorkers idle;
    private final WaitingFiles files;
    /** What each job would have had when it began to wait, oldest first. */
    private final Map<Job, Allocation> passedUp = new LinkedHashMap<>();

    private final Map<Job, Delay> delays = new LinkedHashMap<>();

    Locality(PoolContext pool, IdleWorkers idle) {
        this.pool = pool;
        this.idle = idle;
        this.mode = pool.settings().backfill().locality();
        this.createdAt = pool.context().now();
        this.files = new WaitingFiles(pool.context().caches());
    }

    boolean isOn() {
        return mode != LocalityMode.OFF;
    }

    void add(Job job) {
        if (isOn()) {
            files.add(job);
        }
    }

    void remove(Job job) {
        if (isOn()) {
            files.remove(job);
            passedUp.remove(job);
            delays.remove(job);
        }
    }

    WaitingFiles files() {
        return files;
    }

    /** Each pass decides afresh which jobs wait. */
    LocalityPass beginPass(FreeCapacity capacity, MachineClaims claims) {
        delays.clear();
        return new LocalityPass(this, pool, idle, capacity, claims);
    }

    /** What the jobs that have begun to wait passed up for it, oldest first. */
    List<Allocation> passedUp() {
        return passedUp.isEmpty() ? List.of() : List.copyOf(passedUp.values());
    }

    /**
     * A job does not wait if it could lose by that what was done for it: a promotion for its deadline, its route's
     * choice of this pool, workers that were reserved, leased or emptied for it, or an elastic gang's width. A copy does
     * not wait either, as its job already runs.
     */
    boolean mayWait(Job job) {
        return mode == LocalityMode.WAIT
                && (passedUp.size() < MAX_DELAYED || passedUp.containsKey(job))
                && job.dueAt() == Micros.NEVER
                && job.pool().equals(job.submission().pool())
                && job.spec().reservation() == null
                && job.nextStart().lease() == null
                && job.nextStart().growsIn() == null
                && !job.turns().hasTurn()
                && !job.isCopy()
                && job.width() == job.maxWidth()
                && !mayHaveWaitedBefore(job);
    }

    void delay(Allocation allocation, Delay delay) {
        allocation.job().nextStart().setLocalityWait(delay.span());
        passedUp.put(allocation.job(), allocation);
        delays.put(allocation.job(), delay);
    }

    /** How many idle workers of this kind the delayed jobs would need, if their holders did not come free in time. */
    int workersToKeep(WorkerKind kind) {
        int count = 0;
        for (Job job : delays.keySet()) {
            count += job.kind().equals(kind) ? job.width() : 0;
        }
        return count;
    }

    long wakeAt() {
        long first = Micros.NEVER;
        for (Delay delay : delays.values()) {
            first = Math.min(first, delay.span().until());
        }
        return first;
    }

    GroupStatus.Explainer explainer(GroupStatus.Explainer others) {
        if (delays.isEmpty()) {
            return others;
        }
        Map<String, Delay> byId = new HashMap<>();
        delays.forEach((job, delay) -> byId.put(job.id(), delay));
        return (group, job, pending, isBusy) -> {
            Delay delay = byId.get(job.id());
            return delay == null ? others.explain(group, job, pending, isBusy) : delay.describe();
        };
    }

    /** Waits are not stored, so a job that an earlier scheduler had in its queue may have used its time up. */
    private boolean mayHaveWaitedBefore(Job job) {
        JobRecord record = job.record();
        long lastEnd = record.attempts().isEmpty() ? 0 : record.lastAttempt().endedAt();
        return Math.max(job.submission().createdAt(), lastEnd) <= createdAt;
    }
}
