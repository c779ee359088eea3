package io.muster.policies;

import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.gates.SchedulingGates;
import io.muster.policies.model.Job;
import io.muster.policies.model.Registry;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.StartOrder;
import io.muster.policies.model.Worker;
import java.util.Comparator;
import java.util.List;

/** Fills a new scheduler with the workers and jobs of a snapshot. */
final class TakeOver {
    private TakeOver() {}

    static void adopt(
            SchedulerSnapshot snapshot,
            SchedulingContext context,
            Registry registry,
            Pools pools,
            SchedulingGates gates) {
        for (WorkerRecord record : snapshot.workers()) {
            Worker worker = new Worker(record, context.history(), context.now());
            pools.of(worker).workerLifecycle().adopt(worker);
        }
        List<Job> jobs = snapshot.jobs().stream()
                .map(Job::new)
                .sorted(StartOrder.BY_ARRIVAL)
                .toList();
        jobs.forEach(registry::add);
        gates.arrays().restore(jobs, snapshot.arrays());
        for (Job job : jobs) {
            for (AttemptRecord attempt : job.record().runningAttempts()) {
                pools.get(attempt.pool()).attempts().adopt(job, attempt);
                gates.reconsider(job);
            }
        }
        registry.workers().stream()
                .sorted(Comparator.comparingLong(Worker::number))
                .toList()
                .forEach(worker -> pools.of(worker).workerLifecycle().replaceIfShapeChanged(worker));
        // A leader may have stopped after a job failed, but before it had cancelled all the job's dependants.
        jobs.stream()
                .filter(job -> job.runners().isEmpty())
                .forEach(job -> gates.submit(
                        job, id -> job.isNew() && snapshot.dependencyFailed().test(job.record(), id)));
    }
}
