package io.muster.dispatcher.state;

import io.muster.api.job.ResourceUsage;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.TaskPlacement;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The usage that the agents last reported for their running tasks. It is never stored, so a new leader learns it from
 * the next heartbeats. It holds at most one entry for each worker, and any thread may use it.
 */
public final class LiveUsage {
    private record Reported(String task, ResourceUsage usage) {}

    private final Map<String, Reported> byWorker = new ConcurrentHashMap<>();

    /** Returns the usage of one rank of any of the job's attempts, ended or not, or null if it is not known. */
    public @Nullable ResourceUsage of(JobRecord job, AttemptRecord attempt, int rank) {
        TaskPlacement placement = attempt.placements().get(rank);
        Reported reported = attempt.hasEnded() ? null : byWorker.get(placement.worker());
        boolean isCurrent = reported != null
                && reported.task().equals(AssignedTask.keyPrefix(job.submission(), attempt.number()) + rank);
        return reported != null && isCurrent ? reported.usage() : placement.usage();
    }

    /** Records the usage of the task that has this {@linkplain AssignedTask#key key}. */
    public void record(String worker, String task, ResourceUsage usage) {
        byWorker.put(worker, new Reported(task, usage));
    }

    /** Forgets the tasks that are no longer assigned to their workers. */
    public void retainRunning(Jobs jobs) {
        byWorker.entrySet()
                .removeIf(entry -> jobs.taskOn(entry.getKey())
                        .filter(assigned ->
                                assigned.key().equals(entry.getValue().task()))
                        .isEmpty());
    }
}
