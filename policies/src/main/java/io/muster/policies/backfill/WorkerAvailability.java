package io.muster.policies.backfill;

import io.muster.api.Micros;
import io.muster.policies.history.RuntimeEstimate;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * When single workers are expected to be free, counting the jobs that one pass starts on them or queues for them.
 *
 * <p>A corrected estimate includes the fetches of earlier jobs, and so is far too long for a short job that has its
 * files. A job's own estimate, from the end of its own fetch, therefore counts if it is sooner and has not yet passed.
 */
final class WorkerAvailability {
    private final SchedulingContext context;
    private final Map<Worker, Long> planned = new HashMap<>();

    WorkerAvailability(SchedulingContext context) {
        this.context = context;
    }

    /** It is never if nothing is known. The workers of a gang that is stopping are usually meant for another job. */
    long freeAt(Worker worker) {
        Long afterPlans = planned.get(worker);
        Job running = worker.running();
        if (afterPlans != null || running == null) {
            return afterPlans == null ? context.now() : afterPlans;
        }
        if (running.isStopping() || isUnknown(running)) {
            return Micros.NEVER;
        }
        return Math.min(context.expectedEnd(running), ownEnd(running, running.width(), worker.filesExpectedAt()));
    }

    void plan(Allocation allocation, List<Worker> workers, long start, long fetchTime) {
        Job job = allocation.job();
        long end = isUnknown(job)
                ? Micros.NEVER
                : Math.min(
                        start + context.estimate(job, allocation.width()).runTime(),
                        ownEnd(job, allocation.width(), start + fetchTime));
        workers.forEach(worker -> planned.put(worker, end));
    }

    private long ownEnd(Job job, int width, long filesAt) {
        Duration estimate = job.spec().estimate();
        long end = estimate == null || width < job.spec().tasks() || filesAt == Micros.NEVER
                ? Micros.NEVER
                : filesAt + Micros.of(estimate);
        return end > context.now() ? end : Micros.NEVER;
    }

    private boolean isUnknown(Job job) {
        return context.estimate(job).basis() == RuntimeEstimate.Basis.UNKNOWN;
    }
}
