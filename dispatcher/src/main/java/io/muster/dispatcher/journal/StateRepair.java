package io.muster.dispatcher.journal;

import static java.util.Objects.requireNonNull;

import io.muster.api.Text;
import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.JobNumberCounter;
import io.muster.dispatcher.state.RemovedJobs;
import io.muster.dispatcher.state.Snapshot;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.stored.EntryFormat;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Bucket;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** Computes the writes that make the state consistent after records were set aside or commits were lost. */
final class StateRepair {

    private static final Logger LOG = Logger.getLogger(StateRepair.class);
    private static final Pattern JOB_KEY =
            Pattern.compile("(job|attempt|end|amended|array|elements)/(\\d{1,18})(/.*)?");

    /** This exceeds the number of commits, jobs or workers that the commit log can hold undelivered. */
    private static final long NUMBERS_TO_SKIP = 10_000;

    private final List<Write> writes = new ArrayList<>();
    private State state;

    /** {@code state} is built from the readable records. */
    StateRepair(State state) {
        this.state = state;
    }

    List<Write> writes() {
        return writes;
    }

    /** Deletes the record, and rewrites the other records that its tombstone would delete with it. */
    void setAside(UnreadableRecord unreadable) {
        String key = unreadable.key();
        writes.add(new Write(Write.Target.STATE, unreadable.record().key(), null));
        Matcher ofJob = JOB_KEY.matcher(key);
        Entry deletion = EntryFormat.read(key, null).orElse(null);
        if (ofJob.matches()) {
            repairJob(ofJob.group(1), Long.parseLong(ofJob.group(2)));
        } else if (deletion instanceof Entry.WorkerForgotten worker) {
            state = worker.applyTo(state);
            state.jobs()
                    .taskOn(worker.id())
                    .ifPresent(assigned -> endAttempt(assigned.job(), assigned.attempt(), worker.id()));
        } else if (deletion instanceof Entry.ReservationForgotten reservation) {
            // An earlier copy might bring back a reservation that was cancelled.
            state = reservation.applyTo(state);
            LOG.warnf("Reservation %s is removed, because its record was set aside", Text.printable(reservation.id()));
        } else if (deletion instanceof Entry.CostsForgotten costs) {
            state.ledger()
                    .buckets()
                    .filter(bucket -> bucket.hour() == costs.hour())
                    .toList()
                    .forEach(bucket -> add(new Entry.Cost(bucket)));
        } else {
            Snapshot.globalEntriesOf(state).forEach(this::add);
            if (key.equals("progress")) {
                skipNumbers(0);
            } else if (key.equals(JobNumberCounter.KEY)) {
                add(JobNumberCounter.afterLoss(JobNumberCounter.lastIn(state)));
            }
        }
    }

    /** Agents and clients may have seen the lost commits, so their revisions and job and worker numbers must not be used again. */
    void skipNumbers(long minRevision) {
        Entry.Progress progress = state.progress();
        long jobs = state.jobs()
                .arrivedBefore(Long.MAX_VALUE)
                .findFirst()
                .map(job -> job.submission().arrival())
                .orElse(0L);
        long workers = Stream.concat(state.workers().leased().stream(), state.workers().goneSince(0).stream())
                .mapToLong(WorkerRecord::number)
                .reduce(0, Math::max);
        long lastHour = state.ledger().buckets().mapToLong(Bucket::hour).reduce(0, Math::max);
        add(JobNumberCounter.afterLoss(JobNumberCounter.lastIn(state)));
        add(new Entry.Progress(
                Math.max(progress.revision(), minRevision) + NUMBERS_TO_SKIP,
                new Counters(
                        Math.max(progress.counters().jobs(), jobs) + NUMBERS_TO_SKIP,
                        Math.max(progress.counters().workers(), workers) + NUMBERS_TO_SKIP,
                        progress.counters().time()),
                progress.forgottenUntil(),
                progress.revision() == 0 ? lastHour : progress.settledUntil(),
                progress.costLabels()));
    }

    /**
     * A job's submission never changes, and its end only after a retry has cleared it, so an earlier copy of either is
     * valid. Without one the job is removed, because it might run twice, or run although it is held.
     */
    private void repairJob(String kind, long arrival) {
        CommittedJob job = state.jobs().withArrival(arrival).orElse(null);
        if (job != null
                && (kind.equals("job") || (kind.equals("end") && job.record().outcome() != null))) {
            Snapshot.of(job, state.jobs()).forEach(this::add);
            return;
        }
        LOG.warnf(
                "Job %s is removed, because a record of it was set aside",
                job == null ? "number " + arrival : job.record().id());
        boolean wasAmended = job != null && job.record().submission().amendments() != null;
        add(new Entry.JobForgotten(arrival, job == null ? 0 : job.outputs().size(), wasAmended));
        add(RemovedJobs.PENDING);
    }

    private void endAttempt(JobRecord job, AttemptRecord attempt, String worker) {
        long now = Math.max(attempt.startedAt(), state.progress().counters().time());
        Outcome stopping = attempt.outcome();
        boolean wasCancelled = stopping != null && stopping.reason() == Outcome.Reason.CANCELLED;
        Outcome outcome = wasCancelled
                ? requireNonNull(stopping)
                : new Outcome(
                        Outcome.Reason.WORKER_LOST, "the record of worker " + worker + " was set aside", null, null);
        CommittedJob stored = state.jobs().get(job.id());
        LOG.warnf("Attempt %d of job %s has ended: %s", attempt.number(), job.id(), Text.printable(outcome.message()));
        add(new Entry.Attempt(
                stored.arrival(), attempt.ended(outcome, now), stored.outputs().get(attempt.number() - 1)));
        // The compacted topic must keep the attempts in order.
        job.attempts().stream()
                .skip(attempt.number())
                .forEach(later -> add(new Entry.Attempt(
                        stored.arrival(), later, stored.outputs().get(later.number() - 1))));
        boolean isOver = job.runningAttempts().size() == 1 && job.winner().isEmpty();
        if (isOver && (wasCancelled || job.attempts().size() >= job.lastAllowedAttempt())) {
            add(new Entry.JobEnd(stored.arrival(), now, outcome));
        }
    }

    private void add(Entry entry) {
        state = entry.applyTo(state);
        writes.addAll(Write.ofEntries(List.of(entry)));
    }
}
