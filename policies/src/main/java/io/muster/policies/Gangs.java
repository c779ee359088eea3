package io.muster.policies;

import static java.util.Objects.requireNonNull;

import io.muster.api.job.JobState;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Seat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Takes a pool's jobs through their attempts: from the dispatcher queue to workers, and back or to their end. */
final class Gangs {
    private final Chronicle chronicle;
    private final DispatcherQueue queue;
    private final Fleet fleet;
    private final Binding binding;

    Gangs(Chronicle chronicle, DispatcherQueue queue, Fleet fleet, Binding binding) {
        this.chronicle = chronicle;
        this.queue = queue;
        this.fleet = fleet;
        this.binding = binding;
    }

    void submit(Job job) {
        chronicle.add(job);
        enqueue(job);
        chronicle.note(Change.JobStep.QUEUED, job);
    }

    void adopt(Job job) {
        chronicle.add(job);
        JobRecord record = job.record();
        if (record.state() == JobState.RUNNING) {
            job.adopt(record.lastAttempt());
            for (Worker worker : workersOf(record.lastAttempt())) {
                fleet.occupy(worker, job);
                binding.workerChanged(worker);
            }
        } else {
            enqueue(job);
        }
    }

    /** Follows a change of whether the job's queue is held. */
    void reconsider(Job job) {
        queue.remove(job);
        binding.withdraw(job);
        enqueue(job);
        chronicle.note(job, Place.onArrival(job.width()));
    }

    /** A job that is held stays outside the dispatcher queue, so that it neither leases nor keeps any worker. */
    private void enqueue(Job job) {
        if (!chronicle.isHeld(job)) {
            queue.add(job);
        }
    }

    void start(Job job, List<Worker> workers) {
        workers.forEach(worker -> fleet.occupy(worker, job));
        job.start(workers, chronicle.now());
        chronicle.note(Change.JobStep.STARTED, job);
    }

    /** Puts a placed job back in the dispatcher queue. */
    void requeue(Job job) {
        queue.add(job);
        chronicle.note(job, Place.onArrival(job.width()));
    }

    void cancel(Job job, String user) {
        Outcome cancelled = new Outcome(Outcome.Reason.CANCELLED, "cancelled by " + user, null, null);
        if (job.attempt() != null) {
            update(job, attempt -> attempt.cancel(cancelled));
            return;
        }
        queue.remove(job);
        binding.withdraw(job);
        job.end(cancelled, chronicle.now());
        chronicle.note(Change.JobStep.ENDED, job);
    }

    /** Tells a job's running attempt something, and draws the consequences. */
    @SuppressWarnings("ReferenceEquality") // Every change makes a new record, and equals would be slow here.
    void update(Job job, Consumer<Attempt> news) {
        Attempt attempt = requireNonNull(job.attempt());
        AttemptRecord before = attempt.record();
        news.accept(attempt);
        if (attempt.isOver()) {
            endAttempt(job, attempt);
        } else if (attempt.record() != before) {
            chronicle.note(Change.JobStep.UPDATED, job);
        }
    }

    private void endAttempt(Job job, Attempt attempt) {
        for (Worker worker : workersOf(attempt.record())) {
            fleet.free(worker);
            if (!fleet.isDraining(worker)) {
                binding.workerChanged(worker);
            }
        }
        job.endAttempt();
        if (job.record().state().isFinal()) {
            chronicle.note(Change.JobStep.ENDED, job);
        } else {
            queue.add(job);
            chronicle.note(Change.JobStep.RETRYING, job);
        }
    }

    private List<Worker> workersOf(AttemptRecord attempt) {
        List<Worker> workers = new ArrayList<>(attempt.seats().size());
        for (Seat seat : attempt.seats()) {
            if (!seat.wasLost()) {
                workers.add(requireNonNull(chronicle.worker(seat.worker())));
            }
        }
        return workers;
    }
}
