package io.muster.policies.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.Micros;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Reputation;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.Turns;
import io.muster.policies.facts.WorkerCause;
import io.muster.policies.facts.WorkerRecord;
import io.muster.settings.FairShareSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the scheduler has learnt about run times, queue usage, provider delays and machines. Policies get every
 * expectation from here, and never see a job's true run time.
 */
public final class SchedulingHistory {
    private record PoolAndQueue(String pool, String queue) {}

    private record RouteAndPool(String route, String pool) {}

    private final FairShareSettings fairShare;
    private final DecayedUsage noUsage;
    private final Map<String, ProvisioningLatency> latencies = new HashMap<>();
    private final Map<RouteAndPool, PoolThroughput> throughputs = new HashMap<>();
    private BoundedMap<MachineHistory.Key, MachineHistory> machines = BoundedMap.empty();
    private BoundedMap<MachineHistory.Key, Reputation> reputations = BoundedMap.empty();
    private long restsBegun;
    private RuntimePredictor predictor = RuntimePredictor.NONE;
    private LikelyRunTimes likely = LikelyRunTimes.NONE;
    private BoundedMap<PoolAndQueue, DecayedUsage> usage = BoundedMap.empty();

    public SchedulingHistory(FairShareSettings fairShare) {
        this(fairShare, DecayedUsage.none(fairShare.halfLife()));
    }

    private SchedulingHistory(FairShareSettings fairShare, DecayedUsage noUsage) {
        this.fairShare = fairShare;
        this.noUsage = noUsage;
    }

    /** Rebuilds the history from stored jobs and workers in any state, oldest first. */
    public static SchedulingHistory of(
            FairShareSettings fairShare, Stream<JobRecord> jobs, Stream<WorkerRecord> workers) {
        SchedulingHistory history = new SchedulingHistory(fairShare);
        jobs.forEach(job -> job.attempts().forEach(attempt -> {
            history.attemptStarted(job.submission(), attempt);
            if (attempt.hasEnded()) {
                history.attemptEnded(job.submission(), attempt);
            }
            if (attempt.number() > 1 && attempt.number() == job.attempts().size()) {
                history.ranInTurns(job);
            }
        }));
        workers.forEach(worker -> {
            if (worker.readyAt() != Micros.NEVER) {
                history.workerReady(worker);
            }
            if (worker.hasGone()) {
                history.workerGone(worker);
            }
        });
        return history;
    }

    /** Returns an independent copy. This is cheap, because the large parts are immutable and shared. */
    public SchedulingHistory copy() {
        SchedulingHistory copy = new SchedulingHistory(fairShare, noUsage);
        copy.latencies.putAll(latencies);
        copy.predictor = predictor;
        copy.likely = likely;
        copy.throughputs.putAll(throughputs);
        copy.machines = machines;
        copy.reputations = reputations;
        copy.restsBegun = restsBegun;
        copy.usage = usage;
        return copy;
    }

    /** The expected run time of the job's next or running attempt, at its full width. */
    public RuntimeEstimate estimate(Submission job) {
        return predictor.estimate(job);
    }

    /** The same for an elastic job on this many workers. It is assumed to take twice as long on half as many. */
    public RuntimeEstimate estimate(Submission job, int width) {
        int tasks = job.spec().tasks();
        return width == tasks ? estimate(job) : estimate(job).scaledBy((double) tasks / width);
    }

    /** The run time by which {@code order: shortest} ranks the job. It is a mean, where {@link #estimate} is cautious. */
    public long likelyRunTime(Submission job, int width) {
        long declared = RuntimePredictor.declaredBy(job.spec());
        return declared == 0 ? estimate(job, width).runTime() : atWidth(job, width, likely.runTime(job, declared));
    }

    /** Whether anything but the mean of unrelated jobs says how long this job will run. */
    public boolean knowsRunTimeOf(Submission job) {
        return predictor.knowsOf(job);
    }

    /** The run time that the job declared, without any correction, or 0 if it declared none. */
    public long declaredRunTime(Submission job, int width) {
        long declared = RuntimePredictor.declaredBy(job.spec());
        return declared == 0 ? 0 : atWidth(job, width, (double) declared);
    }

    private static long atWidth(Submission job, int width, double runTime) {
        Duration limit = job.spec().timeLimit();
        double scaled =
                Math.min(RuntimePredictor.MAX_ESTIMATE, runTime * job.spec().tasks() / width);
        return Math.max(1, Math.min(Math.round(scaled), limit == null ? Micros.NEVER : Micros.of(limit)));
    }

    /** The recent mean run time over all jobs. */
    public long typicalRunTime() {
        return predictor.typical();
    }

    public DecayedUsage usage(String pool, String queue) {
        return requireNonNullElse(usage.get(new PoolAndQueue(pool, queue)), noUsage);
    }

    public ProvisioningLatency latency(String pool) {
        return latencies.getOrDefault(pool, ProvisioningLatency.UNKNOWN);
    }

    public PoolThroughput throughput(String route, String pool) {
        return throughputs.getOrDefault(new RouteAndPool(route, pool), PoolThroughput.UNKNOWN);
    }

    /** A machine that has never left counts as having joined at the given time. */
    public MachineHistory machine(String pool, String name, long joinedAt) {
        return requireNonNullElse(machines.get(new MachineHistory.Key(pool, name)), MachineHistory.joinedAt(joinedAt));
    }

    /** The machines that have left a pool at least once. */
    public Set<MachineHistory.Key> machines() {
        return machines.toMap().keySet();
    }

    public Reputation reputation(String pool, String machine, long now) {
        Reputation known = reputations.get(new MachineHistory.Key(pool, machine));
        return known == null || known.hasExpired(now) ? Reputation.none(pool, machine) : known;
    }

    /** Unlike the rest of the history, reputations are stored, and a new leader sets them all. */
    public void setReputation(Reputation changed) {
        Reputation before = reputation(changed.pool(), changed.machine(), changed.changedAt());
        restsBegun += changed.restsUntil() > before.restsUntil() ? 1 : 0;
        reputations = reputations.with(new MachineHistory.Key(changed.pool(), changed.machine()), changed);
    }

    /** Grows whenever a machine is rested for being outvoted. */
    public long restsBegun() {
        return restsBegun;
    }

    public void attemptStarted(Submission job, AttemptRecord attempt) {
        addUsage(job, attempt, attempt.placements().size(), attempt.startedAt());
    }

    public void attemptEnded(Submission job, AttemptRecord attempt) {
        addUsage(job, attempt, -attempt.placements().size(), attempt.endedAt());
        Outcome.Reason reason = requireNonNull(attempt.outcome()).reason();
        double partOfFullWidth =
                (double) attempt.placements().size() / job.spec().tasks();
        long runTime = Math.round((attempt.endedAt() - attempt.startedAt()) * partOfFullWidth);
        long declared = RuntimePredictor.declaredBy(job.spec());
        // Only a first attempt shows the job's full run time, because a later one may have resumed from a checkpoint.
        boolean isFullRun =
                attempt.number() == 1 && (reason == Outcome.Reason.COMPLETED || reason == Outcome.Reason.TIME_LIMIT);
        // An overrun counts however the attempt ended, or else a job could hide it by failing.
        if (declared > 0 && (isFullRun || runTime > declared)) {
            likely = likely.afterRun(job, declared, runTime);
        }
        if (isFullRun) {
            predictor = predictor.afterRun(job, runTime);
            if (attempt.routedBecause() != null) {
                throughputs.put(
                        new RouteAndPool(job.pool(), attempt.pool()),
                        throughput(job.pool(), attempt.pool()).afterAttempt(job, attempt));
            }
        }
    }

    /** A job that has completed in turns has shown its run time too. Otherwise only short jobs would be learnt from. */
    public void ranInTurns(JobRecord job) {
        long runTime = Turns.wholeRunTime(job);
        if (runTime > 0) {
            long declared = RuntimePredictor.declaredBy(job.spec());
            likely = declared == 0 ? likely : likely.afterRun(job.submission(), declared, runTime);
            predictor = predictor.afterRun(job.submission(), runTime);
        }
    }

    public void workerReady(WorkerRecord worker) {
        latencies.put(worker.pool(), latency(worker.pool()).afterLease(worker.readyAt() - worker.requestedAt()));
    }

    public void workerGone(WorkerRecord worker) {
        String name = worker.machine();
        if (name != null) {
            machines = machines.with(
                    new MachineHistory.Key(worker.pool(), name),
                    machine(worker.pool(), name, worker.requestedAt()).afterStay(worker));
        }
        if (worker.cause().reason() == WorkerCause.Reason.IDLE) {
            latencies.put(worker.pool(), latency(worker.pool()).afterRelease(worker.goneAt() - worker.releasedAt()));
        }
    }

    private void addUsage(Submission job, AttemptRecord attempt, int workers, long since) {
        usage = usage.with(
                new PoolAndQueue(attempt.pool(), job.queue()),
                usage(attempt.pool(), job.queue())
                        .withMoreHeld(workers * fairShare.weightOf(attempt.resources()), since));
    }
}
