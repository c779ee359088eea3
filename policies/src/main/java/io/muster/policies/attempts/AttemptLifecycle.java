package io.muster.policies.attempts;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobChange;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.model.Attempt;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.Registry;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.status.Change;
import io.muster.policies.workers.ReadyWorkers;
import io.muster.policies.workers.WorkerGroups;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Starts the attempts of one pool's jobs. When an attempt ends, it frees the workers and requeues or ends the job. */
public final class AttemptLifecycle {
    private final SchedulingContext context;
    private final Registry registry;
    private final ChangeLog changes;
    private final WorkerGroups workers;
    private final RunningGangs running;
    private final AttemptListener listener;
    private final Consumer<Worker> onWorkerChanged;
    private final LongConsumer onRunTime;

    public AttemptLifecycle(
            SchedulingContext context,
            Registry registry,
            ChangeLog changes,
            WorkerGroups workers,
            RunningGangs running,
            AttemptListener listener,
            Consumer<Worker> onWorkerChanged,
            LongConsumer onRunTime) {
        this.context = context;
        this.registry = registry;
        this.changes = changes;
        this.workers = workers;
        this.running = running;
        this.listener = listener;
        this.onWorkerChanged = onWorkerChanged;
        this.onRunTime = onRunTime;
    }

    /** Takes over an attempt that an earlier leader started. Its workers must have been adopted already. */
    public void adopt(Job original, AttemptRecord attempt) {
        Job job = attempt.isCopy() ? original.addCopy() : original;
        job.updateOrderKey(context.ageing());
        job.adopt(
                attempt,
                attempt.placements().stream()
                        .map(placement -> registry.worker(placement.worker()))
                        .toList());
        for (Worker worker : remainingWorkersOf(requireNonNull(job.attempt()))) {
            job.setKind(worker.kind());
            readyWorkersOf(worker).occupy(worker, job);
            onWorkerChanged.accept(worker);
        }
        markRunning(job);
    }

    public void start(Job job, List<Worker> chosen) {
        for (Worker worker : chosen) {
            readyWorkersOf(worker).occupy(worker, job);
        }
        job.start(chosen, context.now());
        markRunning(job);
        context.history()
                .attemptStarted(job.submission(), requireNonNull(job.attempt()).record());
        changes.add(job.original().runners().size() > 1 ? Change.JobStep.COPY_STARTED : Change.JobStep.STARTED, job);
    }

    public void preempt(Job victim, Job preemptor) {
        String cause = "by job " + preemptor.id() + ", whose priority is " + preemptor.priority();
        update(victim, attempt -> attempt.preempt(Outcome.preempted(cause)));
    }

    /** Preempts the gang if it allows that. Otherwise it is requeued, which uses neither a retry nor an attempt. */
    public void evict(Job gang, ReservationRecord reservation) {
        if (gang.isCopy() || (gang.spec().preemptible() && !gang.isOnLastAttempt())) {
            update(gang, attempt -> attempt.preempt(Outcome.preempted("for " + reservation.describe())));
            return;
        }
        JobChange requeue =
                new JobChange(JobAction.REQUEUE, Micros.toInstant(context.now()), reservation.describe(), null, null);
        Submission requeued = gang.record().after(requeue).submission();
        gang.amend(requeued);
        // A waiting copy must not be changed while it is in a queue.
        gang.runners().stream().filter(Job::isCopy).forEach(copy -> copy.amend(requeued));
        requireNonNull(gang.attempt()).requeue(requeue.user());
        changes.add(Change.JobStep.AMENDED, gang);
    }

    public void stopToGrow(Job job, int width) {
        update(job, attempt -> attempt.preempt(Outcome.stoppedToGrow(job.width(), width)));
    }

    public void endTurn(Job job, Outcome outcome) {
        job.setTurns(job.turns().stopping(context.now()));
        update(job, attempt -> attempt.preempt(outcome));
    }

    /** Applies an event to the job's running attempt, and ends the attempt if none of its tasks is left. */
    @SuppressWarnings("ReferenceEquality") // Every change makes a new record, and equals would be slow here.
    public void update(Job job, Consumer<Attempt> event) {
        Attempt attempt = requireNonNull(job.attempt());
        AttemptRecord before = attempt.record();
        event.accept(attempt);
        if (attempt.allTasksEnded()) {
            endAttempt(job, attempt);
        } else if (attempt.record() != before) {
            changes.add(Change.JobStep.UPDATED, job);
        }
    }

    private void markRunning(Job job) {
        running.add(job);
        listener.attemptStarted(job);
    }

    private void endAttempt(Job job, Attempt attempt) {
        for (Worker worker : remainingWorkersOf(attempt)) {
            free(worker);
        }
        running.remove(job);
        listener.attemptEnded(job);
        onRunTime.accept(job.elapsed(context.now()));
        AttemptRecord ended = job.endAttempt();
        context.history().attemptEnded(job.submission(), ended);
        if (job.turns().savedWork() > 0) {
            context.history().ranInTurns(job.record());
        }
        Outcome outcome = requireNonNull(ended.outcome());
        if (job.record().newestAttempt().isCopy()) {
            listener.copyEnded(job.original(), ended);
        } else if (!job.record().mayRunAgainAfter(outcome.reason())) {
            job.end(outcome, ended.endedAt());
            listener.jobEnded(job);
        } else {
            changes.add(Change.JobStep.RETRYING, job);
            listener.requeue(job);
        }
    }

    private void free(Worker worker) {
        if (worker.isUnsaved()) {
            worker.setUnsaved(false);
            changes.add(Change.WorkerStep.UPDATED, worker);
        }
        ReadyWorkers ready = readyWorkersOf(worker);
        ready.free(worker);
        if (!ready.isDraining(worker)) {
            onWorkerChanged.accept(worker);
        }
    }

    private static List<Worker> remainingWorkersOf(Attempt attempt) {
        List<TaskPlacement> placements = attempt.record().placements();
        List<Worker> remaining = new ArrayList<>(placements.size());
        for (int rank = 0; rank < placements.size(); rank++) {
            if (!placements.get(rank).wasLost()) {
                remaining.add(attempt.workerOf(rank));
            }
        }
        return remaining;
    }

    private ReadyWorkers readyWorkersOf(Worker worker) {
        return workers.of(worker.kind()).ready();
    }
}
