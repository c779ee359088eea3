package io.muster.dispatcher.state;

import io.muster.api.feature.FeatureLevel;
import io.muster.policies.facts.Amendments;
import io.muster.policies.facts.ArrayProgress;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Turns a state back into entries that rebuild it. */
public final class Snapshot {

    private Snapshot() {}

    /** Every entry except {@link Entry.Delivered}. The entries of each list must be written in one transaction. */
    public static Stream<List<Entry>> of(State state) {
        Stream<Entry> workers = Stream.concat(state.workers().goneSince(0).stream(), state.workers().leased().stream())
                .map(Entry.Worker::new);
        Stream<Entry> costs = state.ledger().buckets().map(Entry.Cost::new);
        Stream<Entry> files = state.files().records().map(Entry.File::new);
        return Stream.of(
                        Stream.of(globalEntriesOf(state)),
                        Stream.concat(workers, costs).map(List::of),
                        files.map(List::of),
                        state.reservations().all().map(each -> List.<Entry>of(new Entry.Reservation(each))),
                        state.workers().reputations().stream().map(each -> List.<Entry>of(new Entry.Machine(each))),
                        state.jobs().all().stream().map(job -> of(job, state.jobs())),
                        Stream.of(List.<Entry>of(state.progress())))
                .flatMap(groups -> groups);
    }

    public static List<Entry> of(CommittedJob job, Jobs jobs) {
        List<Entry> entries = new ArrayList<>();
        entries.add(new Entry.Job(job.record().submission().original()));
        Amendments amendments = job.record().submission().amendments();
        if (amendments != null) {
            entries.add(new Entry.JobAmended(job.arrival(), amendments));
        }
        for (AttemptRecord attempt : job.record().attempts()) {
            entries.add(new Entry.Attempt(job.arrival(), attempt, job.outputs().get(attempt.number() - 1)));
        }
        if (job.record().submission().isArray()) {
            ArrayProgress progress = jobs.array(job.record()).orElseThrow().progress();
            progress.pages().forEach((number, page) -> entries.add(new Entry.ArrayPage(job.arrival(), number, page)));
            entries.add(new Entry.ArrayTotals(job.arrival(), progress.summary()));
        }
        Outcome outcome = job.record().outcome();
        if (outcome != null) {
            entries.add(new Entry.JobEnd(job.arrival(), job.record().endedAt(), outcome));
        }
        return entries;
    }

    /** The feature level, drained pools, budgets and positions. */
    public static List<Entry> globalEntriesOf(State state) {
        List<Entry> entries = new ArrayList<>();
        if (state.featureLevel() > FeatureLevel.FIRST) {
            entries.add(new Entry.Level(state.featureLevel()));
        }
        state.drainsAndBudgets().drainedPools().forEach(pool -> entries.add(new Entry.Pool(pool, true)));
        entries.addAll(state.drainsAndBudgets().budgets().values());
        state.positions().forEach((key, next) -> {
            int slash = key.lastIndexOf('/');
            entries.add(new Entry.Position(key.substring(0, slash), Integer.parseInt(key.substring(slash + 1)), next));
        });
        return entries;
    }
}
