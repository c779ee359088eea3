package io.muster.policies.backfill;

import static java.util.stream.Collectors.toSet;

import io.muster.api.Micros;
import io.muster.policies.facts.Submission;
import io.muster.policies.model.Job;
import io.muster.policies.queue.ShortestFirst;
import io.muster.policies.status.GroupStatus;
import io.muster.policies.status.Load;
import io.muster.policies.status.PendingStatus;
import io.muster.policies.status.PoolStatus.Reason;
import io.muster.policies.status.PoolStatus.Wait;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Explains a job's wait under backfill from what the latest pass did with it.
 *
 * @param awaitingWorkers by job id, the width for which workers are awaited
 * @param holder the id of the job that holds the reservation
 * @param shorterHolder the holder, if the pool lets shorter jobs go first
 */
record BackfillReasons(
        Map<String, Integer> awaitingWorkers,
        Set<String> preempting,
        @Nullable String holder,
        int busy,
        int capacity,
        @Nullable Submission shorterHolder)
        implements GroupStatus.Explainer {
    static BackfillReasons of(PassResult pass, int busy, int capacity, boolean shortestFirst) {
        Job blocked = pass.blockedJob();
        return new BackfillReasons(
                pass.awaitingWorkers().stream()
                        .collect(Collectors.toMap(each -> each.job().id(), Allocation::width, Math::max)),
                idsOf(pass.preempting()),
                blocked == null ? null : blocked.id(),
                busy,
                capacity,
                blocked != null && shortestFirst && !blocked.isPromoted() ? blocked.submission() : null);
    }

    @Override
    public Wait explain(GroupStatus group, Submission submission, PendingStatus pending, Predicate<String> isBusy) {
        String job = submission.id();
        int width = awaitingWorkers.getOrDefault(job, submission.spec().fewestTasks());
        Load load = group.load();
        String needs = group.describeWorkers(width) + "; ";
        String full = group.fullLimit() != null
                ? "other jobs hold too much of " + group.fullLimit()
                : Math.min(busy, capacity) + " of the pool's " + capacity + " " + (busy == 1 ? "is" : "are") + " busy";
        if (preempting.contains(job)) {
            return new Wait(Reason.PREEMPTING, needs + "gangs are being stopped that will free them");
        }
        if (awaitingWorkers.containsKey(job) && load.leasing() == 0) {
            return new Wait(
                    Reason.WORKERS_BUSY, needs + full + ", and waiting for some is expected to cost less than a lease");
        }
        if (load.backingOff() && !awaitingWorkers.containsKey(job)) {
            return group.backingOff(width);
        }
        if (job.equals(holder)) {
            return new Wait(
                    Reason.WORKERS_BUSY, needs + full + ", and it holds the reservation for those that come free");
        }
        if (!awaitingWorkers.containsKey(job) && isPassedByHolder(submission)) {
            return new Wait(
                    Reason.OTHERS_FIRST,
                    needs + full + ", and the later job " + holder
                            + " goes first because it is expected to be shorter; none does after "
                            + Micros.toInstant(submission.waitsFrom() + ShortestFirst.LIMIT)
                                    .truncatedTo(ChronoUnit.SECONDS));
        }
        return awaitingWorkers.containsKey(job) || holder == null
                ? new Wait(Reason.WAITING_FOR_WORKERS, group.describeNeed(width) + group.leaseProblemNote())
                : new Wait(
                        Reason.OTHERS_FIRST,
                        needs + full + ", and job " + holder + " holds the reservation for those that come free");
    }

    private boolean isPassedByHolder(Submission job) {
        return shorterHolder != null
                && shorterHolder.queue().equals(job.queue())
                && shorterHolder.spec().priority() == job.spec().priority()
                && shorterHolder.arrival() > job.arrival()
                && shorterHolder.waitsFrom() >= job.waitsFrom();
    }

    private static Set<String> idsOf(List<Job> jobs) {
        return jobs.stream().map(Job::id).collect(toSet());
    }
}
