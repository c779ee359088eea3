package io.muster.dispatcher.metrics;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.event.Rejection;
import io.muster.api.job.JobState;
import io.muster.dispatcher.loop.CommitListener;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.status.Change;
import io.muster.settings.LiveSettings;
import io.muster.settings.Settings;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The leader's metrics of each queue's jobs.
 *
 * <p>Unless the settings list the queues, users can make up any number of them. So only {@link #MAX_QUEUES} get series
 * of their own, the listed ones first, and the rest are added up under {@link #OTHER}.
 */
public final class QueueMetrics implements CommitListener {
    static final int MAX_QUEUES = 200;

    /** No queue can have this name. */
    static final String OTHER = "(other)";

    private static final String PREFIX = "muster_queue_";

    /** A count is reused for this many times as long as it took, so that one scrape does not walk a backlog for each gauge. */
    private static final int REUSE_FACTOR = 20;

    /** The metrics of one queue that count events. */
    private record Events(Consumer<Duration> waited, Consumer<Duration> responded, Map<JobState, LongConsumer> ended) {}

    /** The unfinished jobs of one queue. */
    private static final class Load {
        long queued;
        long running;
        long workers;
        long waitingSince = Micros.NEVER;
    }

    private record Count(Map<String, Load> loads, long validUntilNanos) {}

    private final MusterMetrics metrics;
    private final LiveSettings settings;
    private final CommittedState committed;
    private final Clock clock;

    /** By the label's value. Only the scheduler thread changes it. */
    private final Map<String, Events> events = new ConcurrentHashMap<>();

    private volatile @Nullable Count latestCount;

    public QueueMetrics(MusterMetrics metrics, LiveSettings settings, CommittedState committed, Clock clock) {
        this.metrics = metrics;
        this.settings = settings;
        this.committed = committed;
        this.clock = clock;
    }

    /** {@link MusterMetrics} removes the metrics. */
    @Override
    public void unloading() {
        events.clear();
    }

    @Override
    public void loaded(State state) {
        register(settings.get(), state);
    }

    /** A queue that is no longer listed loses its series, unless it has unfinished jobs. The others keep their counts. */
    @Override
    public void reloaded(Settings before, Settings after, @Nullable State state) {
        if (state == null) {
            return;
        }
        if (!after.queues().isEmpty()) {
            Set<String> kept = new HashSet<>(after.queues().keySet());
            kept.add(OTHER);
            unfinishedJobs(state).forEach(job -> kept.add(job.submission().queue()));
            events.keySet().retainAll(kept);
            metrics.removeIf((name, labels) -> name.startsWith(PREFIX) && !kept.contains(labels.get("queue")));
        }
        register(after, state);
    }

    @Override
    public void committed(State state, List<Change> changes, List<Rejection> rejections) {
        for (Change change : changes) {
            // An array's elements are counted, and the array would count their work twice.
            if (change instanceof Change.OfJob ofJob
                    && !ofJob.job().submission().isArray()) {
                observe(ofJob.step(), ofJob.job());
            }
        }
    }

    private void observe(Change.JobStep step, JobRecord job) {
        Events ofQueue = eventsOf(job.submission().queue());
        if (step == Change.JobStep.STARTED && job.attemptsOfRun().size() == 1) {
            ofQueue.waited().accept(Micros.toDuration(job.waitTime()));
        } else if (step == Change.JobStep.ENDED) {
            requireNonNull(ofQueue.ended().get(job.state())).accept(1);
            if (!job.isNew()) {
                ofQueue.responded().accept(Micros.toDuration(job.responseTime()));
            }
        }
    }

    private void register(Settings current, State state) {
        current.queues().keySet().forEach(this::eventsOf);
        unfinishedJobs(state).forEach(job -> eventsOf(job.submission().queue()));
    }

    private Events eventsOf(String queue) {
        int named = events.size() - (events.containsKey(OTHER) ? 1 : 0);
        return events.computeIfAbsent(named < MAX_QUEUES ? queue : labelOf(queue), this::registerSeries);
    }

    private String labelOf(String queue) {
        return events.containsKey(queue) ? queue : OTHER;
    }

    private Events registerSeries(String label) {
        Map<String, String> ofQueue = Map.of("queue", label);
        Supplier<Load> load = () -> loads().getOrDefault(label, new Load());
        metrics.gauge(PREFIX + "jobs", "Unfinished jobs", () -> load.get().queued, labels(label, JobState.QUEUED));
        metrics.gauge(PREFIX + "jobs", "Unfinished jobs", () -> load.get().running, labels(label, JobState.RUNNING));
        metrics.gauge(PREFIX + "busy_workers", "Workers that the queue's jobs hold", () -> load.get().workers, ofQueue);
        metrics.gauge(
                PREFIX + "longest_wait_seconds",
                JobWaits.HELP,
                () -> Micros.toSeconds(Math.max(0, committed.get().now(clock) - load.get().waitingSince)),
                ofQueue);
        Map<JobState, LongConsumer> ended = new EnumMap<>(JobState.class);
        Stream.of(JobState.values())
                .filter(JobState::isFinal)
                .forEach(state -> ended.put(
                        state, metrics.counter(PREFIX + "jobs_ended", "Jobs that have ended", labels(label, state))));
        return new Events(
                metrics.timer(PREFIX + "job_wait", "From submission to the first start", ofQueue),
                metrics.timer(PREFIX + "job_response", "From submission to the end of a job that ran", ofQueue),
                ended);
    }

    private Map<String, Load> loads() {
        long startedAt = System.nanoTime();
        Count count = latestCount;
        if (count == null || count.validUntilNanos() - startedAt < 0) {
            Map<String, Load> loads = countLoads(committed.get());
            count = new Count(loads, startedAt + REUSE_FACTOR * (System.nanoTime() - startedAt));
            latestCount = count;
        }
        return count.loads();
    }

    private Map<String, Load> countLoads(State state) {
        Map<String, Load> loads = new HashMap<>();
        unfinishedJobs(state).forEach(job -> {
            Load load = loads.computeIfAbsent(labelOf(job.submission().queue()), label -> new Load());
            if (job.state() == JobState.QUEUED) {
                load.queued++;
            } else {
                load.running++;
                load.workers += job.runningAttempts().stream()
                        .flatMap(attempt -> attempt.placements().stream())
                        .filter(placement -> !placement.wasLost())
                        .count();
            }
        });
        JobWaits.yetToStart(state).forEach(job -> {
            Load load = loads.computeIfAbsent(labelOf(job.queue()), label -> new Load());
            load.waitingSince = Math.min(load.waitingSince, JobWaits.since(job));
        });
        return loads;
    }

    private static Stream<JobRecord> unfinishedJobs(State state) {
        return Stream.concat(
                        state.jobs().queued(),
                        state.jobs().started().stream().filter(job -> job.state() == JobState.RUNNING))
                .filter(job -> !job.submission().isArray());
    }

    private static Map<String, String> labels(String queue, JobState state) {
        return Map.of("queue", queue, "state", state.name());
    }
}
