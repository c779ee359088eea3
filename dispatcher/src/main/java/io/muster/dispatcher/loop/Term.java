package io.muster.dispatcher.loop;

import static java.util.stream.Collectors.toMap;

import io.muster.api.Micros;
import io.muster.api.event.Rejection;
import io.muster.api.feature.FeatureLevel;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.admission.JobLimits;
import io.muster.dispatcher.admission.SettingsCheck;
import io.muster.dispatcher.commit.ChangeEvents;
import io.muster.dispatcher.commit.CommitBuilder;
import io.muster.dispatcher.commit.CommitSplitter;
import io.muster.dispatcher.commit.FeatureLevelControl;
import io.muster.dispatcher.commit.JobArchive;
import io.muster.dispatcher.commit.ReservationEvents;
import io.muster.dispatcher.commit.Retention;
import io.muster.dispatcher.commit.UsageRecords;
import io.muster.dispatcher.journal.Journal;
import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.Jobs;
import io.muster.dispatcher.state.PoolLocations;
import io.muster.dispatcher.state.RemovedJobs;
import io.muster.dispatcher.state.SoftState;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.state.Workers;
import io.muster.dispatcher.view.ReservationViews;
import io.muster.dispatcher.view.Views;
import io.muster.policies.Scheduler;
import io.muster.policies.SchedulerSnapshot;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.history.SchedulingHistory;
import io.muster.policies.ledger.Ledger;
import io.muster.policies.status.Change;
import io.muster.policies.status.Decisions;
import io.muster.policies.status.PoolStatus;
import io.muster.policies.status.ReservationStatus;
import io.muster.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One unbroken period of leadership: a scheduler that was restored from the journal, and the state that it has
 * committed since. Only the scheduler thread uses it.
 *
 * <p>The scheduler changes before its decision is committed, and has no undo. So a term is never repaired: after any
 * failure it is dropped, and the next term starts from the journal. {@link #state} includes only durable commits, and
 * each commit leaves a state that the next leader can resume from.
 */
final class Term {

    private static final Logger LOG = Logger.getLogger(Term.class);

    /** What all the terms of one dispatcher share. */
    record Context(
            Settings settings,
            JobLimits jobLimits,
            Journal journal,
            LongSupplier outputEnd,
            FeatureLevelControl featureLevels,
            JobArchive archive) {
        Context with(Settings reloaded) {
            return new Context(reloaded, jobLimits.with(reloaded.limits()), journal, outputEnd, featureLevels, archive);
        }
    }

    /** Receives each commit once it is durable. */
    interface OnCommit {
        void committed(State state, List<Change> changes, List<Rejection> rejections);
    }

    private final Settings settings;
    private final JobLimits jobLimits;
    private final Journal journal;
    private final LongSupplier outputTopicEndOffset;
    private final FeatureLevelControl featureLevels;
    private final LoopObserver observer;
    private final Retention retention;
    private final ShapeHold shapeHold;
    private final Scheduler scheduler;
    private final LeaseConfirmation confirmation;
    private final long epoch;
    private State state;
    private long wakeAt;
    private long commitDueAt = Micros.NEVER;
    private boolean hasCommitted;

    Term(Context context, State stored, LoopObserver observer) {
        this(context, stored, observer, stored.progress().revision() + 1, restore(context.settings(), stored), null);
    }

    private Term(
            Context context,
            State stored,
            LoopObserver observer,
            long epoch,
            Scheduler scheduler,
            @Nullable LeaseConfirmation continued) {
        this.settings = context.settings();
        this.jobLimits = context.jobLimits();
        this.journal = context.journal();
        this.outputTopicEndOffset = context.outputEnd();
        this.featureLevels = context.featureLevels();
        this.observer = observer;
        this.retention = new Retention(jobLimits, settings.timeZone(), context.archive());
        this.shapeHold = new ShapeHold(settings, featureLevels);
        this.state = stored;
        this.epoch = epoch;
        this.scheduler = scheduler;
        this.confirmation =
                continued == null ? new LeaseConfirmation(stored, settings, scheduler.leaseTimes()) : continued;
    }

    /**
     * Returns this term under settings that have passed the {@link SettingsCheck}. It must be called between decisions.
     * If the scheduler's settings differ, a new scheduler starts from the committed state, as it does after a take-over.
     */
    Term reloaded(Context context) {
        Settings next = context.settings();
        Scheduler continued = scheduler;
        State kept = state;
        if (!next.scheduler().equals(settings.scheduler())) {
            SchedulingHistory history =
                    next.sharing().countsUsageAs(settings.sharing()) ? scheduler.history() : historyOf(state, next);
            continued =
                    state.drainsAndBudgets().restoreScheduler(next, snapshotOf(state, scheduler.counters(), history));
            continued.continueFrom(scheduler);
            kept = state.with(SoftState.NONE);
        }
        Term term = new Term(context, kept, observer, epoch, continued, confirmation);
        term.hasCommitted = hasCommitted;
        return term;
    }

    /** The revision of the term's first commit. A later term has a higher epoch, whichever dispatcher leads it. */
    long epoch() {
        return epoch;
    }

    State state() {
        return state;
    }

    Scheduler scheduler() {
        return scheduler;
    }

    long wakeAt() {
        return wakeAt;
    }

    Batch begin(long now) {
        // Times tell an element's runs apart, so time moves on even after the clock has been set back.
        long previous = scheduler.counters().time();
        scheduler.advanceTo(now < previous ? previous + 1 : now);
        CommitBuilder builder = newCommitBuilder();
        // Jobs are forgotten before the inputs are applied, so a job that an input finds is still there for its reply.
        // The first decision forgets none, because a failed job may still have dependants to cancel.
        if (hasCommitted) {
            builder.forget(retention.expired(state, now));
        }
        confirmation.update(
                builder, settings, scheduler.leaseTimes(), scheduler.counters().time());
        Jobs retained = builder.state().jobs();
        scheduler.setFinishedElements(arrival -> retained.withArrival(arrival).map(CommittedJob::record));
        return new Batch(scheduler, builder, jobLimits, featureLevels, new Admission(settings));
    }

    /** Decides on the batch, and commits the changes. {@code onCommitted} gets each commit before the next is made. */
    void decideAndCommit(Batch batch, OnCommit onCommitted) {
        boolean isHolding = shapeHold.update(scheduler, batch.commitBuilder());
        scheduler.setElementAllowance(batch.elementAllowance());
        Decisions decisions = scheduler.decide();
        ShapeHold.raiseLevelFor(decisions.changes(), batch.commitBuilder());
        recordPoolLocations(decisions.changes(), batch.commitBuilder());
        observer.decided(batch.age());
        CommitSplitter changes =
                new CommitSplitter(decisions.changes(), batch.indivisibleChanges(), jobLimits.commitBytes());
        batch.positions().forEach(batch.commitBuilder()::add);
        boolean isForced = !hasCommitted
                || batch.isCommitForced()
                || commitDueAt <= scheduler.counters().time();
        List<Change> first = commitNext(changes, batch.commitBuilder(), batch, isForced);
        onCommitted.committed(state, first, batch.rejections());
        while (!changes.isDone()) {
            List<Change> further = commitNext(changes, newCommitBuilder(), null, false);
            onCommitted.committed(state, further, List.of());
        }
        if (RemovedJobs.arePendingIn(state)) {
            // The dependants of the jobs that were removed as unreadable are now cancelled, so the flag is cleared.
            CommitBuilder settled = newCommitBuilder();
            settled.add(RemovedJobs.SETTLED);
            commitNext(changes, settled, null, false);
            onCommitted.committed(state, List.of(), List.of());
        }
        wakeAt = Math.min(decisions.wakeAt(), Math.min(nextSettlementAt(), retention.nextDueAt(state)));
        commitDueAt = confirmation.commitDueAt(state, settings, scheduler.leaseTimes());
        wakeAt = Math.min(wakeAt, commitDueAt);
        wakeAt = Math.min(
                wakeAt,
                ReservationEvents.nextDueAt(
                        scheduler.reservations().statuses(),
                        scheduler.counters().time()));
        if (isHolding) {
            wakeAt = Math.min(wakeAt, scheduler.counters().time() + ShapeHold.CHECK_INTERVAL);
        }
    }

    /** No pod may be created before its pool's location is stored. A term's first commit covers the adopted pods. */
    private void recordPoolLocations(List<Change> changes, CommitBuilder builder) {
        boolean leases = changes.stream()
                .anyMatch(change ->
                        change instanceof Change.OfWorker ofWorker && ofWorker.step() == Change.WorkerStep.LEASED);
        if (leases || !hasCommitted) {
            PoolLocations.changesFor(settings, builder.state()).forEach(builder::add);
        }
    }

    /** {@code inputs} is null except in a decision's first commit. An empty commit is written only if it is forced. */
    private List<Change> commitNext(
            CommitSplitter splitter, CommitBuilder builder, @Nullable Batch inputs, boolean forced) {
        List<Change> changes =
                splitter.next(builder.settledUntil(), () -> featureLevels.tryRaise(builder, FeatureLevel.SECOND));
        builder.record(changes, outputTopicEndOffset.getAsLong());
        long now = scheduler.counters().time();
        retention.sliceUnusedTime(changes, builder, now);
        List<ReservationStatus> reservations = scheduler.reservations().statuses();
        ReservationEvents reservationEvents = new ReservationEvents(changes);
        if (splitter.isDone()) {
            reservationEvents.addWindows(reservations, builder, now);
        }
        boolean mustWrite = forced || builder.hasChanges();
        if (mustWrite) {
            builder.addProgress(scheduler.counters());
        }
        Map<String, PoolStatus> poolStatuses =
                settings.pools().keySet().stream().collect(toMap(pool -> pool, scheduler::poolStatus));
        State next = builder.state()
                .with(state.softState()
                        .after(changes, poolStatuses, scheduler.history())
                        .with(reservations));
        if (mustWrite) {
            long startedAt = System.nanoTime();
            long bytes = journal.commit(new Journal.Commit(
                    builder.entries(),
                    reservationEvents.after(
                            ChangeEvents.of(
                                    changes,
                                    inputs == null ? List.of() : inputs.budgetAnnouncements(),
                                    new Views(next, now, settings.pools()),
                                    "/" + settings.kafka().prefix()),
                            new ReservationViews(next, now, settings)),
                    inputs == null ? List.of() : inputs.rejections(),
                    builder.changedBuckets().stream()
                            .map(bucket -> UsageRecords.of(bucket, settings.currency()))
                            .toList()));
            observer.wrote(Duration.ofNanos(System.nanoTime() - startedAt), bytes);
        }
        if (next.featureLevel() > state.featureLevel()) {
            LOG.infof(
                    "The stored feature level is now %d; older releases can no longer open this data",
                    next.featureLevel());
        }
        hasCommitted = true;
        state = next;
        return changes;
    }

    private CommitBuilder newCommitBuilder() {
        return new CommitBuilder(
                state, settings.costLabels(), scheduler.counters().time(), jobLimits.commitBytes());
    }

    /** The end of the first hour that the ledger lacks. After a long outage, that time is in the past. */
    private long nextSettlementAt() {
        long settledUntil = state.progress().settledUntil();
        long earliest = state.workers().leased().stream()
                .findFirst()
                .map(WorkerRecord::requestedAt)
                .orElse(Micros.NEVER);
        return earliest == Micros.NEVER ? Micros.NEVER : Math.max(settledUntil, Ledger.hourOf(earliest)) + Micros.HOUR;
    }

    private static Scheduler restore(Settings settings, State stored) {
        new SettingsCheck(settings).check(stored);
        return stored.drainsAndBudgets()
                .restoreScheduler(
                        settings, snapshotOf(stored, stored.progress().counters(), historyOf(stored, settings)));
    }

    private static SchedulingHistory historyOf(State stored, Settings settings) {
        Workers workers = stored.workers();
        SchedulingHistory history = SchedulingHistory.of(
                settings.sharing(),
                stored.jobs().oldestFirst(),
                Stream.concat(workers.goneSince(0).stream(), workers.leased().stream()));
        workers.reputations().forEach(history::setReputation);
        return history;
    }

    private static SchedulerSnapshot snapshotOf(State stored, Counters counters, SchedulingHistory history) {
        Jobs jobs = stored.jobs();
        return new SchedulerSnapshot(
                counters,
                stored.workers().leased(),
                jobs.oldestFirst().filter(job -> !job.state().isFinal()).toList(),
                history,
                // An unknown job succeeded before it was forgotten, unless it was removed as unreadable.
                (job, id) -> jobs.find(id)
                        .map(other -> other.arrival() < job.submission().arrival() && other.hasFailed())
                        .orElse(RemovedJobs.arePendingIn(stored)),
                jobs.progressOfUnfinishedArrays(),
                stored.reservations().liveRecords());
    }
}
