package io.muster.policies.model;

import io.muster.api.Micros;
import io.muster.policies.history.RuntimeEstimate;
import io.muster.policies.history.SchedulingHistory;
import io.muster.settings.FairShareSettings;

/** What scheduling reads besides the jobs and workers: the time, the fair-share settings, and the history of run times. */
public final class SchedulingContext {
    private final SchedulerClock clock;
    private final FairShareSettings fairShare;
    private final SchedulingHistory history;
    private final WorkerCaches caches;
    private final long ageing;
    private final ArrayBacklog arrayBacklog = new ArrayBacklog();
    private final ExpectedCopies expectedCopies = new ExpectedCopies();

    public SchedulingContext(
            SchedulerClock clock, FairShareSettings fairShare, SchedulingHistory history, Registry registry) {
        this.clock = clock;
        this.fairShare = fairShare;
        this.history = history;
        this.caches = new WorkerCaches(registry);
        this.ageing = Micros.of(fairShare.ageing());
    }

    public long now() {
        return clock.now();
    }

    public FairShareSettings fairShare() {
        return fairShare;
    }

    /** The ageing period: waiting this long is worth one point of priority. */
    public long ageing() {
        return ageing;
    }

    public SchedulingHistory history() {
        return history;
    }

    public WorkerCaches caches() {
        return caches;
    }

    public ArrayBacklog arrayBacklog() {
        return arrayBacklog;
    }

    public ExpectedCopies expectedCopies() {
        return expectedCopies;
    }

    public RuntimeEstimate estimate(Job job) {
        return estimate(job, job.width());
    }

    /** The expected length of the running or next attempt, which resumes after the work of the job's earlier turns. */
    public RuntimeEstimate estimate(Job job, int width) {
        return history.estimate(job.submission(), width)
                .resumedAfter(job.turns().savedWork() * job.spec().tasks() / width);
    }

    /** When a running job is expected to free its workers. */
    public long expectedEnd(Job job) {
        return job.isStopping() ? expectedEndIfStopped() : now() + estimate(job).remainingAfter(job.elapsed(now()));
    }

    /** A gang that is told to stop is expected to end at once, but its workers are not free yet. */
    public long expectedEndIfStopped() {
        return now() + 1;
    }
}
