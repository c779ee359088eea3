package io.muster.dispatcher.commit;

import static java.util.Objects.requireNonNull;

import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.CommittedReservation;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.OutputRange;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.ledger.Bucket;
import io.muster.policies.status.Change;
import java.util.ArrayList;
import java.util.List;

/** Collects the entries of one commit, and keeps the state that they lead to. */
public final class CommitBuilder {
    private final LedgerDelta ledgerDelta;
    private final List<Entry> entries = new ArrayList<>();
    private final List<Bucket> changedBuckets = new ArrayList<>();
    private final long now;
    private State state;
    private long forgottenUntil;

    public CommitBuilder(State committed, List<String> costLabels, long now, long commitBytes) {
        this.state = committed;
        this.now = now;
        this.ledgerDelta = new LedgerDelta(committed, costLabels, now, commitBytes);
        this.forgottenUntil = committed.progress().forgottenUntil();
    }

    public State state() {
        return state;
    }

    public List<Entry> entries() {
        return entries;
    }

    /** Settling an hour of open leases is a change too, even without any entry. */
    public boolean hasChanges() {
        return !entries.isEmpty()
                || (settledUntil() > state.progress().settledUntil()
                        && !state.workers().leased().isEmpty());
    }

    public long settledUntil() {
        return ledgerDelta.settledUntil();
    }

    public List<Bucket> changedBuckets() {
        return changedBuckets;
    }

    public void add(Entry entry) {
        entries.add(entry);
        state = entry.applyTo(state);
    }

    /** Adds the entry that ends every commit. */
    public void addProgress(Counters counters) {
        add(new Entry.Progress(
                state.progress().revision() + 1,
                counters,
                forgottenUntil,
                ledgerDelta.settledUntil(),
                ledgerDelta.costLabels()));
    }

    public void forget(Retention.Expired expired) {
        expired.entries().forEach(this::add);
        forgottenUntil = Math.max(forgottenUntil, expired.until());
    }

    /** Adds the entries for these changes. {@code outputEnd} is the offset after all acknowledged output. */
    public void record(List<Change> changes, long outputEnd) {
        for (Change change : changes) {
            if (change instanceof Change.OfJob ofJob) {
                record(ofJob.step(), ofJob.job(), outputEnd);
            } else if (change instanceof Change.OfArray ofArray) {
                record(ofArray);
            } else if (change instanceof Change.OfMachine ofMachine) {
                add(new Entry.Machine(ofMachine.reputation()));
            } else if (change instanceof Change.OfReservation ofReservation) {
                record(ofReservation);
            } else if (change instanceof Change.OfWorker ofWorker) {
                ledgerDelta.recordChange(
                        state.workers().find(ofWorker.worker().id()).orElse(null), ofWorker.worker());
                add(new Entry.Worker(ofWorker.worker()));
            }
        }
        changedBuckets.addAll(state.ledger().post(ledgerDelta.charges()));
        changedBuckets.forEach(bucket -> add(new Entry.Cost(bucket)));
    }

    private void record(Change.JobStep step, JobRecord job, long outputEnd) {
        long arrival = job.submission().arrival();
        if (step == Change.JobStep.QUEUED) {
            add(new Entry.Job(job.submission()));
        } else {
            recordAttempts(state.jobs().latest(job).orElseThrow(), job, outputEnd);
        }
        if (step == Change.JobStep.AMENDED) {
            add(new Entry.JobAmended(arrival, requireNonNull(job.submission().amendments())));
        }
        Outcome outcome = job.outcome();
        if (outcome != null) {
            add(new Entry.JobEnd(arrival, job.endedAt(), outcome));
            WinnerOutputs.entriesFor(job, state.files()).forEach(this::add);
        }
    }

    private void record(Change.OfReservation change) {
        CommittedReservation before =
                state.reservations().get(change.reservation().id());
        ledgerDelta.recordChange(before.record(), change.reservation(), change.closed());
        CommittedReservation after = before.with(change.reservation());
        boolean ends =
                change.step() == Change.ReservationStep.CANCELLED || change.step() == Change.ReservationStep.ENDED;
        add(new Entry.Reservation(ends ? after.ended(now) : after));
    }

    private void record(Change.OfArray change) {
        long arrival = change.array().submission().arrival();
        ArrayProgress progress = change.progress();
        change.pages().forEach(number -> add(new Entry.ArrayPage(arrival, number, progress.pageAt(number))));
        if (!state.jobs()
                .array(change.array())
                .orElseThrow()
                .progress()
                .summary()
                .equals(progress.summary())) {
            add(new Entry.ArrayTotals(arrival, progress.summary()));
        }
    }

    /** Those after a changed attempt are written again too, so that the compacted topic keeps the attempts in order. */
    private void recordAttempts(CommittedJob before, JobRecord job, long outputEnd) {
        List<AttemptRecord> stored = before.record().attempts();
        boolean anyChanged = false;
        for (AttemptRecord attempt : job.attemptsOfRun()) {
            AttemptRecord old = attempt.number() > stored.size() ? null : stored.get(attempt.number() - 1);
            anyChanged |= !attempt.equals(old);
            if (!anyChanged) {
                continue;
            }
            OutputRange output = old == null
                    ? OutputRange.startingAt(outputEnd)
                    : before.outputs().get(attempt.number() - 1);
            if (old == null || !old.hasEnded()) {
                ledgerDelta.recordChange(job.submission(), old, attempt);
                output = attempt.hasEnded() ? new OutputRange(output.from(), outputEnd) : output;
            }
            add(new Entry.Attempt(before.arrival(), attempt, output));
        }
    }
}
