package io.muster.dispatcher.report;

import io.muster.api.Micros;
import io.muster.api.job.JobState;
import io.muster.api.settings.Settings;
import io.muster.dispatcher.state.State;
import io.muster.policies.Past;
import io.muster.policies.facts.Counters;
import io.muster.policies.facts.JobRecord;
import io.muster.simulator.Forecast;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says when a waiting job is expected to start. It is worked out when someone asks, on the caller's thread. */
public final class Forecasts {
    /** Of the waiting jobs, the oldest are played through; the others get no forecast. */
    private static final int MOST_JOBS = 2000;

    /** Up to this many jobs and workers, a forecast is cheap enough to make for every request. */
    private static final int FEW = 200;

    /** So that callers keep a core busy for a tenth of the time at most. */
    private static final int REST_FOR_EACH_SECOND = 10;

    private final Settings settings;
    private Map<String, Long> starts = Map.of();
    private long revision = -1;
    private long madeAt;
    private long restUntil = System.nanoTime();

    public Forecasts(Settings settings) {
        this.settings = settings;
    }

    public @Nullable Instant expectedStart(JobRecord job, State state, long now) {
        Long start = job.state() == JobState.QUEUED ? starts(state, now).get(job.id()) : null;
        return start == null ? null : Micros.toInstant(Math.max(now, start));
    }

    private synchronized Map<String, Long> starts(State state, long now) {
        long began = System.nanoTime();
        boolean fresh = state.progress().revision() == revision && now - madeAt < Micros.SECOND;
        if (!fresh && began - restUntil >= 0) {
            Counters counters = state.progress().counters();
            Past past = new Past(
                    new Counters(counters.jobs(), counters.workers(), now),
                    state.workers().leased(),
                    Stream.concat(
                                    state.jobs().begun().stream().filter(job -> job.state() == JobState.RUNNING),
                                    state.jobs().queued().limit(MOST_JOBS))
                            .toList(),
                    state.waiting().experience());
            starts = Forecast.starts(state.controls().restore(settings, past), past);
            revision = state.progress().revision();
            madeAt = now;
            long done = System.nanoTime();
            restUntil = done
                    + (past.jobs().size() + past.workers().size() <= FEW ? 0 : REST_FOR_EACH_SECOND * (done - began));
        }
        return starts;
    }
}
