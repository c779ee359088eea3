package io.muster.policies;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobState;
import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.gates.SchedulingGates;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.Registry;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.status.Change;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/**
 * The part of a {@link Scheduler} that takes users' changes of jobs. The caller makes the changed record with {@link
 * JobRecord#after}, checks it, and then passes it to {@link #apply}.
 */
public final class JobAmender {
    private final SchedulingContext context;
    private final Registry registry;
    private final ChangeLog changes;
    private final SchedulingGates gates;
    private final Pools pools;

    JobAmender(SchedulingContext context, Registry registry, ChangeLog changes, SchedulingGates gates, Pools pools) {
        this.context = context;
        this.registry = registry;
        this.changes = changes;
        this.gates = gates;
        this.pools = pools;
    }

    /** The job as it is after all inputs so far, unless it has ended. */
    public Optional<JobRecord> unfinished(String id) {
        return Optional.ofNullable(registry.job(id)).map(Job::record);
    }

    /** Changes an unfinished job, or queues a retried one. No job in a retried job's {@code after} may have failed. */
    public void apply(JobRecord changed) {
        Job pendingElement = gates.arrays().createIfPending(changed.id());
        Job job = pendingElement == null ? registry.job(changed.id()) : pendingElement;
        if (job == null && changed.submission().element() != null) {
            gates.reopen(gates.arrays().reopenElement(changed));
        } else if (job == null) {
            reopen(new Job(changed));
        } else if (job.runners().isEmpty()) {
            gates.amend(job, changed.submission());
        } else {
            amendRunning(job, changed.submission());
        }
    }

    /** An element of an unfinished array that is not an unfinished job itself: it is pending, or has ended. */
    public Optional<JobRecord> inactiveElement(String id) {
        return gates.arrays().inactiveElement(id);
    }

    /** The elements of an unfinished array that wait or run as jobs. */
    public List<JobRecord> activeElementsOf(String array) {
        return gates.arrays().activeElementsOf(array);
    }

    /** Empty unless the job is an unfinished array. */
    public Optional<ArrayProgress> progressOf(String array) {
        return gates.arrays().progressOf(array);
    }

    /** Queues a retried array. Some of its elements must then be retried before the next decision. */
    public void reopenArray(JobRecord retried, ArrayProgress progress) {
        Job array = new Job(retried);
        gates.arrays().reopen(array, progress);
        reopen(array);
    }

    public void retryFailedElements(String unfinishedArray) {
        gates.retryFailedElements(requireNonNull(registry.job(unfinishedArray)));
    }

    /** Says why a queue that refuses late jobs should refuse the changed job, as {@link Scheduler#deadlineRefusal} does. */
    public Optional<String> deadlineRefusal(JobRecord changed) {
        Submission job = changed.submission();
        if (job.dueAt() == Micros.NEVER
                || !context.fairShare().queue(job.queue()).refusesLateJobs()) {
            return Optional.empty();
        }
        if (changed.state() != JobState.RUNNING) {
            return pools.deadlineRefusal(List.of(new Job(changed)));
        }
        long end = context.now()
                + context.history()
                        .estimate(job, changed.lastAttempt().placements().size())
                        .remainingAfter(context.now() - changed.lastAttempt().startedAt());
        return end <= job.dueAt()
                ? Optional.empty()
                : Optional.of("job " + job.id() + " cannot meet its deadline: it is expected to run until "
                        + Micros.toInstant(end).truncatedTo(ChronoUnit.SECONDS));
    }

    /** A worker of this running job whose agent cannot learn a new time limit. */
    public Optional<String> workerWithOldAgent(JobRecord running) {
        return running.runningAttempts().stream()
                .flatMap(attempt -> attempt.placements().stream())
                .filter(placement -> !placement.wasLost())
                .map(TaskPlacement::worker)
                .filter(worker -> requireNonNull(registry.worker(worker)).agentLevel() < FeatureLevel.SECOND)
                .findFirst();
    }

    private void amendRunning(Job job, Submission changed) {
        job.amend(changed);
        JobChange latest = changed.changes().get(changed.changes().size() - 1);
        for (Job runner : job.runners()) {
            if (runner.isCopy()) {
                runner.amend(changed);
            }
            if (latest.action() == JobAction.REQUEUE) {
                requireNonNull(runner.attempt()).requeue(latest.user());
            }
            runner.updateOrderKey(context.ageing());
        }
        gates.reconsider(job);
        changes.add(Change.JobStep.AMENDED, job);
    }

    private void reopen(Job retried) {
        registry.add(retried);
        changes.add(Change.JobStep.AMENDED, retried);
        gates.reopen(retried);
    }
}
