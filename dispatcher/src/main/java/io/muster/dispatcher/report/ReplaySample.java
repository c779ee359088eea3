package io.muster.dispatcher.report;

import io.muster.api.Micros;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Replication;
import io.muster.api.report.PolicyResult;
import io.muster.dispatcher.history.HistoryAnswer;
import io.muster.dispatcher.history.JobHistory;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.Elements;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.WorkerCause;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.JobTimes;
import io.muster.settings.FairShareSettings;
import io.muster.settings.PolicyName;
import io.muster.settings.PoolSettings;
import io.muster.settings.PoolShapes;
import io.muster.settings.Shape;
import io.muster.simulator.comparison.Comparison;
import io.muster.simulator.comparison.Scenario;
import io.muster.simulator.workload.Workload;
import io.muster.simulator.workload.WorkloadJob;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The latest jobs of a pool in a period, few enough to replay, with the provider's mean delays in that period.
 *
 * @param arrays those of which some jobs are elements, by their arrival numbers
 * @param leftOut the number of jobs that are too wide or too large for the pool as it is now
 * @param knowsDelays false if no worker of the pool is remembered, which makes the delays 0
 * @param completeFrom the sample stands for the pool's jobs from this time on
 * @param caveat why the history may lack jobs of the period
 */
public record ReplaySample(
        PoolSettings pool,
        List<JobRecord> jobs,
        Map<Long, Submission> arrays,
        int leftOut,
        boolean knowsDelays,
        long leaseDelay,
        long unscheduledDelay,
        long releaseDelay,
        long completeFrom,
        @Nullable String caveat) {
    private static final int MAX_JOBS = 20_000;
    private static final long MAX_TASKS = 500_000;

    public static ReplaySample of(JobHistory history, State state, PoolSettings pool, Period period) {
        List<WorkerRecord> workers = workersOf(state, pool, period);
        long leaseDelay =
                meanToTheMillisecond(workers.stream().mapToLong(worker -> worker.readyAt() - worker.requestedAt()));
        // A replay cannot know when machines would have come and gone.
        HistoryAnswer<List<JobRecord>> ran = pool.isExternal()
                ? new HistoryAnswer<>(List.of(), null)
                : history.ran(state, period.from(), period.to(), pool.name(), MAX_JOBS);
        List<JobRecord> fitting = ran.value().stream()
                .filter(job ->
                        job.spec().fewestTasks() <= pool.maxWidth(job.spec().taskResources()))
                .toList();
        List<JobRecord> jobs = latestOf(fitting);
        boolean isCutShort = ran.caveat() != null || ran.value().size() == MAX_JOBS || jobs.size() < fitting.size();
        return new ReplaySample(
                pool,
                jobs,
                arraysOf(jobs, history, state),
                ran.value().size() - fitting.size(),
                !workers.isEmpty(),
                Math.min(leaseDelay, Micros.of(pool.leaseTimeout())),
                meanToTheMillisecond(workers.stream().mapToLong(worker -> worker.billedFrom() - worker.requestedAt())),
                meanToTheMillisecond(workers.stream()
                        // A lost worker may have been dated back to before an outage.
                        .filter(worker -> worker.hasGone() && worker.cause().reason() != WorkerCause.Reason.LOST)
                        .mapToLong(worker -> worker.goneAt() - worker.releasedAt())),
                Math.max(period.from(), isCutShort ? startOf(jobs) : 0),
                ran.caveat());
    }

    /** Leaves out the jobs that were submitted so early that the sample lacks those that ran beside them. */
    public ReplaySample withoutEarlierJobs() {
        long from = completeFrom;
        List<JobRecord> within =
                jobs.stream().filter(job -> job.submission().at() >= from).toList();
        // If most jobs are that early, as the elements of one array may be, the rest would stand for nothing.
        return within.size() < jobs.size() / 2 + 1
                ? this
                : new ReplaySample(
                        pool,
                        within,
                        arrays,
                        leftOut,
                        knowsDelays,
                        leaseDelay,
                        unscheduledDelay,
                        releaseDelay,
                        completeFrom,
                        caveat);
    }

    /** Replays under the pool's own settings, as the baseline, and then under every other policy. */
    public List<PolicyResult> replay(FairShareSettings sharing) {
        List<Scenario> scenarios = Stream.concat(Stream.of(pool.policy()), Stream.of(PolicyName.values()))
                .distinct()
                .map(policy -> scenario(sharing, policy))
                .toList();
        return new Comparison(pool.name(), Workload.of(workload(sharing)), scenarios)
                .runSequentially(Comparison.ObserverFactory.NONE);
    }

    /** The pool's own settings, with the measured delays. */
    public Scenario present(FairShareSettings sharing) {
        return scenario(sharing, pool.policy());
    }

    /** The jobs that their queues' quotas allow, as the simulator takes them. */
    public List<WorkloadJob> workload(FairShareSettings sharing) {
        Scenario own = present(sharing);
        return jobs.stream()
                .map(this::toReplay)
                .filter(job -> job.fewestTasks() <= own.maxWidth(job))
                .toList();
    }

    private WorkloadJob toReplay(JobRecord job) {
        WorkloadJob alone = new WorkloadJob(
                job.id(),
                job.submission().at(),
                JobTimes.runTimeAtFullWidth(job),
                job.spec().tasks(),
                withoutReplicas(withoutReservation(specToReplay(job.submission()), job)));
        Submission.Element element = job.submission().element();
        Submission array = element == null ? null : arrays.get(element.arrayArrival());
        return element == null || array == null
                ? alone
                : alone.asElement(
                        new WorkloadJob.Element(
                                array.id(), element.index(), Elements.of(array).limit()),
                        array.at());
    }

    /** No user takes part in a replay, so a start time stands in for a hold or a retry. */
    private static JobSpec specToReplay(Submission job) {
        if (job.amendments() == null) {
            return job.spec();
        }
        return job.spec().toBuilder()
                .hold(false)
                .startAfter(Deadline.at(Micros.toInstant(job.waitsFrom())))
                .deadline(job.dueAt() == Micros.NEVER ? null : Deadline.at(Micros.toInstant(job.dueAt())))
                .buildUnchecked();
    }

    /** The pool was external when such a job ran. Now it takes no replicas, so the job runs once. */
    private static JobSpec withoutReplicas(JobSpec spec) {
        return Replication.isAskedBy(spec)
                ? spec.toBuilder()
                        .replicas(null)
                        .quorum(null)
                        .maxReplicas(null)
                        .adaptive(false)
                        .buildUnchecked()
                : spec;
    }

    /** A replay has no reservations, so a job that waited for one waits until it really started. */
    private static JobSpec withoutReservation(JobSpec spec, JobRecord job) {
        return spec.reservation() == null
                ? spec
                : spec.toBuilder()
                        .reservation(null)
                        .startAfter(Deadline.at(Micros.toInstant(job.startedAt())))
                        .buildUnchecked();
    }

    private Scenario scenario(FairShareSettings sharing, PolicyName policy) {
        return Scenario.of(
                withOneLeaseTimeout()
                        .withoutSimulatedEffects()
                        .withUnscheduledDelay(Micros.toDuration(unscheduledDelay))
                        .withPolicy(policy, pool.tradeOffUnder(policy)),
                sharing,
                Micros.toDuration(leaseDelay),
                Micros.toDuration(releaseDelay),
                Map.of());
    }

    /** A finished job changes only by a retry, which adds attempts. So two samples with the same fingerprint give the same replays. */
    public Object fingerprint() {
        long digest = jobs.stream()
                .mapToLong(job ->
                        job.submission().arrival() + ((long) job.submission().earlierAttempts() << 40))
                .reduce(0, (sum, arrival) -> 1_000_003 * sum + arrival);
        return List.of(pool, jobs.size(), digest, leftOut, leaseDelay, unscheduledDelay, releaseDelay);
    }

    /** Workers are forgotten sooner than jobs, so an old period borrows the delays of the pool's recent workers. */
    private static List<WorkerRecord> workersOf(State state, PoolSettings pool, Period period) {
        List<WorkerRecord> ofPeriod = readyIn(state, pool, period);
        return ofPeriod.isEmpty() ? readyIn(state, pool, new Period(0, Micros.NEVER)) : ofPeriod;
    }

    private static List<WorkerRecord> readyIn(State state, PoolSettings pool, Period period) {
        return Stream.concat(state.workers().leased().stream(), state.workers().goneSince(period.from()).stream())
                .filter(worker -> worker.pool().equals(pool.name()) && worker.readyAt() < period.to())
                .toList();
    }

    private static Map<Long, Submission> arraysOf(List<JobRecord> jobs, JobHistory history, State state) {
        Map<Long, Submission> arrays = new HashMap<>();
        Set<Long> forgotten = new HashSet<>();
        for (JobRecord job : jobs) {
            Submission.Element element = job.submission().element();
            if (element != null) {
                state.jobs()
                        .array(job)
                        .ifPresentOrElse(
                                array -> arrays.put(
                                        element.arrayArrival(), array.record().submission()),
                                () -> forgotten.add(element.arrayArrival()));
            }
        }
        if (!forgotten.isEmpty()) {
            history.findArchived(state, forgotten, 0)
                    .value()
                    .forEach((arrival, array) ->
                            arrays.put(arrival, array.record().submission()));
        }
        return arrays;
    }

    /** When the first jobs to end were submitted. A few long jobs among them must not stretch the sample's time. */
    private static long startOf(List<JobRecord> jobs) {
        return jobs.stream()
                .sorted(Comparator.comparingLong(JobRecord::endedAt))
                .limit(Math.max(1, jobs.size() / 100))
                .mapToLong(job -> job.submission().at())
                .max()
                .orElse(0);
    }

    private static List<JobRecord> latestOf(List<JobRecord> jobs) {
        Deque<JobRecord> latest = new ArrayDeque<>();
        long tasks = 0;
        for (JobRecord job : jobs) {
            latest.add(job);
            tasks += job.spec().tasks();
            while (tasks > MAX_TASKS) {
                tasks -= latest.remove().spec().tasks();
            }
        }
        return latest.stream()
                .sorted(Comparator.comparingLong(job -> job.submission().arrival()))
                .toList();
    }

    /** The measured delay is a mean over all shapes, and may be longer than one shape's own timeout. So each gets the pool's. */
    private PoolSettings withOneLeaseTimeout() {
        List<Shape> shapes = pool.shapes().listed().stream()
                .map(shape -> new Shape(
                        shape.name(),
                        shape.resources(),
                        shape.pricePerHour(),
                        shape.maxWorkers(),
                        pool.leaseTimeout(),
                        shape.template()))
                .toList();
        return new PoolSettings(
                pool.name(),
                pool.provider(),
                pool.policy(),
                pool.minWorkers(),
                pool.maxWorkers(),
                pool.alfThreshold(),
                pool.idleTimeout(),
                pool.waitCost(),
                pool.pricePerHour(),
                pool.minimumBilled(),
                pool.leaseTimeout(),
                pool.starvationLimit(),
                pool.backfill(),
                pool.template(),
                pool.grouping(),
                new PoolShapes(
                        shapes,
                        pool.shapes().maxResources(),
                        pool.shapes().podSize(),
                        pool.shapes().machine()),
                pool.simulated(),
                pool.command());
    }

    private static long meanToTheMillisecond(LongStream micros) {
        return Math.round(micros.average().orElse(0) / 1000) * 1000;
    }
}
