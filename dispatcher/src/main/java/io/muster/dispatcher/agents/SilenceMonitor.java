package io.muster.dispatcher.agents;

import io.muster.api.Micros;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.Jobs;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.TaskPlacement;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the gangs in which no rank has printed for the job's {@code silenceLimit}.
 *
 * <p>Each agent reports how long its task has been silent, which gives a period that ends when the report arrives. A
 * gang is silent only where the periods of all its ranks overlap. So a missing or old report can delay the verdict but
 * not cause it, and output that is dropped or not yet stored counts like any other.
 */
final class SilenceMonitor {
    private record Period(String task, long from, long to) {}

    private final Map<String, Period> byWorker = new ConcurrentHashMap<>();

    /** {@code now} is in microseconds, by a monotonic clock. */
    void record(String worker, String task, long silentMicros, long now) {
        byWorker.put(worker, new Period(task, now - silentMicros, now));
    }

    /** Whether the running attempt has reached its limit, and has not yet been told to stop. */
    boolean hasReachedLimit(JobRecord job, AttemptRecord attempt) {
        Duration limit = job.spec().silenceLimit();
        if (limit == null || attempt.outcome() != null) {
            return false;
        }
        long from = Long.MIN_VALUE;
        long to = Long.MAX_VALUE;
        for (int rank = 0; rank < attempt.placements().size(); rank++) {
            TaskPlacement placement = attempt.placements().get(rank);
            // A worker that is lost without stopping its gang had finished its task.
            if (!placement.wasLost()) {
                Period period = byWorker.get(placement.worker());
                if (period == null || !period.task().equals(new AssignedTask(job, attempt, rank).key())) {
                    return false;
                }
                from = Math.max(from, period.from());
                to = Math.min(to, period.to());
            }
        }
        return to - from >= Micros.of(limit);
    }

    void retainRunning(Jobs jobs) {
        byWorker.keySet().removeIf(worker -> jobs.taskOn(worker).isEmpty());
    }
}
