package io.muster.dispatcher.commit;

import io.muster.api.Micros;
import io.muster.dispatcher.admission.JobLimits;
import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.HistoryMark;
import io.muster.dispatcher.state.Jobs;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Bucket;
import io.muster.policies.ledger.Charge;
import io.muster.policies.ledger.Ledger;
import io.muster.policies.status.Change;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Chooses which finished jobs, gone workers and hours of costs to forget. Costs are kept far longer than the rest, and so is the history that the jobs go to. */
public final class Retention {
    /** A job has one stored record for its submission, one for its end, and one for each attempt. */
    private static final int MAX_RECORDS_PER_COMMIT = 30_000;

    /** Expiry may be this late, so that one commit forgets many jobs. */
    private static final long EXPIRY_DELAY = Micros.SECOND;

    private final JobLimits jobLimits;
    private final ZoneId zone;
    private final long maxAge;
    private final Archiving archiving;
    private final ReservationRetention reservations;

    /**
     * The deletions that are due.
     *
     * @param until the latest end time among the forgotten jobs and workers, or 0
     */
    record Expired(List<Entry> entries, long until) {}

    public Retention(JobLimits jobLimits, ZoneId zone, JobArchive archive) {
        this.archiving = new Archiving(archive, jobLimits);
        this.jobLimits = jobLimits;
        this.zone = zone;
        this.maxAge = Micros.of(jobLimits.limits().finishedJobAge());
        this.reservations = new ReservationRetention(maxAge);
    }

    public Expired expired(State state, long now) {
        List<Entry> entries = new ArrayList<>();
        SliceDelta slices = new SliceDelta(state, jobLimits, zone, now);
        long until = 0;
        int records = 0;
        Archiving.Released released = archiving.release(state, () -> dueJobs(state, now), now);
        HistoryMark mark = HistoryMark.of(state);
        int forgotten = 0;
        for (CommittedJob committed : released.jobs()) {
            if (slices.isFull()) {
                break;
            }
            JobRecord job = committed.record();
            entries.add(new Entry.JobForgotten(
                    job.submission().arrival(),
                    job.attempts().size(),
                    job.submission().amendments() != null));
            if (job.submission().isArray()) {
                Set<Integer> pages =
                        state.jobs().array(job).orElseThrow().progress().pages().keySet();
                entries.add(new Entry.ArrayForgotten(job.submission().arrival(), List.copyOf(pages)));
            }
            slices.add(job);
            records += recordsOf(job, state.jobs());
            mark = released.markAfter(job);
            until = job.endedAt();
            forgotten++;
        }
        archiving.putBack(released, forgotten);
        Collection<WorkerRecord> gone = state.workers().goneSince(0);
        long surplus = gone.size() - (long) jobLimits.limits().finishedJobs();
        for (WorkerRecord worker : gone) {
            if (records++ >= MAX_RECORDS_PER_COMMIT
                    || slices.isFull()
                    || (surplus-- <= 0 && worker.goneAt() + maxAge > now)) {
                break;
            }
            entries.add(new Entry.WorkerForgotten(worker.id()));
            slices.add(worker);
            until = Math.max(until, worker.goneAt());
        }
        if (!entries.isEmpty() && entries.get(entries.size() - 1) instanceof Entry.WorkerForgotten) {
            entries.addAll(expiredReputations(state, now));
        }
        entries.addAll(slices.entries());
        if (until > 0) {
            entries.addAll(
                    mark.changesTo(state, Math.max(until, state.progress().forgottenUntil())));
        }
        if (costsDueAt(state) <= now) {
            entries.addAll(entriesToForgetHour(
                    state.ledger(), state.ledger().firstHour().orElseThrow()));
        }
        entries.addAll(reservations.expired(state.reservations(), now));
        return new Expired(entries, until);
    }

    /** No record keeps a reservation's unused time once it has ended, so it goes into the slices at once. */
    public void sliceUnusedTime(List<Change> changes, CommitBuilder builder, long now) {
        sliceUnusedTime(changes, builder, jobLimits, zone, now);
    }

    public static void sliceUnusedTime(
            List<Change> changes, CommitBuilder builder, JobLimits jobLimits, ZoneId zone, long now) {
        List<Charge> closed = changes.stream()
                .flatMap(change -> change instanceof Change.OfReservation changed
                        ? Charge.of(changed.reservation(), changed.closed()).stream()
                        : Stream.empty())
                .toList();
        if (!closed.isEmpty()) {
            SliceDelta slices = new SliceDelta(builder.state(), jobLimits, zone, now);
            closed.forEach(slices::add);
            slices.entries().forEach(builder::add);
        }
    }

    /** This reads every reputation, so it runs only when workers are forgotten. Readers ignore one that has expired. */
    private static List<Entry> expiredReputations(State state, long now) {
        return state.workers().reputations().stream()
                .filter(reputation -> reputation.hasExpired(now))
                .limit(MAX_RECORDS_PER_COMMIT)
                .<Entry>map(reputation -> new Entry.MachineForgotten(reputation.pool(), reputation.machine()))
                .toList();
    }

    private List<CommittedJob> dueJobs(State state, long now) {
        List<CommittedJob> due = new ArrayList<>();
        Jobs jobs = state.jobs();
        Jobs.Total kept = jobs.finished();
        int records = 0;
        for (Iterator<JobRecord> oldest = jobs.ended(0, Micros.NEVER).iterator();
                oldest.hasNext() && records < MAX_RECORDS_PER_COMMIT; ) {
            JobRecord job = oldest.next();
            if (jobLimits.canKeep(kept, jobs.unfinished()) && job.endedAt() + maxAge > now) {
                break;
            }
            CommittedJob committed =
                    jobs.withArrival(job.submission().arrival()).orElseThrow();
            due.add(committed);
            kept = kept.plus(-1, -committed.heapBytes());
            records += recordsOf(job, jobs);
        }
        return due;
    }

    private static int recordsOf(JobRecord job, Jobs jobs) {
        int ofArray = job.submission().isArray()
                ? 1 + jobs.array(job).orElseThrow().progress().pages().size()
                : 0;
        return 2 + job.attempts().size() + ofArray;
    }

    private static List<Entry> entriesToForgetHour(Ledger ledger, long hour) {
        Entry forgotten = new Entry.CostsForgotten(
                hour, ledger.between(hour, hour + 1).map(Bucket::account).toList());
        return Stream.concat(ledger.carry(hour).stream().map(Entry.Cost::new), Stream.of(forgotten))
                .toList();
    }

    private long costsDueAt(State state) {
        return state.ledger()
                .firstHour()
                .map(hour -> hour + Micros.HOUR + Micros.of(jobLimits.limits().costAge()))
                .orElse(Micros.NEVER);
    }

    public long nextDueAt(State state) {
        long workersDueAt = state.workers().goneSince(0).stream()
                .findFirst()
                .map(worker -> worker.goneAt() + maxAge + EXPIRY_DELAY)
                .orElse(Micros.NEVER);
        long recordsDueAt = Math.min(jobsDueAt(state), reservations.nextDueAt(state.reservations()));
        return Math.min(recordsDueAt, Math.min(workersDueAt, costsDueAt(state)));
    }

    private long jobsDueAt(State state) {
        if (archiving.hasJobs()
                || !jobLimits.canKeep(state.jobs().finished(), state.jobs().unfinished())) {
            return archiving.waitsUntil();
        }
        return state.jobs()
                .ended(0, Micros.NEVER)
                .findFirst()
                .map(job -> Math.max(archiving.waitsUntil(), job.endedAt() + maxAge + EXPIRY_DELAY))
                .orElse(Micros.NEVER);
    }
}
