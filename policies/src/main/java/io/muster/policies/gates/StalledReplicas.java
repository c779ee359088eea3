package io.muster.policies.gates;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.model.Job;
import io.muster.policies.model.SchedulingContext;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the machines that keep calling but do not end a replica that should have ended. Without this, one machine could
 * keep a job from ever ending. This gate holds no job, and is one only to hear of attempts.
 *
 * <p>The time of a stop is not stored, so a new leader gives each machine the full time again.
 */
public final class StalledReplicas implements Gate {
    /** How long a stopped replica has to save its outputs, beyond its grace period. */
    private static final long TIME_TO_SAVE = Micros.of(Duration.ofMinutes(5));

    /** Fetching and saving do not count toward a time limit, and only the agent knows how long they take. */
    private static final long TIME_FOR_TRANSFERS = Micros.HOUR;

    private final SchedulingContext context;

    /** The running replicas, each with the time since which it is known to be overdue, or else never. */
    private final Map<Job, Long> overdueSince = new LinkedHashMap<>();

    StalledReplicas(SchedulingContext context) {
        this.context = context;
    }

    /** The ids of the workers that have had their time, and must count as lost. */
    public List<String> workersToGiveUp() {
        if (overdueSince.isEmpty()) {
            return List.of();
        }
        noteOverdue();
        return overdueSince.entrySet().stream()
                .filter(replica -> giveUpAt(replica) <= context.now())
                .map(replica -> attemptOf(replica.getKey()).placements().get(0).worker())
                .toList();
    }

    @Override
    public boolean hold(Job job) {
        return false;
    }

    @Override
    public long wakeAt() {
        // The decision itself may have stopped replicas.
        noteOverdue();
        long wakeAt = Micros.NEVER;
        for (Map.Entry<Job, Long> replica : overdueSince.entrySet()) {
            wakeAt = Math.min(wakeAt, replica.getValue() == Micros.NEVER ? dueAt(replica.getKey()) : giveUpAt(replica));
        }
        return wakeAt;
    }

    @Override
    public void attemptStarted(Job job) {
        if (job.isCopy() && attemptOf(job).replica() != null) {
            overdueSince.put(job, Micros.NEVER);
        }
    }

    @Override
    public void attemptEnded(Job job) {
        if (job.isCopy()) {
            overdueSince.remove(job);
        }
    }

    private void noteOverdue() {
        long now = context.now();
        overdueSince.replaceAll((replica, since) ->
                replica.isStopping() || dueAt(replica) <= now ? Math.min(since, now) : Micros.NEVER);
    }

    private static long dueAt(Job replica) {
        Duration limit = replica.spec().timeLimit();
        return limit == null ? Micros.NEVER : attemptOf(replica).startedAt() + Micros.of(limit) + TIME_FOR_TRANSFERS;
    }

    private static long giveUpAt(Map.Entry<Job, Long> replica) {
        return replica.getValue() == Micros.NEVER
                ? Micros.NEVER
                : replica.getValue() + Micros.of(replica.getKey().spec().gracePeriod()) + TIME_TO_SAVE;
    }

    private static AttemptRecord attemptOf(Job running) {
        return requireNonNull(running.attempt()).record();
    }
}
