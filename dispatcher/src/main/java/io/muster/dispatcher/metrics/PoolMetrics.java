package io.muster.dispatcher.metrics;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.event.Rejection;
import io.muster.api.job.JobState;
import io.muster.api.pool.WorkerState;
import io.muster.dispatcher.loop.CommitListener;
import io.muster.dispatcher.report.UsageCalculator;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerCause;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Bill;
import io.muster.policies.status.Change;
import io.muster.policies.status.PoolStatus;
import io.muster.settings.LiveSettings;
import io.muster.settings.PolicyName;
import io.muster.settings.Settings;
import io.muster.settings.Shape;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The leader's metrics of the jobs, workers and costs of each pool and route. */
public final class PoolMetrics implements CommitListener {
    private static final String SHAPE_WORKERS = "muster_shape_workers";
    private static final long LONGEST_RELEASE = Micros.HOUR / 4;
    private static final Set<WorkerCause.Reason> FAILED_LEASE =
            Set.of(WorkerCause.Reason.LEASE_FAILED, WorkerCause.Reason.LEASE_REFUSED);

    /** The metrics of one pool that count events. */
    private record Events(
            Consumer<Duration> waited,
            Consumer<Duration> responded,
            Consumer<Duration> leased,
            LongConsumer leasesFailed) {}

    private final MusterMetrics metrics;
    private final LiveSettings settings;
    private final CommittedState committed;
    private final PolicyEfficiency efficiency;
    private final ToLongFunction<String> stuckWorkers;
    private final Clock clock;
    private final Map<String, Events> events = new HashMap<>();

    /** What the counters of time and cost have shown so far, by pool and then by name. */
    private final Map<String, Map<String, DoubleAccumulator>> totals = new HashMap<>();

    private boolean isRegistered;

    public PoolMetrics(
            MusterMetrics metrics,
            LiveSettings settings,
            CommittedState committed,
            PolicyEfficiency efficiency,
            ToLongFunction<String> stuckWorkers,
            Clock clock) {
        this.metrics = metrics;
        this.settings = settings;
        this.committed = committed;
        this.efficiency = efficiency;
        this.stuckWorkers = stuckWorkers;
        this.clock = clock;
    }

    /** {@link MusterMetrics} removes the metrics. */
    @Override
    public void unloading() {
        isRegistered = false;
        events.clear();
        totals.clear();
    }

    /** The counters of a pool that stays are not reset. */
    @Override
    public void reloaded(Settings before, Settings after, @Nullable State state) {
        metrics.removeIf((name, labels) -> {
            String pool = labels.get("pool");
            return name.equals(SHAPE_WORKERS) || (pool != null && !after.pools().containsKey(pool));
        });
        events.keySet().retainAll(after.pools().keySet());
        totals.keySet().retainAll(after.pools().keySet());
        isRegistered = false;
        efficiency.markStale();
    }

    @Override
    public void committed(State state, List<Change> changes, List<Rejection> rejections) {
        if (!isRegistered) {
            isRegistered = true;
            settings.get().pools().keySet().forEach(this::register);
            settings.get().scheduler().routes().keySet().forEach(this::registerRoute);
        }
        for (Change change : changes) {
            if (change instanceof Change.OfJob ofJob) {
                observe(ofJob.step(), ofJob.job());
            } else if (change instanceof Change.OfWorker ofWorker) {
                observe(ofWorker.step(), ofWorker.worker());
            }
        }
    }

    private void observe(Change.JobStep step, JobRecord job) {
        if (step == Change.JobStep.STARTED && job.attemptsOfRun().size() == 1) {
            eventsOf(job.pool()).waited().accept(Micros.toDuration(job.waitTime()));
        } else if (step == Change.JobStep.ENDED && !job.isNew()) {
            eventsOf(job.pool()).responded().accept(Micros.toDuration(job.responseTime()));
            efficiency.markStale();
        }
    }

    private void observe(Change.WorkerStep step, WorkerRecord worker) {
        if (step == Change.WorkerStep.READY) {
            eventsOf(worker.pool()).leased().accept(Micros.toDuration(worker.readyAt() - worker.requestedAt()));
        } else if (step == Change.WorkerStep.LOST
                && FAILED_LEASE.contains(worker.cause().reason())) {
            eventsOf(worker.pool()).leasesFailed().accept(1);
        }
    }

    private Events eventsOf(String pool) {
        return events.computeIfAbsent(pool, same -> {
            Map<String, String> ofPool = Map.of("pool", pool);
            return new Events(
                    metrics.timer("muster_job_wait", "From submission to the first start", ofPool),
                    metrics.timer("muster_job_response", "From submission to the end of a job that ran", ofPool),
                    metrics.timer("muster_lease_delay", "From asking for a worker until it is ready", ofPool),
                    metrics.counter(
                            "muster_lease_failures", "Workers that were refused, or never became ready", ofPool));
        });
    }

    private void register(String pool) {
        eventsOf(pool);
        registerLoad(pool);
        registerShapes(pool);
        Stream.of(JobState.values()).forEach(state -> registerJobs(pool, state));
        for (WorkerState state : WorkerState.values()) {
            metrics.gauge(
                    "muster_workers",
                    "Leased workers",
                    () -> committed.get().workers().count(pool, state),
                    Map.of("pool", pool, "state", state.name()));
        }
        metrics.gauge(
                "muster_stuck_workers",
                "Workers that were released and should be gone by now",
                () -> stuckWorkers.applyAsLong(pool) + longReleasing(pool),
                Map.of("pool", pool));
        for (PolicyName policy : PolicyName.values()) {
            metrics.gauge(
                    "muster_cpe_percent",
                    "Cost-performance efficiency against the pool's own policy, on the last day's jobs",
                    () -> efficiency.of(pool, policy),
                    Map.of("pool", pool, "policy", policy.toString()));
        }
        total(
                "muster_lease_seconds",
                "Worker time from being asked for until gone",
                pool,
                bill -> Micros.toSeconds(bill.usage().lease()));
        total(
                "muster_unscheduled_seconds",
                "The part of the lease time in which workers had no machine, which costs nothing",
                pool,
                bill -> Micros.toSeconds(bill.usage().unscheduled()));
        total(
                "muster_busy_seconds",
                "Worker time held by jobs",
                pool,
                bill -> Micros.toSeconds(bill.usage().busy()));
        total(
                "muster_cost",
                "The bill, in the currency of the settings",
                pool,
                bill -> bill.total().doubleValue());
    }

    private void registerJobs(String pool, JobState state) {
        metrics.gauge(
                "muster_jobs",
                "Jobs that are kept",
                () -> committed.get().count(pool, state),
                Map.of("pool", pool, "state", state.name()));
    }

    private void registerShapes(String pool) {
        for (Shape shape : settings.get().scheduler().pool(pool).shapes().listed()) {
            String name = requireNonNull(shape.name());
            metrics.gauge(
                    SHAPE_WORKERS,
                    "Leased workers of one shape, in any state",
                    () -> committed
                            .get()
                            .workers()
                            .leasedIn(pool)
                            .filter(worker -> name.equals(worker.kind().shape()))
                            .count(),
                    Map.of("pool", pool, "shape", name));
        }
    }

    private void registerLoad(String pool) {
        Map<String, String> ofPool = Map.of("pool", pool);
        Supplier<PoolStatus> status = () -> committed.get().softState().poolStatus(pool);
        metrics.gauge(
                "muster_average_load_factor",
                "Running and waiting tasks for each ready worker",
                () -> status.get().load().factor(),
                ofPool);
        metrics.gauge(
                "muster_load_factor_threshold",
                "The pool leases above it",
                () -> status.get().pool().alfThreshold(),
                ofPool);
        registerLongestWait(pool);
    }

    /** A job counts for its route until it is sent to a pool. */
    private void registerRoute(String route) {
        registerJobs(route, JobState.QUEUED);
        registerLongestWait(route);
    }

    private void registerLongestWait(String pool) {
        metrics.gauge("muster_longest_wait_seconds", JobWaits.HELP, () -> longestWait(pool), Map.of("pool", pool));
    }

    private double longestWait(String pool) {
        State state = committed.get();
        return state.jobs().count(pool, JobState.QUEUED) == 0
                ? 0
                : JobWaits.yetToStart(state)
                        .filter(job -> job.pool().equals(pool))
                        .map(JobWaits::since)
                        .min(Long::compare)
                        .map(since -> Micros.toSeconds(Math.max(0, state.now(clock) - since)))
                        .orElse(0.0);
    }

    /** The workers that are still billed although they were released long ago. */
    private long longReleasing(String pool) {
        State state = committed.get();
        long overdueBefore = state.now(clock) - LONGEST_RELEASE;
        return state.workers()
                .leasedIn(pool)
                .filter(worker -> worker.releasedAt() < overdueBefore)
                .count();
    }

    /** Registers a counter that never falls. A late result can lower the total, and Prometheus would read that as a restart. */
    private void total(String name, String description, String pool, ToDoubleFunction<Bill> part) {
        metrics.counter(
                name,
                description,
                totals.computeIfAbsent(pool, same -> new HashMap<>())
                        .computeIfAbsent(name, same -> new DoubleAccumulator(Math::max, 0)),
                highest -> {
                    State state = committed.get();
                    highest.accumulate(part.applyAsDouble(
                            new UsageCalculator(state, settings.get().costLabels(), state.now(clock)).total(pool)));
                    return highest.get();
                },
                Map.of("pool", pool));
    }
}
