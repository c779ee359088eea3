package io.muster.policies;

import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.history.SchedulingHistory;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/**
 * The stored state that a new scheduler starts from.
 *
 * @param workers the workers that are not gone
 * @param jobs the jobs that have not ended
 * @param dependencyFailed for a waiting job and the id of one of its dependencies, whether that dependency ended
 *     without success
 * @param arrays the progress of the arrays among the jobs, by id
 * @param reservations the advance reservations that have been neither cancelled nor reported as ended, oldest first
 */
public record SchedulerSnapshot(
        Counters counters,
        Collection<WorkerRecord> workers,
        Collection<JobRecord> jobs,
        SchedulingHistory history,
        BiPredicate<JobRecord, String> dependencyFailed,
        Map<String, ArrayProgress> arrays,
        Collection<ReservationRecord> reservations) {
    /** A snapshot without advance reservations. */
    public SchedulerSnapshot(
            Counters counters,
            Collection<WorkerRecord> workers,
            Collection<JobRecord> jobs,
            SchedulingHistory history,
            BiPredicate<JobRecord, String> dependencyFailed,
            Map<String, ArrayProgress> arrays) {
        this(counters, workers, jobs, history, dependencyFailed, arrays, List.of());
    }

    /** A snapshot without arrays, in which every failed job has already had its dependants cancelled. */
    public SchedulerSnapshot(
            Counters counters,
            Collection<WorkerRecord> workers,
            Collection<JobRecord> jobs,
            SchedulingHistory history) {
        this(counters, workers, jobs, history, (job, dependency) -> false, Map.of());
    }
}
