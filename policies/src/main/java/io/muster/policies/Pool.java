package io.muster.policies;

import static java.util.Objects.requireNonNull;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.agent.TaskResult;
import io.muster.api.pool.WorkerState;
import io.muster.api.settings.PoolSettings;
import io.muster.policies.facts.WorkerCause;

/** One pool's decisions: route, start, release. */
final class Pool {
    private static final String STOPPED = "the service was stopped";

    private static final int FAILED_LAUNCHES = 3;
    private static final WorkerCause SHUTDOWN = new WorkerCause(WorkerCause.Reason.SHUTDOWN, STOPPED);
    private static final WorkerCause DRAINED = new WorkerCause(WorkerCause.Reason.DRAINED, "its pool was drained");
    private static final WorkerCause FAULTY =
            new WorkerCause(WorkerCause.Reason.FAULTY, "it could not launch " + FAILED_LAUNCHES + " tasks in a row");

    private final PoolSettings settings;
    private final Chronicle chronicle;
    private final DispatcherQueue queue;
    private final Fleet fleet;
    private final Leases leases;
    private final Scaling scaling;
    private final Binding binding;
    private final Gangs gangs;
    private final WorkerCause idle;
    private boolean closed;
    private boolean drained;

    Pool(PoolSettings settings, Chronicle chronicle) {
        Policy policy = Policy.of(settings);
        this.settings = settings;
        this.chronicle = chronicle;
        this.queue = new DispatcherQueue(chronicle);
        this.fleet = new Fleet(chronicle);
        this.scaling = policy.scaling();
        this.binding = policy.bindTo(fleet);
        this.gangs = new Gangs(chronicle, queue, fleet, binding);
        this.leases = new Leases(settings, chronicle, queue, this::makeReady);
        this.idle = new WorkerCause(
                WorkerCause.Reason.IDLE, "it was empty for " + Durations.format(settings.idleTimeout()));
    }

    Gangs gangs() {
        return gangs;
    }

    Leases leases() {
        return leases;
    }

    /** Decides, and says when to decide again. */
    long decide() {
        if (closed || drained) {
            windDown(closed ? SHUTDOWN : DRAINED);
            return Micros.NEVER;
        }
        giveUpLateLeases();
        releaseDrainedWorkers();
        leaseMinimum();
        routeQueuedJobs();
        binding.startGangs(chronicle.now(), gangs::start);
        releaseIdleWorkers();
        return wakeAt();
    }

    /** From now on starts nothing, stops what runs, and lets every worker go. */
    void close() {
        closed = true;
    }

    void setDrained(boolean value) {
        drained = value;
    }

    /** A worker that cannot launch anything is always free first, and so would fail job after job. */
    void taskEnded(Job job, int rank, TaskResult result) {
        Attempt attempt = requireNonNull(job.attempt());
        if (!attempt.hasResultOf(rank)) {
            Worker worker = requireNonNull(
                    chronicle.worker(attempt.record().seats().get(rank).worker()));
            if (worker.countFailedLaunches(result) >= FAILED_LAUNCHES) {
                replace(worker, FAULTY);
            }
            gangs.update(job, running -> running.taskEnded(rank, result, chronicle.now()));
        }
    }

    Outlook outlook() {
        return new Outlook(settings, load(), leases.trouble(), leases.backoff().until(), closed, drained);
    }

    void adopt(Worker worker) {
        chronicle.add(worker);
        switch (worker.state()) {
            case LEASING -> leases.adopt(worker);
            case READY -> join(worker);
            case RELEASING -> {}
        }
    }

    /** Takes a worker out that did not come, or did not stay. */
    void lose(Worker worker, WorkerCause cause, long at) {
        if (worker.state() == WorkerState.LEASING) {
            leases.giveUp(worker, cause.message());
            letGo(worker, Change.WorkerStep.LOST, cause, at);
            return;
        }
        Job running = worker.running();
        leave(worker);
        letGo(worker, Change.WorkerStep.LOST, cause, at);
        if (running != null) {
            // A worker that a closing pool gives up is not why a task had already failed.
            gangs.update(running, attempt -> attempt.workerLost(worker, cause.message(), at, !closed));
        }
    }

    /** It takes no more tasks, and goes as soon as it is free. */
    void replace(Worker worker, WorkerCause cause) {
        if (worker.state() == WorkerState.LEASING) {
            lose(worker, cause, chronicle.now());
        } else if (!fleet.isDraining(worker)) {
            binding.workerLeft(worker).forEach(gangs::requeue);
            fleet.drain(worker, cause);
        }
    }

    private void releaseDrainedWorkers() {
        for (Worker worker : fleet.drained()) {
            WorkerCause cause = fleet.whyDraining(worker);
            leave(worker);
            letGo(worker, Change.WorkerStep.RELEASING, cause, chronicle.now());
        }
    }

    private void giveUpLateLeases() {
        for (Worker late = leases.firstLate(); late != null; late = leases.firstLate()) {
            String cause = "a worker was not ready after " + Durations.format(settings.leaseTimeout());
            lose(
                    late,
                    new WorkerCause(
                            WorkerCause.Reason.LEASE_FAILED,
                            leases.heldUpBy(late).map(why -> cause + ": " + why).orElse(cause)),
                    chronicle.now());
        }
    }

    private void leaseMinimum() {
        Load load = load();
        int count = Math.min(load.shortfall(settings.minWorkers()), load.room());
        if (count > 0) {
            leases.ask(
                    count,
                    new WorkerCause(WorkerCause.Reason.MIN_WORKERS, "the pool keeps at least " + settings.minWorkers()),
                    null);
        }
    }

    private void routeQueuedJobs() {
        long passed = 0;
        while (true) {
            Load load = load();
            DispatcherQueue.Ticket next = queue.firstAfter(
                    passed, demand -> scaling.verdict(demand, load).acts());
            if (next == null) {
                return;
            }
            route(next, load);
            passed = next.job().arrival();
        }
    }

    private void route(DispatcherQueue.Ticket ticket, Load load) {
        Job job = ticket.job();
        Verdict verdict = scaling.verdict(ticket.demand(), load);
        if (verdict == Verdict.LEASE_SHORTFALL) {
            String message = "job " + job.id() + " needs " + job.width() + " and the pool had "
                    + (load.ready() + load.leasing());
            leases.ask(load.shortfall(job.width()), new WorkerCause(WorkerCause.Reason.GANG_TOO_WIDE, message), ticket);
        } else if (verdict == Verdict.LEASE_FOR_OVERLOAD) {
            String message = "job " + job.id() + " found ALF at " + Text.number(load.factor()) + ", above "
                    + Text.number(settings.alfThreshold());
            leases.ask(
                    Math.min(job.width(), load.room()), new WorkerCause(WorkerCause.Reason.OVERLOAD, message), ticket);
        } else {
            queue.remove(job);
            chronicle.note(job, new Place(ticket.demand(), binding.place(job)));
        }
    }

    private void releaseIdleWorkers() {
        boolean backingOff = leases.backoff().isOn(chronicle.now());
        int floor = Math.max(settings.minWorkers(), queue.widestHolding(settings.maxWorkers(), backingOff));
        Worker worker = fleet.lastOverdue(scaling.idleTimeout());
        while (worker != null && fleet.size() + leases.leasing() > floor) {
            leave(worker);
            letGo(worker, Change.WorkerStep.RELEASING, idle, chronicle.now());
            worker = fleet.lastOverdue(scaling.idleTimeout());
        }
    }

    private long wakeAt() {
        long now = chronicle.now();
        Load load = load();
        // A job that stood back for a narrower one may lease as soon as that one is placed.
        if (queue.firstAfter(
                        0,
                        demand -> demand.leaseFailed()
                                && scaling.verdict(demand, load).acts())
                != null) {
            return now;
        }
        long backoffEnd = load.backingOff() ? leases.backoff().until() : Micros.NEVER;
        return Math.min(backoffEnd, Math.min(leases.nextTimeoutAt(), fleet.nextOverdueAt(scaling.idleTimeout())));
    }

    private void windDown(WorkerCause cause) {
        leases.abandon().forEach(worker -> letGo(worker, Change.WorkerStep.RELEASING, cause, chronicle.now()));
        for (Worker worker : fleet.workers()) {
            Job running = worker.running();
            if (running == null) {
                leave(worker);
                letGo(worker, Change.WorkerStep.RELEASING, cause, chronicle.now());
            } else if (closed) {
                gangs.update(running, attempt -> attempt.interrupt(STOPPED));
            }
        }
    }

    private Load load() {
        boolean backingOff = leases.backoff().isOn(chronicle.now());
        int room = backingOff
                ? 0
                : Math.max(0, settings.maxWorkers() - fleet.size() - fleet.draining() - leases.leasing());
        return new Load(
                fleet.size(), leases.leasing(), fleet.empty(), fleet.tasks(), room, backingOff, queue.narrowest());
    }

    private void makeReady(Worker worker) {
        worker.update(worker.record().ready(chronicle.now()));
        join(worker);
        chronicle.note(Change.WorkerStep.READY, worker);
    }

    private void join(Worker worker) {
        fleet.add(worker);
        binding.workerReady(worker);
    }

    private void leave(Worker worker) {
        if (!fleet.isDraining(worker)) {
            binding.workerLeft(worker).forEach(gangs::requeue);
        }
        fleet.remove(worker);
    }

    private void letGo(Worker worker, Change.WorkerStep step, WorkerCause cause, long at) {
        worker.update(worker.record().released(cause, at));
        worker.touch(at);
        chronicle.note(step, worker);
    }
}
