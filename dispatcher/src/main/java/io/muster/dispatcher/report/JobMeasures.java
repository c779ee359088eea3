package io.muster.dispatcher.report;

import io.muster.api.Micros;
import io.muster.dispatcher.history.ArchivedTimes;
import io.muster.dispatcher.history.HistoryAnswer;
import io.muster.dispatcher.history.JobHistory;
import io.muster.dispatcher.history.TimesQuery;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.JobTimes;
import io.muster.settings.Settings;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Collects the times of the jobs that ran and ended in a period, whether they are retained or in the history. */
record JobMeasures(
        Settings settings,
        JobHistory history,
        State state,
        Period period,
        @Nullable String pool,
        Consumer<HistoryAnswer<?>> caveats) {
    JobTimes total() {
        return by(new Grouping(List.of())).getOrDefault(Map.of(), none());
    }

    Map<Map<String, @Nullable String>, JobTimes> by(Grouping grouping) {
        HistoryAnswer<List<ArchivedTimes>> archived = history.times(
                state, new TimesQuery(period.from(), period.to(), pool, grouping.dimensions(), settings.timeZone()));
        caveats.accept(archived);
        int retained = (int) state.jobs().finished().count();
        Map<Map<String, @Nullable String>, JobTimes> groups = new HashMap<>();
        for (ArchivedTimes older : archived.value()) {
            Map<String, @Nullable String> key = new LinkedHashMap<>();
            grouping.dimensions().forEach(name -> key.put(name, older.key().get(key.size())));
            JobTimes times = new JobTimes(retained + (int) older.jobs(), settings.sharing());
            older.addTo(times);
            groups.put(key, times);
        }
        state.jobs()
                .ran(period.from(), period.to(), other -> pool == null || pool.equals(other))
                .forEach(job -> groups.computeIfAbsent(
                                keyOf(job, grouping), key -> new JobTimes(retained, settings.sharing()))
                        .add(job));
        return groups;
    }

    JobTimes none() {
        return new JobTimes(0, settings.sharing());
    }

    /** A job counts for the pool and shape of its last attempt, and for the day on which it ended. */
    private Map<String, @Nullable String> keyOf(JobRecord job, Grouping grouping) {
        if (grouping.dimensions().isEmpty()) {
            return Map.of();
        }
        Submission submission = job.submission();
        Account account = new Account(
                job.pool(),
                job.lastAttempt().shape(),
                BigDecimal.ZERO,
                submission.queue(),
                submission.user(),
                job.spec().labels());
        return grouping.keyOf(
                account,
                () -> LocalDate.ofInstant(Micros.toInstant(job.endedAt()), settings.timeZone())
                        .toString());
    }
}
