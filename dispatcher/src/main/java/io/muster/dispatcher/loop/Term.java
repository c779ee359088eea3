package io.muster.dispatcher.loop;

import static java.util.stream.Collectors.toMap;

import io.muster.api.Micros;
import io.muster.api.settings.Settings;
import io.muster.dispatcher.journal.Journal;
import io.muster.dispatcher.journal.UsageFormat;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.state.Views;
import io.muster.policies.Change;
import io.muster.policies.Decisions;
import io.muster.policies.Outlook;
import io.muster.policies.Past;
import io.muster.policies.Scheduler;
import io.muster.policies.experience.Experience;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.ledger.Ledger;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** The scheduler from one opening of the journal until a commit fails, when all of it is dropped. */
final class Term {
    private final Settings settings;
    private final Capacity capacity;
    private final Retention retention;
    private final Journal journal;
    private final LongSupplier outputEnd;
    private final Scheduler scheduler;
    private State state;
    private long wakeAt;
    private boolean announced;

    Term(Settings settings, Capacity capacity, Journal journal, LongSupplier outputEnd, State state) {
        this.settings = settings;
        this.capacity = capacity;
        this.retention = new Retention(capacity);
        this.journal = journal;
        this.outputEnd = outputEnd;
        this.state = state;
        new SettingsCheck(settings).against(state);
        List<JobRecord> unfinished =
                state.jobs().oldestFirst().filter(job -> !job.state().isFinal()).toList();
        Experience experience = Experience.of(
                settings.sharing(),
                state.jobs().oldestFirst(),
                Stream.concat(state.workers().goneSince(0).stream(), state.workers().leased().stream()));
        this.scheduler = state.controls()
                .restore(
                        settings,
                        new Past(state.progress().counters(), state.workers().leased(), unfinished, experience));
    }

    State state() {
        return state;
    }

    long wakeAt() {
        return wakeAt;
    }

    Batch begin(long now) {
        scheduler.advanceTo(now);
        // Jobs are forgotten before the inputs are applied, so that every job that an input finds is there for its
        // answer.
        Draft draft =
                new Draft(state, settings.costLabels(), scheduler.counters().time());
        draft.forget(retention.expired(state, now));
        return new Batch(scheduler, draft, capacity);
    }

    /** Decides on the batch, and commits what has changed, if anything has. */
    List<Change> commit(Batch batch) {
        Decisions decisions = scheduler.decide();
        long now = scheduler.counters().time();
        Draft draft = batch.draft();
        draft.record(decisions.changes(), outputEnd.getAsLong());
        batch.positions().forEach(draft::add);

        boolean mustWrite = !announced || batch.insists() || !draft.entries().isEmpty();
        if (mustWrite) {
            draft.seal(scheduler.counters());
        }
        Map<String, Outlook> outlooks =
                settings.pools().keySet().stream().collect(toMap(pool -> pool, scheduler::outlook));
        State next = draft.state().with(state.waiting().after(decisions.changes(), outlooks, scheduler.experience()));
        if (mustWrite) {
            journal.commit(new Journal.Commit(
                    draft.entries(),
                    Events.of(
                            decisions.changes(),
                            batch.announced(),
                            new Views(next, now),
                            "/" + settings.kafka().prefix()),
                    batch.rejections(),
                    draft.posted().stream()
                            .map(bucket -> UsageFormat.of(bucket, settings.currency()))
                            .toList()));
        }
        announced = true;
        state = next;
        long nextSettlement = next.workers().leased().isEmpty() ? Micros.NEVER : Ledger.hourOf(now) + Micros.HOUR;
        wakeAt = Math.min(decisions.wakeAt(), Math.min(nextSettlement, retention.nextDueAt(next)));
        return decisions.changes();
    }
}
