package io.muster.policies.backfill;

import io.muster.api.Micros;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Turns;
import io.muster.policies.history.RuntimeEstimate;
import io.muster.policies.model.Job;
import io.muster.policies.model.NextStart;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.pool.Action;
import io.muster.policies.pool.PoolContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Restarts preemptible elastic gangs on more workers, when no job waits for those and the restart pays.
 *
 * <p>The further workers are leased while the gang still runs, and it is stopped only once they are idle. A restart is
 * taken to cost twice the job's grace period: one to save its work, and one to load it again.
 */
final class ElasticGrowth {
    private final PoolContext pool;
    private final SchedulingContext context;

    /** The further workers of each gang that is being stopped in order to grow. They are kept until it has. */
    private final Map<Job, Allocation> stopping = new LinkedHashMap<>();

    private long wakeAt = Micros.NEVER;

    ElasticGrowth(PoolContext pool) {
        this.pool = pool;
        this.context = pool.context();
    }

    /** When a gang that did not grow in the latest plan should be looked at again. */
    long wakeAt() {
        return wakeAt;
    }

    /** Adds the restarts to {@code actions}, and returns the further workers to lease or to keep. */
    List<Allocation> plan(PassResult pass, List<Allocation> incoming, List<Action> actions) {
        wakeAt = Micros.NEVER;
        if (stopping.isEmpty() && pool.running().growable().isEmpty()) {
            return List.of();
        }
        stopping.keySet().removeIf(job -> !job.isStopping());
        List<Allocation> wanted = new ArrayList<>(stopping.values());
        if (pool.running().growable().isEmpty() || pass.claimsMachines()) {
            return wanted;
        }
        FreeCapacity capacity = new FreeCapacity(pool.workers());
        pass.awaitingWorkers().forEach(capacity::allocate);
        ReservedPass.withhold(pool, capacity, pass.awaitingWorkers());
        if (pass.blockedJob() != null) {
            capacity.allocate(Allocation.leastFor(pass.blockedJob()));
        }
        incoming.forEach(capacity::allocate);
        wanted.forEach(capacity::allocate);
        for (Job job : pool.running().growable()) {
            Allocation further = mayGrow(job) ? furtherWorkers(job, capacity) : null;
            if (further == null) {
                continue;
            }
            if (capacity.hasIdleWorkersFor(further)) {
                actions.add(new Action.Grow(job, job.width() + further.width()));
                job.nextStart().setLease(new NextStart.Lease(job.kind(), job.width() + further.width()));
                job.nextStart().setGrowsIn(pool.settings().name());
                stopping.put(job, further);
            }
            capacity.allocate(further);
            wanted.add(further);
        }
        return wanted;
    }

    /** Half of the attempts are kept for lost workers, which the job cannot do without. */
    private static boolean mayGrow(Job job) {
        int uncounted = job.submission().uncountedAttempts() + Turns.count(job.record());
        return !job.isStopping()
                && !job.spec().hold()
                && 2 * (job.record().attempts().size() - uncounted)
                        < job.record().lastAllowedAttempt() - uncounted;
    }

    private @Nullable Allocation furtherWorkers(Job job, FreeCapacity capacity) {
        int room = Math.min(capacity.obtainable(job.kind(), true), capacity.expected(job.kind()));
        if (pool.machines().anyUnsuitableFor(job)) {
            room = Math.min(room, (int)
                    pool.machines().suitableFor(job).filter(Worker::isIdle).count());
        }
        int further = Math.min(room, job.maxWidth() - job.width());
        if (further <= 0) {
            return null;
        }
        long restartCost = Math.max(Micros.SECOND, 2 * Micros.of(job.spec().gracePeriod()));
        long elapsed = job.elapsed(context.now());
        double saved = (double) remainingTime(job) * further / (job.width() + further);
        if (elapsed >= restartCost && saved > restartCost) {
            return new Allocation(job, job.kind(), further);
        }
        // A job that outlasts its estimate is expected to go on for longer, so the restart may pay later.
        long pause = elapsed < restartCost ? restartCost - elapsed : Math.max(restartCost, elapsed / 4);
        wakeAt = Math.min(wakeAt, context.now() + pause);
        return null;
    }

    /** An elastic job keeps its progress, so its earlier attempts count, as if they had run at the present width. */
    private long remainingTime(Job job) {
        double done = 0;
        for (AttemptRecord attempt : job.record().attempts()) {
            long ran = Math.min(attempt.endedAt(), context.now()) - attempt.startedAt();
            done += (double) ran * attempt.placements().size() / job.width();
        }
        RuntimeEstimate estimate = context.history().estimate(job.submission(), job.width());
        return new RuntimeEstimate(estimate.runTime(), Micros.NEVER, estimate.basis()).remainingAfter(Math.round(done));
    }
}
