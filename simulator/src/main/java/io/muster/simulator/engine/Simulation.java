package io.muster.simulator.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Names;
import io.muster.api.Text;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.report.Measures;
import io.muster.policies.Scheduler;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Bill;
import io.muster.policies.ledger.Charge;
import io.muster.policies.ledger.JobTimes;
import io.muster.policies.ledger.UsageByPrice;
import io.muster.policies.status.Change;
import io.muster.settings.PoolSettings;
import io.muster.settings.SchedulerSettings;
import io.muster.settings.SimulatedPoolSettings;
import io.muster.simulator.workload.ProviderDelays;
import io.muster.simulator.workload.WorkloadJob;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the production scheduler on one workload in virtual time, and measures the result. It plays the part of the
 * dispatcher: it submits each job to one pool or route, ends tasks after their run time, and adds up times and costs.
 *
 * <p>A simulation runs on the calling thread with a scheduler of its own, so several can run in parallel.
 *
 * <p>The same settings, jobs and delays always give the same measures. Every job succeeds, or the run throws
 * {@link InvalidInputException} to say why one cannot. Jobs are read one at a time and forgotten when they end.
 */
public final class Simulation {
    private static final int MAX_ATTEMPTS = 1000;

    /** The accumulated job times and worker usage of one shape, one pool, or all pools. */
    private record Totals(JobTimes times, UsageByPrice usage) {
        Measures measures() {
            return times.measures(Bill.of(usage));
        }
    }

    private record PoolShape(String pool, String shape) {}

    private final SchedulerSettings settings;
    private final String target;
    private final Scheduler scheduler;
    private final EventLoop loop;
    private final SimulatedProviders providers;
    private final Iterator<WorkloadJob> arrivals;
    private final SimulationObserver observer;
    private final Map<String, WorkloadJob> unfinished = new HashMap<>();
    private final Totals total;
    private final Map<String, Totals> byPool = new LinkedHashMap<>();
    private final Map<PoolShape, Totals> byShape = new LinkedHashMap<>();
    private final DoubleSupplier loadFactor;
    private long jobCount;
    private long jobsLeft;

    private Simulation(
            SchedulerSettings settings,
            String target,
            Collection<WorkloadJob> arrivals,
            ProviderDelays delays,
            SimulationObserver observer) {
        this.settings = settings;
        this.target = target;
        this.scheduler = new Scheduler(settings);
        this.loop = new EventLoop(scheduler);
        this.providers = new SimulatedProviders(settings, scheduler, loop, delays);
        this.arrivals = arrivals.iterator();
        this.jobsLeft = arrivals.size();
        this.observer = observer;
        Supplier<Totals> newTotals =
                () -> new Totals(new JobTimes(arrivals.size(), settings.sharing()), new UsageByPrice());
        this.total = newTotals.get();
        if (settings.pools().size() > 1) {
            settings.pools().keySet().forEach(pool -> byPool.put(pool, newTotals.get()));
        }
        for (PoolSettings pool : settings.pools().values()) {
            pool.shapes()
                    .listed()
                    .forEach(shape ->
                            byShape.put(new PoolShape(pool.name(), requireNonNull(shape.name())), newTotals.get()));
        }
        String first = settings.poolsOf(target).get(0).name();
        this.loadFactor = () -> scheduler.poolStatus(first).load().factor();
    }

    /** Runs until the last worker is gone. The jobs must be in order of submission, and each must fit a pool. */
    public static Measures run(
            SchedulerSettings settings,
            String target,
            Collection<WorkloadJob> arrivals,
            ProviderDelays delays,
            SimulationObserver observer) {
        return new Simulation(settings, target, arrivals, delays, observer).run();
    }

    private Measures run() {
        if (arrivals.hasNext()) {
            WorkloadJob first = arrivals.next();
            loop.schedule(first.submitTime(), providers::joinAllMachines);
            scheduleArrival(first);
        }
        runUntilIdle();
        unfinished.values().stream().findFirst().ifPresent(job -> {
            throw new InvalidInputException("job " + Text.quote(job.id())
                    + " could never start: its queue or the pools do not allow its width or its fields");
        });
        loop.schedule(loop.now(), providers::closePools);
        runUntilIdle();
        byPool.forEach((pool, totals) -> observer.poolMeasured(pool, totals.measures()));
        byShape.forEach((key, totals) -> observer.shapeMeasured(key.pool(), key.shape(), totals.measures()));
        return total.measures();
    }

    private void runUntilIdle() {
        while (!loop.isIdle()) {
            for (Change change : loop.step()) {
                if (change instanceof Change.OfJob ofJob) {
                    onJobChange(ofJob.step(), ofJob.job());
                } else if (change instanceof Change.OfWorker ofWorker) {
                    onWorkerChange(ofWorker.step(), ofWorker.worker());
                }
            }
            observer.schedulerDecided(loop.now(), loadFactor);
        }
    }

    private void scheduleArrival(WorkloadJob workloadJob) {
        loop.schedule(workloadJob.submitTime(), () -> {
            submit(workloadJob);
            if (arrivals.hasNext()) {
                scheduleArrival(arrivals.next());
            }
        });
    }

    private void submit(WorkloadJob workloadJob) {
        JobSpec spec = workloadJob.spec();
        // The ids in a trace may be invalid or repeated, so jobs are numbered. An id in the spec comes from Muster's
        // own history, and is kept because other jobs may depend on it.
        String id = spec.id();
        while (id == null || unfinished.containsKey(id)) {
            id = Long.toString(++jobCount);
        }
        unfinished.put(id, workloadJob);
        scheduler.submit(
                spec.toBuilder()
                        .id(id)
                        .tasks(workloadJob.tasks())
                        .pool(target)
                        .queue(requireNonNullElse(spec.queue(), Names.DEFAULT))
                        .maxAttempts(spec.preemptible() ? spec.maxAttempts() : MAX_ATTEMPTS)
                        .buildUnchecked(),
                "",
                failed -> false);
    }

    private void onJobChange(Change.JobStep step, JobRecord job) {
        switch (step) {
            case STARTED -> {
                WorkloadJob workloadJob = requireNonNull(unfinished.get(job.id()));
                if (job.attempts().size() == 1) {
                    observer.jobStarted(workloadJob, job);
                }
                loop.scheduleCompletion(job, loop.now() + timeToFinish(workloadJob, job));
            }
            case UPDATED -> loop.stopTasks(job);
            case ENDED -> onJobEnded(job);
            case QUEUED, RETRYING, AMENDED -> {}
        }
    }

    /** A preempted job resumes where it was stopped. An attempt that lost a worker loses its work. */
    private long timeToFinish(WorkloadJob workloadJob, JobRecord job) {
        double work = (double) workloadJob.runTime();
        for (AttemptRecord attempt : job.attempts()) {
            if (attempt.outcome() != null && attempt.outcome().reason() == Outcome.Reason.PREEMPTED) {
                SimulatedPoolSettings earlierPool =
                        settings.pool(attempt.pool()).simulated();
                work -= partOfFullWidth(job, attempt)
                        * earlierPool.speed()
                        * Math.max(0, attempt.endedAt() - attempt.startedAt() - Micros.of(earlierPool.startDelay()));
            }
        }
        SimulatedPoolSettings currentPool = settings.pool(job.pool()).simulated();
        return Micros.of(currentPool.startDelay())
                + Math.round(work / currentPool.speed() / partOfFullWidth(job, job.lastAttempt()));
    }

    /** An elastic job's recorded run time is that at its full width, and it takes twice as long on half the workers. */
    private static double partOfFullWidth(JobRecord job, AttemptRecord attempt) {
        return (double) attempt.placements().size() / job.spec().tasks();
    }

    private void onJobEnded(JobRecord job) {
        WorkloadJob workloadJob = requireNonNull(unfinished.remove(job.id()));
        if (job.state() != JobState.SUCCEEDED) {
            throw new InvalidInputException("job " + Text.quote(workloadJob.id()) + " lost a worker in the last of its "
                    + job.attempts().size() + " attempts, so it cannot finish at that rate of losses");
        }
        addToTotals(job.pool(), job.lastAttempt().shape(), totals -> totals.times.add(job));
        for (AttemptRecord attempt : job.attempts()) {
            List<Charge> charges = Charge.of(job.submission(), attempt, List.of());
            addToTotals(attempt.pool(), attempt.shape(), totals -> totals.usage.add(charges, 0, Micros.NEVER));
        }
        observer.jobEnded(
                workloadJob,
                new SimulationObserver.Completion(job.submission().arrival(), job.startedAt(), job.endedAt()));
        if (--jobsLeft == 0) {
            providers.stopFaults();
        }
    }

    private void onWorkerChange(Change.WorkerStep step, WorkerRecord worker) {
        providers.onWorkerChange(step, worker);
        if (step == Change.WorkerStep.LEASED) {
            observer.workerLeased(worker);
        } else if (step == Change.WorkerStep.GONE) {
            observer.workerGone(worker);
            List<Charge> charges = Charge.of(worker);
            addToTotals(worker.pool(), worker.kind().shape(), totals -> totals.usage.add(charges, 0, Micros.NEVER));
        }
    }

    private void addToTotals(String pool, @Nullable String shape, Consumer<Totals> update) {
        update.accept(total);
        if (shape != null) {
            update.accept(requireNonNull(byShape.get(new PoolShape(pool, shape))));
        }
        Totals poolTotals = byPool.get(pool);
        if (poolTotals != null) {
            update.accept(poolTotals);
        }
    }
}
