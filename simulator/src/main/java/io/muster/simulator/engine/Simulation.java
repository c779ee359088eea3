package io.muster.simulator.engine;

import static java.util.Objects.requireNonNull;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.job.JobState;
import io.muster.api.report.Measures;
import io.muster.policies.Scheduler;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.ReservationRecord;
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
 * <p>The same settings, jobs and delays always give the same measures. Every job succeeds or finds no quorum, or the run throws
 * {@link InvalidInputException} to say why one cannot. Jobs are read one at a time and forgotten when they end.
 */
public final class Simulation {

    /** The accumulated job times and worker usage of one shape, one pool, or all pools. */
    private record Totals(JobTimes times, UsageByPrice usage) {
        Measures measures() {
            return times.measures(Bill.of(usage));
        }
    }

    private record PoolShape(String pool, String shape) {}

    private final SchedulerSettings settings;
    private final Scheduler scheduler;
    private final EventLoop loop;
    private final SimulatedProviders providers;
    private final JobSubmitter jobs;
    private final SimulatedFiles files;
    private final SlowWorkers slowWorkers;
    private final SimulatedReservations reservations;
    private final SimulationObserver observer;
    private final Totals total;
    private final Map<String, Totals> byPool = new LinkedHashMap<>();
    private final Map<PoolShape, Totals> byShape = new LinkedHashMap<>();
    private final DoubleSupplier loadFactor;
    private long jobsLeft;

    private Simulation(
            SchedulerSettings settings,
            String target,
            Collection<WorkloadJob> arrivals,
            ProviderDelays delays,
            SimulationObserver observer) {
        this.settings = settings;
        this.scheduler = new Scheduler(settings);
        this.loop = new EventLoop(scheduler);
        this.providers = new SimulatedProviders(settings, scheduler, loop, delays);
        this.jobs = new JobSubmitter(scheduler, target, arrivals.iterator());
        this.files = new SimulatedFiles(settings, scheduler, loop, jobs, observer);
        this.reservations = new SimulatedReservations(settings, scheduler, arrivals);
        this.jobsLeft = arrivals.size();
        this.slowWorkers = new SlowWorkers(settings, delays.lossSeed());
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
        if (jobs.hasNext()) {
            loop.schedule(jobs.nextSubmitTime(), providers::joinAllMachines);
            loop.schedule(jobs.nextSubmitTime(), () -> reservations.makeAll(loop.now()));
            scheduleArrival();
        }
        runUntilIdle();
        jobs.anyUnfinished().ifPresent(job -> {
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
                } else if (change instanceof Change.OfReservation ofReservation) {
                    ReservationRecord reservation = ofReservation.reservation();
                    List<Charge> charges = Charge.of(reservation, ofReservation.closed());
                    addToTotals(
                            reservation.pool(),
                            reservation.shape(),
                            totals -> totals.usage.add(charges, 0, Micros.NEVER));
                }
            }
            observer.schedulerDecided(loop.now(), loadFactor);
        }
    }

    private void scheduleArrival() {
        loop.schedule(jobs.nextSubmitTime(), () -> {
            jobs.submitNext();
            if (jobs.hasNext()) {
                scheduleArrival();
            }
        });
    }

    private void onJobChange(Change.JobStep step, JobRecord job) {
        switch (step) {
            case STARTED, COPY_STARTED -> {
                WorkloadJob workloadJob = jobs.get(job.id()).job();
                if (job.attempts().size() == 1) {
                    observer.jobStarted(workloadJob, job);
                }
                files.fetch(job, workloadJob.uploadBytes());
                long endsAt = loop.now() + timeToFinish(workloadJob, job);
                providers.liars().attemptStarted(job, job.newestAttempt(), endsAt);
                loop.scheduleCompletion(job, job.newestAttempt(), endsAt);
            }
            // No user changes a job here, so only a reservation requeues one.
            case UPDATED, COPY_ENDED, AMENDED -> {
                files.attemptStopped(job);
                loop.stopTasks(job, this::saveDelay);
            }
            case ENDED -> onJobEnded(job);
            case QUEUED, RETRYING -> {}
        }
    }

    /** A preempted job resumes where it was stopped. An attempt that lost a worker loses its work. */
    private long timeToFinish(WorkloadJob workloadJob, JobRecord job) {
        double work = (double) workloadJob.runTime();
        for (AttemptRecord attempt : job.attempts()) {
            if (attempt.hasEnded() && !attempt.isCopy() && attempt.hasReason(Outcome.Reason.PREEMPTED)) {
                SimulatedPoolSettings earlierPool =
                        settings.pool(attempt.pool()).simulated();
                long preparing =
                        Micros.of(earlierPool.startDelay()) + files.fetchTime(job, attempt) + resumeDelay(job, attempt);
                work -= partOfFullWidth(job, attempt)
                        * earlierPool.speed()
                        / slowWorkers.slowdownOf(attempt)
                        * Math.max(0, attempt.endedAt() - attempt.startedAt() - preparing - saveDelay(attempt));
            }
        }
        SimulatedPoolSettings currentPool =
                settings.pool(job.newestAttempt().pool()).simulated();
        return Micros.of(currentPool.startDelay())
                + files.fetchTime(job, job.newestAttempt())
                + resumeDelay(job, job.newestAttempt())
                + Math.round(work
                        * slowWorkers.slowdownOf(job.newestAttempt())
                        / currentPool.speed()
                        / partOfFullWidth(job, job.newestAttempt()));
    }

    private long saveDelay(AttemptRecord attempt) {
        return attempt.hasReason(Outcome.Reason.PREEMPTED)
                ? Micros.of(
                        settings.pool(attempt.pool()).simulated().checkpoints().saveDelay())
                : 0;
    }

    private long resumeDelay(JobRecord job, AttemptRecord attempt) {
        boolean resumes = attempt.number() > 1
                && job.attempts().subList(0, attempt.number() - 1).stream()
                        .anyMatch(earlier -> !earlier.isCopy() && earlier.hasReason(Outcome.Reason.PREEMPTED));
        return resumes
                ? Micros.of(
                        settings.pool(attempt.pool()).simulated().checkpoints().resumeDelay())
                : 0;
    }

    /** An elastic job's recorded run time is that at its full width, and it takes twice as long on half the workers. */
    private static double partOfFullWidth(JobRecord job, AttemptRecord attempt) {
        return (double) attempt.placements().size() / job.spec().tasks();
    }

    private void onJobEnded(JobRecord job) {
        if (job.submission().isArray()) {
            jobs.arrayEnded(job.id());
            return;
        }
        files.jobEnded(job);
        JobSubmitter.Numbered submitted = jobs.remove(job.id());
        WorkloadJob workloadJob = submitted.job();
        if (job.state() != JobState.SUCCEEDED && requireNonNull(job.outcome()).reason() != Outcome.Reason.NO_QUORUM) {
            throw new InvalidInputException("job " + Text.quote(workloadJob.id()) + " lost a worker in the last of its "
                    + job.attempts().size() + " attempts, so it cannot finish at that rate of losses");
        }
        addToTotals(job.pool(), job.lastAttempt().shape(), totals -> totals.times.add(job));
        for (AttemptRecord attempt : job.attempts()) {
            List<Charge> charges = Charge.of(job.submission(), attempt, List.of());
            addToTotals(attempt.pool(), attempt.shape(), totals -> totals.usage.add(charges, 0, Micros.NEVER));
        }
        job.attempts().stream().filter(AttemptRecord::isCopy).forEach(observer::copyEnded);
        observer.resultGiven(providers.liars().resultOf(job));
        observer.jobEnded(
                workloadJob, new SimulationObserver.Completion(submitted.number(), job.startedAt(), job.endedAt()));
        if (--jobsLeft == 0) {
            providers.stopFaults();
            reservations.cancelAll(loop);
            loop.cancelTaskEnds();
        }
    }

    private void onWorkerChange(Change.WorkerStep step, WorkerRecord worker) {
        providers.onWorkerChange(step, worker);
        if (step == Change.WorkerStep.LEASED) {
            observer.workerLeased(worker);
        } else if (step == Change.WorkerStep.GONE) {
            files.workerGone(worker);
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
