package io.muster.dispatcher.metrics;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.muster.api.Micros;
import io.muster.api.event.Rejection;
import io.muster.api.job.JobState;
import io.muster.api.pool.WorkerState;
import io.muster.dispatcher.budget.Budgets;
import io.muster.dispatcher.loop.CommitListener;
import io.muster.dispatcher.loop.Leadership;
import io.muster.dispatcher.report.UsageCalculator;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerCause;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Bill;
import io.muster.policies.status.Change;
import io.muster.settings.PolicyName;
import io.muster.settings.QueueSettings;
import io.muster.settings.Settings;
import io.muster.settings.Shape;
import io.smallrye.metrics.legacyapi.LegacyMetricRegistryAdapter;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.eclipse.microprofile.metrics.Metadata;
import org.eclipse.microprofile.metrics.MetricRegistry;
import org.eclipse.microprofile.metrics.Tag;
import org.eclipse.microprofile.metrics.Timer;

/**
 * The service's metrics. This is the only class that uses SmallRye Metrics, which Quarkus does not set up by itself.
 */
public final class MusterMetrics implements CommitListener {
    static final String LOOP_PREFIX = "muster_loop_";

    private static final Metadata WAIT = named("muster_job_wait", "From submission to the first start");
    private static final Metadata RESPONSE =
            named("muster_job_response", "From submission to the end of a job that ran");
    private static final Metadata LEASE_DELAY =
            named("muster_lease_delay", "From asking for a worker until it is ready");
    private static final Metadata REJECTED = named("muster_rejected", "Kafka records that could not be accepted");

    private static final Metadata LEASE_FAILURES =
            named("muster_lease_failures", "Workers that were refused, or never became ready");
    private static final Set<WorkerCause.Reason> FAILED_LEASE =
            Set.of(WorkerCause.Reason.LEASE_FAILED, WorkerCause.Reason.LEASE_REFUSED);
    private static final String LEADER = "muster_leader";

    private final MeterRegistry meters;
    private final LegacyMetricRegistryAdapter registry;
    private final Settings settings;
    private final CommittedState committed;
    private final PolicyEfficiency efficiency;
    private final Budgets budgets;
    private final Clock clock;

    /** Function counters keep only a weak reference to what they measure, so this list keeps it alive. */
    private final List<DoubleAccumulator> totals = new ArrayList<>();

    private volatile Predicate<String> isUnreadable = topic -> false;

    public MusterMetrics(
            MeterRegistry meters,
            Settings settings,
            Leadership leadership,
            CommittedState committed,
            PolicyEfficiency efficiency,
            Budgets budgets,
            Clock clock) {
        this.budgets = budgets;
        this.registry = new LegacyMetricRegistryAdapter(MetricRegistry.APPLICATION_SCOPE, meters);
        this.settings = settings;
        this.committed = committed;
        this.efficiency = efficiency;
        this.clock = clock;
        this.meters = meters;
        registry.gauge(named(LEADER, "1 on the dispatcher that leads"), () -> leadership.isActive() ? 1 : 0);
    }

    /** The intake is created after these metrics, once a leader is known. */
    public void watchIntake(Predicate<String> isUnreadableTopic) {
        isUnreadable = isUnreadableTopic;
    }

    /** Only the leader has metrics of jobs and workers, so that a sum over dispatchers counts nothing twice. */
    @Override
    public void unloading() {
        registry.removeMatching((id, metric) -> isLeadersOnly(id.getName()));
        meters.getMeters().stream()
                .filter(meter -> isLeadersOnly(meter.getId().getName()))
                .forEach(meters::remove);
        totals.clear();
    }

    @Override
    public void committed(State state, List<Change> changes, List<Rejection> rejections) {
        if (totals.isEmpty()) {
            registry.counter(REJECTED);
            settings.pools().keySet().forEach(this::register);
            settings.queues().forEach(this::registerBudget);
            settings.scheduler().routes().keySet().forEach(this::registerRoute);
            settings.intake().forEach(intake -> registerIntake(intake.topic()));
        }
        if (!rejections.isEmpty()) {
            registry.counter(REJECTED).inc(rejections.size());
        }
        for (Change change : changes) {
            if (change instanceof Change.OfJob ofJob) {
                observe(ofJob.step(), ofJob.job());
            } else if (change instanceof Change.OfWorker ofWorker && ofWorker.step() == Change.WorkerStep.READY) {
                WorkerRecord worker = ofWorker.worker();
                timer(LEASE_DELAY, worker.pool()).update(Micros.toDuration(worker.readyAt() - worker.requestedAt()));
            } else if (change instanceof Change.OfWorker ofWorker
                    && ofWorker.step() == Change.WorkerStep.LOST
                    && FAILED_LEASE.contains(ofWorker.worker().cause().reason())) {
                registry.counter(
                                LEASE_FAILURES,
                                new Tag("pool", ofWorker.worker().pool()))
                        .inc();
            }
        }
    }

    Consumer<Duration> timer(String name, String description) {
        return registry.timer(named(name, description))::update;
    }

    LongConsumer histogram(String name, String description) {
        return registry.histogram(named(name, description))::update;
    }

    Runnable counter(String name, String description, String label, String value) {
        return registry.counter(named(name, description), new Tag(label, value))::inc;
    }

    void gauge(String name, String description, Supplier<Number> value) {
        registry.gauge(named(name, description), value);
    }

    void gauge(String name, String description, Supplier<Number> value, Map<String, String> labels) {
        registry.gauge(named(name, description), value, tagsOf(labels));
    }

    void counter(String name, String description, AtomicLong count, Map<String, String> labels) {
        registry.counter(named(name, description), count, AtomicLong::doubleValue, tagsOf(labels));
    }

    private static Tag[] tagsOf(Map<String, String> labels) {
        return labels.entrySet().stream()
                .map(label -> new Tag(label.getKey(), label.getValue()))
                .toArray(Tag[]::new);
    }

    private static boolean isLeadersOnly(String name) {
        return name.startsWith("muster_") && !name.equals(LEADER) && !name.startsWith(LOOP_PREFIX);
    }

    private void observe(Change.JobStep step, JobRecord job) {
        if (step == Change.JobStep.STARTED && job.attemptsOfRun().size() == 1) {
            timer(WAIT, job.pool()).update(Micros.toDuration(job.waitTime()));
        } else if (step == Change.JobStep.ENDED && !job.isNew()) {
            timer(RESPONSE, job.pool()).update(Micros.toDuration(job.responseTime()));
            efficiency.jobEnded();
        }
    }

    private void register(String pool) {
        Tag ofPool = new Tag("pool", pool);
        Stream.of(WAIT, RESPONSE, LEASE_DELAY).forEach(histogram -> timer(histogram, pool));
        registry.counter(LEASE_FAILURES, ofPool);
        registerLoad(pool);
        registerShapes(pool);
        for (JobState state : JobState.values()) {
            registry.gauge(
                    named("muster_jobs", "Jobs that are kept"),
                    () -> committed.get().count(pool, state),
                    ofPool,
                    new Tag("state", state.name()));
        }
        for (WorkerState state : WorkerState.values()) {
            registry.gauge(
                    named("muster_workers", "Leased workers"),
                    () -> committed.get().workers().count(pool, state),
                    ofPool,
                    new Tag("state", state.name()));
        }
        for (PolicyName policy : PolicyName.values()) {
            registry.gauge(
                    named(
                            "muster_cpe_percent",
                            "Cost-performance efficiency against the pool's own policy, on the last day's jobs"),
                    () -> efficiency.of(pool, policy),
                    ofPool,
                    new Tag("policy", policy.toString()));
        }

        total(
                "muster_lease_seconds",
                "Worker time from being asked for until gone",
                pool,
                bill -> Micros.toSeconds(bill.usage().lease()));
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

    private void registerShapes(String pool) {
        for (Shape shape : settings.scheduler().pool(pool).shapes().listed()) {
            String name = requireNonNull(shape.name());
            registry.gauge(
                    named("muster_shape_workers", "Leased workers of one shape, in any state"),
                    () -> committed
                            .get()
                            .workers()
                            .leasedIn(pool)
                            .filter(worker -> name.equals(worker.kind().shape()))
                            .count(),
                    new Tag("pool", pool),
                    new Tag("shape", name));
        }
    }

    private void registerIntake(String topic) {
        registry.gauge(
                named("muster_intake_unreadable", "1 while an intake topic cannot be read"),
                () -> isUnreadable.test(topic) ? 1 : 0,
                new Tag("topic", topic));
    }

    private void registerLoad(String pool) {
        Tag ofPool = new Tag("pool", pool);
        registry.gauge(
                named("muster_average_load_factor", "Running and waiting tasks for each ready worker"),
                () -> committed.get().softState().poolStatus(pool).load().factor(),
                ofPool);
        registry.gauge(
                named("muster_load_factor_threshold", "The pool leases above it"),
                () -> requireNonNull(settings.pools().get(pool)).alfThreshold(),
                ofPool);
        registerLongestWait(pool);
    }

    private double longestWait(String pool) {
        State state = committed.get();
        boolean none = state.drainsAndBudgets().drainedPools().contains(pool)
                || state.jobs().count(pool, JobState.QUEUED) == 0;
        return none
                ? 0
                : state.jobs()
                        .queued()
                        .filter(job -> job.isNew() && !job.spec().hold())
                        .filter(job -> !state.softState().isWaitingForDependency(job.id()))
                        .map(JobRecord::submission)
                        .filter(job -> !job.isArray()
                                && job.pool().equals(pool)
                                && !state.drainsAndBudgets()
                                        .budgetOf(job.queue())
                                        .holdsJobs())
                        .map(job -> Math.max(job.waitsFrom(), job.createdAt()))
                        .min(Long::compare)
                        .map(since -> Micros.toSeconds(Math.max(0, state.now(clock) - since)))
                        .orElse(0.0);
    }

    /** A job counts for its route until it is sent to a pool. */
    private void registerRoute(String route) {
        Tag ofRoute = new Tag("pool", route);
        registry.gauge(
                named("muster_jobs", "Jobs that are kept"),
                () -> committed.get().count(route, JobState.QUEUED),
                ofRoute,
                new Tag("state", JobState.QUEUED.name()));
        registerLongestWait(route);
    }

    private void registerLongestWait(String pool) {
        registry.gauge(
                named(
                        "muster_longest_wait_seconds",
                        "Of the jobs that are yet to start, unless a budget, a drain or a dependency holds them"),
                () -> longestWait(pool),
                new Tag("pool", pool));
    }

    private void registerBudget(String queue, QueueSettings limits) {
        BigDecimal budget = limits.budget();
        if (budget != null) {
            registry.gauge(named("muster_budget", "For each month"), budget::doubleValue, new Tag("queue", queue));
            registry.gauge(
                    named("muster_budget_spent", "Of the budget, so far this month"),
                    () -> budgets.spentBy(queue),
                    new Tag("queue", queue));
        }
    }

    /**
     * Registers a counter that never falls. A late result can lower the total, and Prometheus would read that as a
     * restart.
     */
    private void total(String name, String description, String pool, ToDoubleFunction<Bill> part) {
        DoubleAccumulator highest = new DoubleAccumulator(Math::max, 0);
        totals.add(highest);
        registry.counter(
                named(name, description),
                highest,
                total -> {
                    State state = committed.get();
                    total.accumulate(part.applyAsDouble(
                            new UsageCalculator(state, settings.costLabels(), state.now(clock)).total(pool)));
                    return total.get();
                },
                new Tag("pool", pool));
    }

    private Timer timer(Metadata histogram, String pool) {
        return registry.timer(histogram, new Tag("pool", pool));
    }

    private static Metadata named(String name, String description) {
        return Metadata.builder().withName(name).withDescription(description).build();
    }
}
