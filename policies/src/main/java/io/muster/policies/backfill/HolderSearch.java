package io.muster.policies.backfill;

import io.muster.policies.model.Worker;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Finds the workers on which a gang would have its files soonest. It starts when the last of them is free. */
final class HolderSearch {
    /** {@code fetchTime} is for the part of the job's files that the worker lacks. */
    record Holder(Worker worker, long freeAt, long fetchTime) {}

    record Gang(List<Holder> holders, long freeAt, long fetchTime) {
        long readyAt() {
            return freeAt + fetchTime;
        }
    }

    private HolderSearch() {}

    /** Returns null if there are too few candidates. */
    static @Nullable Gang soonest(List<Holder> candidates, int width) {
        PriorityQueue<Holder> lastFreeFirst =
                new PriorityQueue<>(Comparator.comparingLong(Holder::freeAt).reversed());
        Gang best = null;
        // Each step allows a longer fetch, and keeps the workers that are then free first.
        for (Holder holder : candidates.stream()
                .sorted(Comparator.comparingLong(Holder::fetchTime).thenComparingLong(Holder::freeAt))
                .toList()) {
            lastFreeFirst.add(holder);
            if (lastFreeFirst.size() > width) {
                lastFreeFirst.remove();
            }
            long freeAt = lastFreeFirst.element().freeAt();
            if (lastFreeFirst.size() == width && (best == null || freeAt + holder.fetchTime() < best.readyAt())) {
                best = new Gang(List.copyOf(lastFreeFirst), freeAt, holder.fetchTime());
            }
        }
        return best;
    }
}
