package io.muster.dispatcher.forecast;

import io.muster.api.job.JobState;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.policies.Scheduler;
import io.muster.policies.SchedulerSnapshot;
import io.muster.policies.facts.Counters;
import io.muster.settings.LiveSettings;
import io.muster.simulator.engine.Forecast;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes one forecast of bounded size from the latest committed state. */
public final class StartForecaster {
    /** Only this many of the oldest waiting jobs are simulated. The others get no forecast. */
    private static final int MAX_JOBS = 2000;

    /** Jobs that the simulation has not started within this time get no forecast either. */
    private static final Duration MAX_CPU_TIME = Duration.ofSeconds(1);

    private final LiveSettings settings;
    private final CommittedState committed;
    private final Clock clock;

    public StartForecaster(LiveSettings settings, CommittedState committed, Clock clock) {
        this.settings = settings;
        this.committed = committed;
        this.clock = clock;
    }

    /** Returns the expected start times by job id. It runs on the caller's thread. */
    public Map<String, Long> forecast() {
        return forecast(CpuThrottle::usedByThisThread);
    }

    Map<String, Long> forecast(LongSupplier cpuTime) {
        long limit = cpuTime.getAsLong() + MAX_CPU_TIME.toNanos();
        return prepare(() -> cpuTime.getAsLong() < limit).get();
    }

    /** The result keeps no reference to the state, because the heap may be too small for that and a reloaded one. */
    private Supplier<Map<String, Long>> prepare(BooleanSupplier hasTimeLeft) {
        State state = committed.get();
        if (state.jobs().queued().findAny().isEmpty()) {
            return Map::of;
        }
        Counters counters = state.progress().counters();
        SchedulerSnapshot snapshot = new SchedulerSnapshot(
                new Counters(counters.jobs(), counters.workers(), state.now(clock)),
                state.workers().leased(),
                Stream.concat(
                                state.jobs().started().stream().filter(job -> job.state() == JobState.RUNNING),
                                state.jobs().queued().limit(MAX_JOBS))
                        .toList(),
                state.softState().history(),
                (job, dependency) -> false,
                state.jobs().progressOfUnfinishedArrays(),
                state.reservations().liveRecords());
        Scheduler restored = state.drainsAndBudgets().restoreScheduler(settings.get(), snapshot);
        return () -> Forecast.predictStarts(restored, snapshot, hasTimeLeft);
    }
}
