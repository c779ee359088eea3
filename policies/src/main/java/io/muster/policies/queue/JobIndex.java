package io.muster.policies.queue;

import static java.util.Objects.requireNonNull;

import io.muster.policies.facts.GangRequest;
import io.muster.policies.model.Job;
import io.muster.policies.model.StartOrder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.PriorityQueue;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Waiting jobs in a fixed order. They are indexed by request, so a search for a job that fits skips all those with a
 * request that does not.
 */
final class JobIndex {
    private final StartOrder order;
    private final Function<Job, GangRequest> keyOf;
    private final Map<GangRequest, NavigableSet<Job>> byRequest = new LinkedHashMap<>();

    JobIndex(StartOrder order, Function<Job, GangRequest> keyOf) {
        this.keyOf = keyOf;
        this.order = order;
    }

    boolean isEmpty() {
        return byRequest.isEmpty();
    }

    void add(Job job) {
        byRequest
                .computeIfAbsent(keyOf.apply(job), request -> new TreeSet<>(order))
                .add(job);
    }

    boolean remove(Job job) {
        NavigableSet<Job> same = byRequest.get(keyOf.apply(job));
        boolean found = same != null && same.remove(job);
        if (same != null && same.isEmpty()) {
            byRequest.remove(keyOf.apply(job));
        }
        return found;
    }

    /** A cursor over the jobs that are at most this wide. Jobs that it has passed may be removed while it is in use. */
    Cursor cursor(int widest) {
        Cursor cursor = new Cursor();
        byRequest.forEach((request, same) -> {
            if (request.minTasks() <= widest) {
                cursor.heads.add(same.first());
            }
        });
        return cursor;
    }

    /** A position in the order. */
    final class Cursor {
        /** The next job of each request. */
        private final PriorityQueue<Job> heads = new PriorityQueue<>(order);

        /** Returns the next job that fits. A request that does not fit is dropped from this cursor. */
        @Nullable
        Job peek(Predicate<Job> fits) {
            while (!heads.isEmpty() && !fits.test(heads.element())) {
                heads.remove();
            }
            return heads.peek();
        }

        void skipAllLike(Job job) {
            heads.removeIf(head -> keyOf.apply(head).equals(keyOf.apply(job)));
        }

        /** Moves past the job, if it is the next with its request. */
        void skip(Job job) {
            Job next = heads.remove(job)
                    ? requireNonNull(byRequest.get(keyOf.apply(job))).higher(job)
                    : null;
            if (next != null) {
                heads.add(next);
            }
        }
    }
}
