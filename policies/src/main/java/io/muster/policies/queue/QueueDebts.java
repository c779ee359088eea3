package io.muster.policies.queue;

import io.muster.policies.model.SchedulingContext;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Says which queues are owed time in a pool with time slices, as BOINC's short-term debt does for its projects.
 *
 * <p>A queue's <em>service</em> is the worker time that it has had, divided by its weight. Unlike fair share's usage, it
 * counts only while jobs wait. A queue that arrives begins level with the others, so it gets its share at once, and
 * does not take the whole pool until it has caught up. Nothing here is stored, so a new leader begins with all level.
 */
public final class QueueDebts {
    private final String pool;
    private final long slice;
    private final SchedulingContext context;
    private final Map<String, Double> service = new HashMap<>();
    private long countedUntil;
    private long mostHeld;

    public QueueDebts(String pool, long slice, SchedulingContext context) {
        this.pool = pool;
        this.slice = slice;
        this.context = context;
    }

    /** Adds the time since the last call. It must be called before the workers that a queue holds change. */
    public void count() {
        long span = context.now() - countedUntil;
        countedUntil = context.now();
        service.replaceAll((queue, before) -> before + (double) heldBy(queue) * span / weightOf(queue));
    }

    /** Takes the queues that now have waiting jobs, and those that have running ones. */
    public void update(Set<String> waiting, Set<String> running) {
        count();
        if (waiting.isEmpty()) {
            service.clear();
            mostHeld = 0;
            return;
        }
        double level = Math.max(leastOf(waiting), leastOf(running));
        // A queue that leaves keeps its excess, or else it could shed that by submitting one job at a time.
        service.entrySet()
                .removeIf(queue -> queue.getValue() <= level
                        && !waiting.contains(queue.getKey())
                        && !running.contains(queue.getKey()));
        waiting.forEach(queue -> service.putIfAbsent(queue, level));
        running.forEach(queue -> service.putIfAbsent(queue, level));
        limitCredit(waiting, running);
    }

    /** The worker time that the queue has had, weighted by the workers' sizes. Only differences have a meaning. */
    public double usage(String queue) {
        return service.getOrDefault(queue, 0.0) * weightOf(queue);
    }

    /** How long a queue is taken to keep the workers that it holds. */
    public long typicalTurn() {
        return Math.min(slice, context.history().typicalRunTime());
    }

    /** The queue's service if it held this much for one more turn. The queue with the least goes first. */
    public double serviceWith(String queue, long held) {
        return (usage(queue) + (double) held * typicalTurn()) / weightOf(queue);
    }

    /** A queue that gets all that it asks for may fall behind by what two turns can make up, and no further. */
    private void limitCredit(Set<String> waiting, Set<String> running) {
        mostHeld = Math.max(mostHeld, running.stream().mapToLong(this::heldBy).sum());
        double lightest =
                service.keySet().stream().mapToDouble(this::weightOf).min().orElseThrow();
        double least = leastOf(waiting) - 2.0 * mostHeld * slice / lightest;
        service.replaceAll((queue, own) -> Math.max(own, least));
    }

    private double leastOf(Set<String> queues) {
        return queues.stream()
                .filter(service::containsKey)
                .mapToDouble(queue -> service.getOrDefault(queue, 0.0))
                .min()
                .orElse(0);
    }

    private long heldBy(String queue) {
        return context.history().usage(pool, queue).held();
    }

    private double weightOf(String queue) {
        return context.fairShare().queue(queue).weight();
    }
}
