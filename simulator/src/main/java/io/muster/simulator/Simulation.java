package io.muster.simulator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.Durations;
import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Names;
import io.muster.api.job.JobSpec;
import io.muster.api.report.Measures;
import io.muster.api.settings.PoolSettings;
import io.muster.api.settings.Sharing;
import io.muster.policies.Change;
import io.muster.policies.Scheduler;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.ledger.Bill;
import io.muster.policies.ledger.Charge;
import io.muster.policies.ledger.JobTimes;
import io.muster.policies.ledger.Tally;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** One run of one pool's scheduler on one workload. */
public final class Simulation {
    private final PoolSettings pool;
    private final Scheduler scheduler;
    private final Stage stage;
    private final Iterator<Arrival> arrivals;
    private final Delays delays;
    private final Observer observer;
    private final Map<String, Arrival> unfinished = new HashMap<>();
    private final JobTimes times;
    private final DoubleSupplier loadFactor;
    private final Tally tally = new Tally();
    private long jobCount;
    private long latestLease;
    private long latestLeaseReadyAt;

    private Simulation(
            PoolSettings pool, Sharing sharing, Collection<Arrival> arrivals, Delays delays, Observer observer) {
        this.pool = pool;
        this.scheduler = new Scheduler(List.of(pool), sharing);
        this.stage = new Stage(scheduler);
        this.arrivals = arrivals.iterator();
        this.times = new JobTimes(arrivals.size(), sharing);
        this.loadFactor = () -> scheduler.outlook(pool.name()).load().factor();
        this.delays = delays;
        this.observer = observer;
    }

    /** Runs jobs that come in order of submission and fit the pool, until the last worker is gone. */
    public static Measures run(
            PoolSettings pool, Sharing sharing, Collection<Arrival> arrivals, Delays delays, Observer observer) {
        return new Simulation(pool, sharing, arrivals, delays, observer).run();
    }

    private Measures run() {
        expectNextArrival();
        runUntilQuiet();
        // The pool's minimum would stay leased for ever.
        stage.at(stage.now(), () -> scheduler.close(pool.name()));
        runUntilQuiet();
        return times.measures(Bill.of(tally));
    }

    private void runUntilQuiet() {
        while (!stage.isQuiet()) {
            for (Change change : stage.step()) {
                if (change instanceof Change.OfJob ofJob) {
                    follow(ofJob.step(), ofJob.job());
                } else if (change instanceof Change.OfWorker ofWorker) {
                    follow(ofWorker.step(), ofWorker.worker());
                }
            }
            observer.decided(stage.now(), loadFactor);
        }
    }

    private void expectNextArrival() {
        if (arrivals.hasNext()) {
            Arrival arrival = arrivals.next();
            stage.at(arrival.submit(), () -> {
                submit(arrival);
                expectNextArrival();
            });
        }
    }

    private void submit(Arrival arrival) {
        JobSpec wishes = arrival.wishes();
        // A trace's own ids need be neither unique nor valid. Those of real jobs are kept, as others may wait for them.
        String id = wishes.id();
        while (id == null || unfinished.containsKey(id)) {
            id = Long.toString(++jobCount);
        }
        unfinished.put(id, arrival);
        scheduler.submit(
                wishes.toBuilder()
                        .id(id)
                        .tasks(arrival.tasks())
                        .pool(pool.name())
                        .queue(requireNonNullElse(wishes.queue(), Names.DEFAULT))
                        .build(),
                "",
                failed -> false);
    }

    private void follow(Change.JobStep step, JobRecord job) {
        switch (step) {
            case STARTED -> {
                Arrival arrival = requireNonNull(unfinished.get(job.id()));
                if (job.attempts().size() == 1) {
                    observer.jobStarted(arrival, job);
                }
                // A preempted job resumes where it was stopped.
                stage.complete(job, stage.now() + arrival.runTime() - job.runTime());
            }
            case UPDATED -> stage.stop(job);
            case ENDED -> {
                times.add(job);
                job.attempts()
                        .forEach(
                                attempt -> tally.add(Charge.of(job.submission(), attempt, List.of()), 0, Micros.NEVER));
                observer.jobEnded(requireNonNull(unfinished.remove(job.id())), job);
            }
            case QUEUED, RETRYING -> {}
        }
    }

    private void follow(Change.WorkerStep step, WorkerRecord worker) {
        switch (step) {
            case LEASED -> {
                observer.workerLeased(worker);
                stage.bringUp(worker, readyAt(worker));
            }
            case RELEASING, LOST ->
                stage.remove(worker, stage.now() + delays.release().getAsLong());
            case GONE -> {
                observer.workerGone(worker);
                tally.add(Charge.of(worker), 0, Micros.NEVER);
            }
            case UPDATED, READY -> {}
        }
    }

    private long readyAt(WorkerRecord worker) {
        if (worker.lease() != latestLease) {
            long delay = delays.lease().getAsLong();
            if (delay > Micros.of(pool.leaseTimeout())) {
                throw new InvalidInputException("the lease delay is longer than the lease timeout of "
                        + Durations.format(pool.leaseTimeout()) + ", so no worker would ever be ready");
            }
            latestLease = worker.lease();
            latestLeaseReadyAt = stage.now() + delay;
        }
        return latestLeaseReadyAt;
    }
}
