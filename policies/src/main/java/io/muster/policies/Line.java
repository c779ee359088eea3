package io.muster.policies;

import static java.util.Objects.requireNonNull;

import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Waiting jobs in a fixed order, filed by width so that a search for one that fits never walks past those that do not. */
final class Line {
    private final StartOrder order;
    private final NavigableMap<Integer, NavigableSet<Job>> byWidth = new TreeMap<>();
    private @Nullable Job first;
    private long firstSince;

    Line(StartOrder order) {
        this.order = order;
    }

    boolean isEmpty() {
        return byWidth.isEmpty();
    }

    void add(Job job) {
        byWidth.computeIfAbsent(job.width(), width -> new TreeSet<>(order)).add(job);
    }

    boolean remove(Job job) {
        NavigableSet<Job> alike = byWidth.get(job.width());
        boolean found = alike != null && alike.remove(job);
        if (alike != null && alike.isEmpty()) {
            byWidth.remove(job.width());
        }
        return found;
    }

    /** Through the jobs that are at most this wide. Those that it has passed may be removed meanwhile. */
    Cursor cursor(int widest, long now) {
        Cursor cursor = new Cursor();
        byWidth.headMap(widest, true).values().forEach(alike -> cursor.heads.add(alike.first()));
        Job head = cursor.heads.peek();
        if (head != null && !head.equals(first)) {
            first = head;
            firstSince = now;
        }
        return cursor;
    }

    /** How long this job has been the first of the line; 0 for any other. */
    long timeAtFront(Job job, long now) {
        return job.equals(first) ? now - firstSince : 0;
    }

    /** One walk through the line. */
    final class Cursor {
        /** The next job of each width. */
        private final PriorityQueue<Job> heads = new PriorityQueue<>(order);

        /** Wider jobs are passed over for good. */
        @Nullable
        Job peek(int widest) {
            while (!heads.isEmpty() && heads.element().width() > widest) {
                heads.remove();
            }
            return heads.peek();
        }

        /** Moves past the job, if it is the next of its width. */
        void pass(Job job) {
            Job next =
                    heads.remove(job) ? requireNonNull(byWidth.get(job.width())).higher(job) : null;
            if (next != null) {
                heads.add(next);
            }
        }
    }
}
