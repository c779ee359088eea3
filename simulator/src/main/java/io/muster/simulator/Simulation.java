package io.muster.simulator;

import static java.util.Objects.requireNonNull;

import io.muster.api.Durations;
import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Names;
import io.muster.api.agent.TaskResult;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.report.Measures;
import io.muster.api.settings.PoolSettings;
import io.muster.policies.Change;
import io.muster.policies.Decisions;
import io.muster.policies.Scheduler;
import io.muster.policies.facts.Contact;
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
import java.util.PriorityQueue;
import java.util.function.DoubleSupplier;

/** One run of one pool's scheduler on one workload. Workers and tasks are timed callbacks. */
public final class Simulation {
    private static final Contact CONTACT = new Contact("", "", 0);
    private static final JobCommand COMMAND = JobCommand.of(List.of("simulated"));

    private record Event(long at, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return at == other.at ? Long.compare(order, other.order) : Long.compare(at, other.at);
        }
    }

    private final PoolSettings pool;
    private final Scheduler scheduler;
    private final Iterator<Arrival> arrivals;
    private final Delays delays;
    private final Observer observer;
    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private final Map<String, Arrival> unfinished = new HashMap<>();
    private final JobTimes times;
    private final DoubleSupplier loadFactor;
    private final Tally tally = new Tally();
    private long now;
    private long eventCount;
    private long jobCount;
    private long latestLease;
    private long latestLeaseReadyAt;
    private long wakeAt = Micros.NEVER;

    private Simulation(PoolSettings pool, Collection<Arrival> arrivals, Delays delays, Observer observer) {
        this.pool = pool;
        this.scheduler = new Scheduler(List.of(pool));
        this.arrivals = arrivals.iterator();
        this.times = new JobTimes(arrivals.size());
        this.loadFactor = () -> scheduler.outlook(pool.name()).load().factor();
        this.delays = delays;
        this.observer = observer;
    }

    /** Runs jobs that come in order of submission and fit the pool, until the last worker is gone. */
    public static Measures run(PoolSettings pool, Collection<Arrival> arrivals, Delays delays, Observer observer) {
        return new Simulation(pool, arrivals, delays, observer).run();
    }

    private Measures run() {
        expectNextArrival();
        runUntilQuiet();
        // The pool's minimum would stay leased for ever.
        scheduler.close(pool.name());
        decide();
        runUntilQuiet();
        return times.measures(Bill.of(tally));
    }

    private void runUntilQuiet() {
        while (!events.isEmpty() || wakeAt != Micros.NEVER) {
            now = Math.min(
                    wakeAt, events.isEmpty() ? Micros.NEVER : events.element().at());
            scheduler.advanceTo(now);
            while (!events.isEmpty() && events.element().at() == now) {
                events.remove().action().run();
            }
            decide();
        }
    }

    private void decide() {
        Decisions decisions = scheduler.decide();
        wakeAt = decisions.wakeAt();
        for (Change change : decisions.changes()) {
            if (change instanceof Change.OfJob ofJob) {
                follow(ofJob.step(), ofJob.job());
            } else if (change instanceof Change.OfWorker ofWorker) {
                follow(ofWorker.step(), ofWorker.worker());
            }
        }
        observer.decided(now, loadFactor);
    }

    private void expectNextArrival() {
        if (arrivals.hasNext()) {
            Arrival arrival = arrivals.next();
            at(arrival.submit(), () -> {
                // A trace's own ids need be neither unique nor valid.
                String id = Long.toString(++jobCount);
                unfinished.put(id, arrival);
                scheduler.submit(
                        JobSpec.builder(COMMAND)
                                .id(id)
                                .tasks(arrival.tasks())
                                .pool(pool.name())
                                .queue(Names.DEFAULT)
                                .build(),
                        "");
                expectNextArrival();
            });
        }
    }

    private void follow(Change.JobStep step, JobRecord job) {
        if (step == Change.JobStep.STARTED) {
            Arrival arrival = requireNonNull(unfinished.get(job.id()));
            observer.jobStarted(arrival, job);
            at(now + arrival.runTime(), () -> {
                TaskResult result = TaskResult.exited(0, now);
                for (int rank = 0; rank < job.spec().tasks(); rank++) {
                    scheduler.taskEnded(job.id(), 1, rank, result);
                }
            });
        } else if (step == Change.JobStep.ENDED) {
            times.add(job);
            tally.add(Charge.of(job.submission(), job.lastAttempt(), List.of()), 0, Micros.NEVER);
            observer.jobEnded(requireNonNull(unfinished.remove(job.id())));
        }
    }

    private void follow(Change.WorkerStep step, WorkerRecord worker) {
        switch (step) {
            case LEASED -> {
                observer.workerLeased(worker);
                at(readyAt(worker), () -> scheduler.workerUp(worker.id(), CONTACT));
            }
            case RELEASING, LOST ->
                at(now + delays.release().getAsLong(), () -> scheduler.workerGone(worker.id(), "", now));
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
            latestLeaseReadyAt = now + delay;
        }
        return latestLeaseReadyAt;
    }

    private void at(long time, Runnable action) {
        events.add(new Event(time, eventCount++, action));
    }
}
