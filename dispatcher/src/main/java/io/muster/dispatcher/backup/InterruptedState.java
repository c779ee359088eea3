package io.muster.dispatcher.backup;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobState;
import io.muster.api.pool.WorkerState;
import io.muster.dispatcher.admission.JobLimits;
import io.muster.dispatcher.commit.CommitBuilder;
import io.muster.dispatcher.commit.Retention;
import io.muster.dispatcher.state.CommittedArray;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.ElementState;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.WorkerCause;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Bucket;
import io.muster.policies.ledger.Charge;
import io.muster.policies.status.Change;
import io.muster.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A backup's state once its open leases and attempts have ended at the moment of the backup, and its unfinished jobs
 * are held. The changes take the same way into the ledger as those of the scheduler.
 *
 * @param changedBuckets the hours of costs whose present values were never sent to the usage topic
 * @param heldJobs the jobs that were not held before
 */
record InterruptedState(State state, List<Bucket> changedBuckets, long heldJobs) {
    /** The user whom the holds name, which tells them from the holds of real users. */
    static final String USER = "restore";

    private static final Outcome INTERRUPTED =
            new Outcome(Outcome.Reason.WORKER_LOST, "it was running when the restored backup was taken", null, null);

    /** Lost replicas count toward {@code maxAttempts}, and against their machines. */
    private static final Outcome REPLICA_INTERRUPTED =
            new Outcome(Outcome.Reason.PREEMPTED, INTERRUPTED.message(), null, null);

    private static final WorkerCause LEASE_CLOSED =
            new WorkerCause(WorkerCause.Reason.SHUTDOWN, "it was leased when the restored backup was taken");

    static InterruptedState of(State backup, long at, long outputEnd, Settings settings) {
        List<Change> ends = new ArrayList<>();
        Map<Long, ArrayProgress> arrays = new HashMap<>();
        for (JobRecord job : backup.jobs().started()) {
            if (job.state() == JobState.RUNNING) {
                JobRecord ended = endAttempt(job, at);
                if (ended.state().isFinal()) {
                    backup.jobs().array(job).ifPresent(array -> ends.add(countEnd(ended, array, arrays)));
                }
                ends.add(new Change.OfJob(
                        ended.state().isFinal() ? Change.JobStep.ENDED : Change.JobStep.RETRYING, ended));
            }
        }
        backup.workers()
                .leased()
                .forEach(worker -> ends.add(new Change.OfWorker(Change.WorkerStep.GONE, endLease(worker, at))));
        backup.reservations().liveRecords().stream()
                .filter(reservation -> !reservation.unused().isEmpty())
                .forEach(reservation -> ends.add(endUnusedTime(reservation, at)));
        CommitBuilder closed = new CommitBuilder(backup, backup.progress().costLabels(), at, Integer.MAX_VALUE);
        closed.record(ends, outputEnd);
        Retention.sliceUnusedTime(
                ends, closed, new JobLimits(settings.limits(), Long.MAX_VALUE), settings.timeZone(), at);

        JobChange hold = new JobChange(JobAction.HOLD, Micros.toInstant(at), USER, null, null);
        List<Change> holds = closed.state()
                .jobs()
                .queued()
                // An array's hold keeps all its elements back, so that one release lets them go.
                .filter(job -> job.submission().element() == null && !job.spec().hold())
                .<Change>map(job -> new Change.OfJob(Change.JobStep.AMENDED, job.after(hold)))
                .toList();
        CommitBuilder held = new CommitBuilder(closed.state(), backup.progress().costLabels(), at, Integer.MAX_VALUE);
        held.record(holds, outputEnd);
        return new InterruptedState(held.state(), closed.changedBuckets(), holds.size());
    }

    /** A job that was being cancelled or has a winner ends, because a release of all the held jobs must not run it. */
    private static JobRecord endAttempt(JobRecord job, long at) {
        Outcome stopping = job.lastAttempt().outcome();
        boolean isCancelled = stopping != null && stopping.reason() == Outcome.Reason.CANCELLED;
        JobRecord ended = job;
        for (AttemptRecord attempt : job.runningAttempts()) {
            boolean keepsOutcome = isCancelled || attempt.hasReason(Outcome.Reason.SUPERSEDED);
            Outcome interrupted = attempt.replica() == null ? INTERRUPTED : REPLICA_INTERRUPTED;
            ended = ended.with(attempt.ended(keepsOutcome ? requireNonNull(attempt.outcome()) : interrupted, at));
        }
        Outcome end = isCancelled
                ? stopping
                : job.winner().map(AttemptRecord::outcome).orElse(null);
        return end == null ? ended : ended.ended(end, at);
    }

    private static Change endUnusedTime(ReservationRecord reservation, long at) {
        return new Change.OfReservation(
                Change.ReservationStep.UPDATED,
                reservation.withUnused(List.of()),
                reservation.unused().stream()
                        .map(idle -> new ReservationRecord.Unused(
                                idle.pricePerHour(), idle.workers(), idle.from(), Math.min(idle.to(), at)))
                        .toList());
    }

    private static WorkerRecord endLease(WorkerRecord worker, long at) {
        return (worker.state() == WorkerState.RELEASING ? worker : worker.released(LEASE_CLOSED, at)).gone(at);
    }

    /** {@code changed} holds the progress of the arrays that have already counted an element, by arrival. */
    private static Change countEnd(JobRecord element, CommittedArray array, Map<Long, ArrayProgress> changed) {
        long arrival = array.record().submission().arrival();
        int position = array.positionOf(element);
        ArrayProgress progress =
                changed.getOrDefault(arrival, array.progress()).with(position, ElementState.of(element.state()));
        progress = progress.with(Charge.plusBusy(progress.summary(), element, 1));
        changed.put(arrival, progress);
        return new Change.OfArray(array.record(), progress, List.of(ArrayProgress.pageOf(position)), false);
    }
}
