package io.muster.policies.backfill;

import io.muster.policies.model.Job;
import io.muster.policies.model.Lists;
import io.muster.policies.queue.FairShareQueue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** Chooses the jobs that a pass tries to backfill, and the order in which it tries them. */
final class BackfillCandidates {
    /** Jobs of one queue and priority share a position. */
    private record Candidate(Job job, int position, long runTime) {}

    private BackfillCandidates() {}

    /**
     * Keeps the queue's order, but puts the shortest first within one queue and priority, as that fills a gap best. The
     * jobs that do not compete with the holder have a search depth of their own, so that a backlog cannot hide them.
     */
    static List<Job> among(
            FairShareQueue.FairShareIterator order,
            Predicate<Job> fits,
            Predicate<Job> competes,
            BackfillLimits backfillLimits) {
        List<Candidate> candidates = new ArrayList<>();
        Map<Object, Integer> positions = new HashMap<>();
        int[] found = new int[2];
        ToIntFunction<Job> search = job -> competes.test(job) ? 0 : 1;
        Predicate<Job> wanted = job -> found[search.applyAsInt(job)] < BackfillPass.SEARCH_DEPTH && fits.test(job);
        for (Job job = order.next(wanted); job != null; job = order.next(wanted)) {
            found[search.applyAsInt(job)]++;
            Object peers = job.isPromoted() ? job : List.of(job.queue(), job.priority());
            int position = positions.computeIfAbsent(peers, first -> candidates.size());
            candidates.add(new Candidate(job, position, backfillLimits.runTime(job, job.width())));
        }
        candidates.sort(Comparator.comparingInt(Candidate::position).thenComparingLong(Candidate::runTime));
        return Lists.map(candidates, Candidate::job);
    }
}
