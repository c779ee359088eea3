package io.muster.policies.routing;

import io.muster.api.Text;
import io.muster.policies.history.PoolThroughput;
import io.muster.policies.model.Job;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The task stalling buffer of Jurgelevicius and Sakalauskas: up to K tasks wait for the preferred pool, and only those
 * behind them go to the next. Each further pool has a buffer of its own against all those before it.
 */
final class StallingBuffer implements RoutingRule {
    private static final String FIRST_IN_BUFFER = "it was first in the buffer for this pool";

    private final @Nullable Integer fixedSize;
    private final long waitingTasks;

    /** The tasks that this decision has left in the buffer so far. */
    private long stalled;

    StallingBuffer(@Nullable Integer fixedSize, long waitingTasks) {
        this.waitingTasks = waitingTasks;
        this.fixedSize = fixedSize;
    }

    @Override
    public Choice choose(Job job, List<PoolCandidate> candidates) {
        PoolCandidate preferred = candidates.get(0);
        if (preferred.canStart(job)) {
            return new Choice(preferred, () -> "it is the first pool that had room");
        }
        preferred.reserveFor(job);
        long position = preferred.backlog(job) + stalled + job.width();
        long buffer = 0;
        for (int index = 1; index < candidates.size(); index++) {
            PoolCandidate next = candidates.get(index);
            buffer += fixedSize == null ? measuredSize(job, candidates.subList(0, index), next) : fixedSize;
            if (preferred.backlog(job) + waitingTasks <= buffer) {
                return new Choice(preferred, () -> FIRST_IN_BUFFER, true);
            }
            if (position <= buffer) {
                break;
            }
            if (next.canStart(job)) {
                long size = buffer;
                return new Choice(
                        next,
                        () -> "pool " + preferred.name() + " was busy, and it did not fit in the buffer of "
                                + Text.count(size, "task"));
            }
            next.reserveFor(job);
        }
        stalled += job.width();
        return new Choice(preferred, () -> FIRST_IN_BUFFER);
    }

    /**
     * The buffer size K = r(1 - q), where r is how many times faster the fast pools' workers are. In q = c / (t m u), c
     * tasks have finished on either side, t is the sum of their run times, and the fast pools have m workers of rate u.
     * K is 0 until both sides have finished a task, so that the slow pool gets measured.
     */
    private static long measuredSize(Job job, List<PoolCandidate> fast, PoolCandidate slow) {
        PoolThroughput together =
                fast.stream().map(PoolCandidate::throughput).reduce(PoolThroughput.UNKNOWN, PoolThroughput::plus);
        if (!together.isMeasured() || !slow.throughput().isMeasured()) {
            return 0;
        }
        int fastWorkers =
                fast.stream().mapToInt(candidate -> candidate.capacity(job)).sum();
        double r = together.ratePerWorker() / slow.throughput().ratePerWorker();
        double q = together.plus(slow.throughput()).ratePerWorker() / (fastWorkers * together.ratePerWorker());
        return Math.max(0, Math.round(r * (1 - q)));
    }
}
