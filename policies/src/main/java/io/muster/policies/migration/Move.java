package io.muster.policies.migration;

import io.muster.api.Micros;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.history.PoolThroughput;
import io.muster.policies.history.RuntimeEstimate;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.pool.Pool;
import io.muster.policies.workers.WorkerGroup;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * What it would mean to move a running gang to workers of one kind in another pool.
 *
 * @param remaining the job's expected remaining time if it stays
 */
record Move(Job job, long remaining, Pool from, Pool to, WorkerKind kind, SchedulingContext context) {
    /** A job must meet its deadline and its time limit even if it takes this many times as long as expected. */
    private static final double MARGIN = 1.5;

    /** The time to save the checkpoint. Fetching it is taken to need as long again. */
    static long saveTime(Job job) {
        return Math.max(
                Micros.SECOND / 2,
                Math.max(job.turns().lastSaveTime(), Micros.of(job.spec().gracePeriod())));
    }

    /** Returns 0 unless the job has an estimate that can be trusted, and that it has not outlasted. */
    static long remainingTime(Job job, SchedulingContext context) {
        RuntimeEstimate whole = context.history().estimate(job.submission(), job.width());
        long done = job.turns().savedWork() * job.spec().tasks() / job.width() + job.elapsed(context.now());
        return whole.basis() == RuntimeEstimate.Basis.KNOWN ? Math.max(0, whole.runTime() - done) : 0;
    }

    boolean isCheaper() {
        return newPrice() < recordOf(0).pricePerHour().doubleValue();
    }

    /** The money that the move is expected to save. {@code released} is how many of the dear workers would really go. */
    double saving(int released) {
        long freeAt = context.now() + leaseDelay() + saveTime(job);
        double saved = IntStream.range(0, released)
                .mapToObj(this::recordOf)
                .mapToDouble(worker -> worker.pricePerHour().doubleValue()
                        * Math.max(
                                0,
                                context.now()
                                        + remaining
                                        - Math.max(freeAt, worker.billedFrom() + worker.minimumBilled())))
                .sum();
        double leased = leaseDelay()
                + saveTime(job)
                + nextAttempt((double) remaining)
                + to.idleTimeout()
                + context.history().latency(name(to)).release();
        double billed = Math.max(leased, (double) Micros.of(to.settings().minimumBilled()));
        return (saved - job.width() * newPrice() * billed) / Micros.HOUR;
    }

    /** Without the measured speed of both pools, nothing is known of when a job with a deadline would end. */
    boolean endsInTime() {
        Duration limit = job.spec().timeLimit();
        double longest = MARGIN * remaining;
        if (limit != null) {
            longest = Math.min(longest, (double) (Micros.of(limit) - job.elapsed(context.now())));
            if (nextAttempt(longest) > Micros.of(limit)) {
                return false;
            }
        }
        return job.dueAt() == Micros.NEVER
                || (isSpeedMeasured()
                        && context.now() + leaseDelay() + saveTime(job) + nextAttempt(longest) <= job.dueAt());
    }

    /** Whether the pool's minimum could keep the workers that the gang leaves. It never keeps those of a dearer shape. */
    boolean leavesPlainWorkers() {
        return Objects.equals(job.kind().shape(), from.workers().plainKind().shape());
    }

    /** The gang goes on working while its new workers start. */
    private double nextAttempt(double remainingHere) {
        double slowdown = isSpeedMeasured() ? throughputOf(to).slowdownAgainst(throughputOf(from)) : 1;
        return saveTime(job) + Math.max(0, remainingHere - leaseDelay()) * slowdown;
    }

    /** A pool that has never leased is taken to be as slow at it as the one that the gang is in. */
    private long leaseDelay() {
        WorkerGroup group = to.workers().find(kind);
        if (group != null && group.ready().idle() >= job.width()) {
            return 0;
        }
        Pool measured = context.history().latency(name(to)).leases() > 0 ? to : from;
        return context.history().latency(name(measured)).lease();
    }

    private boolean isSpeedMeasured() {
        return throughputOf(from).isMeasured() && throughputOf(to).isMeasured();
    }

    private PoolThroughput throughputOf(Pool pool) {
        return context.history().throughput(job.submission().pool(), name(pool));
    }

    private double newPrice() {
        return to.settings().shape(kind.shape()).pricePerHour().doubleValue();
    }

    private WorkerRecord recordOf(int rank) {
        return Objects.requireNonNull(job.attempt()).workerOf(rank).record();
    }

    private static String name(Pool pool) {
        return pool.settings().name();
    }
}
