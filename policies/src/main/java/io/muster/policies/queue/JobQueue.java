package io.muster.policies.queue;

import static java.util.Objects.requireNonNull;

import io.muster.policies.facts.GangRequest;
import io.muster.policies.model.Job;
import io.muster.policies.model.StartOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One queue's waiting jobs in a fixed order. Under {@link ShortestFirst}, each priority has a lane of its own, whose
 * shortest job stands for it in that order. So a short job passes only jobs of its own priority.
 */
final class JobQueue {
    private record Lane(JobIndex inOrder, @Nullable JobIndex shortestFirst) {}

    private final StartOrder order;
    private final Function<Job, GangRequest> keyOf;
    private final @Nullable ShortestFirst shortest;
    private final Map<Integer, Lane> lanes = new LinkedHashMap<>();
    private @Nullable Job first;
    private long firstSince;

    JobQueue(StartOrder order, Function<Job, GangRequest> keyOf, @Nullable ShortestFirst shortest) {
        this.keyOf = keyOf;
        this.order = order;
        this.shortest = shortest;
    }

    boolean isEmpty() {
        return lanes.isEmpty();
    }

    void add(Job job) {
        Lane lane = lanes.computeIfAbsent(
                laneOf(job),
                absent ->
                        new Lane(new JobIndex(order, keyOf), shortest == null ? null : new JobIndex(shortest, keyOf)));
        lane.inOrder.add(job);
        if (lane.shortestFirst != null) {
            requireNonNull(shortest).add(job);
            lane.shortestFirst.add(job);
        }
    }

    boolean remove(Job job) {
        Lane lane = lanes.get(laneOf(job));
        if (lane == null || !lane.inOrder.remove(job)) {
            return false;
        }
        if (lane.shortestFirst != null) {
            lane.shortestFirst.remove(job);
            requireNonNull(shortest).remove(job);
        }
        if (lane.inOrder.isEmpty()) {
            lanes.remove(laneOf(job));
        }
        return true;
    }

    /** A cursor over the jobs that are at most this wide. Jobs that it has passed may be removed while it is in use. */
    Cursor cursor(int widest, long now) {
        Cursor cursor = new Cursor();
        for (Lane lane : lanes.values()) {
            JobIndex.Cursor inOrder = lane.inOrder.cursor(widest);
            Job oldest = inOrder.peek(any -> true);
            cursor.inLanes.add(
                    lane.shortestFirst == null
                                    || oldest == null
                                    || !requireNonNull(shortest).mayBePassed(oldest)
                            ? inOrder
                            : lane.shortestFirst.cursor(widest));
        }
        Job head = cursor.peek(any -> true);
        if (head != null && !head.equals(first)) {
            first = head;
            firstSince = now;
        }
        return cursor;
    }

    /** How long this job has been first in the queue, or 0 if it is not first. */
    long timeAtFront(Job job, long now) {
        return job.equals(first) ? now - firstSince : 0;
    }

    private int laneOf(Job job) {
        return shortest == null ? 0 : job.priority();
    }

    /** A position in the queue. Its methods are those of {@link JobIndex.Cursor}, over all the lanes. */
    final class Cursor {
        private final List<JobIndex.Cursor> inLanes = new ArrayList<>(lanes.size());

        @Nullable
        Job peek(Predicate<Job> fits) {
            Job next = null;
            for (JobIndex.Cursor lane : inLanes) {
                Job head = lane.peek(fits);
                if (head != null && (next == null || order.compare(head, next) < 0)) {
                    next = head;
                }
            }
            return next;
        }

        void skipAllLike(Job job) {
            inLanes.forEach(lane -> lane.skipAllLike(job));
        }

        void skip(Job job) {
            inLanes.forEach(lane -> lane.skip(job));
        }
    }
}
