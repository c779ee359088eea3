package io.muster.policies.model;

import io.muster.policies.facts.Reputation;
import io.muster.policies.status.Change;
import io.muster.policies.status.PendingStatus;
import io.muster.policies.status.PoolStatus;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Collects the changes that the scheduler makes between two decisions, in order. */
public final class ChangeLog {
    private List<Change> changes = new ArrayList<>();

    public void add(Change.JobStep step, Job job) {
        changes.add(new Change.OfJob(step, job.record()));
    }

    public void add(Change.WorkerStep step, Worker worker) {
        changes.add(new Change.OfWorker(step, worker.record()));
    }

    public void add(Reputation reputation) {
        changes.add(new Change.OfMachine(reputation));
    }

    public void add(Change.OfArray change) {
        changes.add(change);
    }

    public void add(Change.OfReservation change) {
        changes.add(change);
    }

    public void add(Job job, PendingStatus status) {
        changes.add(new Change.OfPending(job.id(), status));
    }

    /** Records that a gate or a route keeps the job out of a pool, and why. */
    public void addHold(Job job, PoolStatus.Reason reason, String message) {
        add(job, PendingStatus.held(job.width(), reason, message));
    }

    public void addRouting(Job job) {
        changes.add(new Change.OfRouting(job.id(), job.submission().pool(), job.routing()));
    }

    public List<Change> pending() {
        return Collections.unmodifiableList(changes);
    }

    public List<Change> drain() {
        List<Change> drained = changes;
        changes = new ArrayList<>();
        return Collections.unmodifiableList(drained);
    }
}
