package io.muster.policies;

import static java.util.Objects.requireNonNull;

import io.muster.api.Durations;
import io.muster.api.Micros;
import io.muster.api.agent.TaskResult;
import io.muster.api.pool.WorkerState;
import io.muster.api.settings.PoolSettings;
import io.muster.policies.facts.WorkerCause;

/** One pool's workers, from their lease to their release. What to do with them is its policy's choice. */
final class Pool implements Levers {
    private static final String STOPPED = "the service was stopped";

    private static final int FAILED_LAUNCHES = 3;
    private static final WorkerCause SHUTDOWN = new WorkerCause(WorkerCause.Reason.SHUTDOWN, STOPPED);
    private static final WorkerCause DRAINED = new WorkerCause(WorkerCause.Reason.DRAINED, "its pool was drained");
    private static final WorkerCause FAULTY =
            new WorkerCause(WorkerCause.Reason.FAULTY, "it could not launch " + FAILED_LAUNCHES + " tasks in a row");

    private final PoolSettings settings;
    private final Chronicle chronicle;
    private final Fleet fleet;
    private final Leases leases;
    private final Gangs gangs;
    private final Policy policy;
    private boolean closed;
    private boolean drained;

    Pool(PoolSettings settings, Chronicle chronicle, Entrance entrance) {
        this.settings = settings;
        this.chronicle = chronicle;
        this.fleet = new Fleet(chronicle);
        this.gangs = new Gangs(chronicle, fleet, entrance, this::workerChanged);
        this.leases = new Leases(settings, chronicle, this::makeReady);
        this.policy = Policy.of(this);
    }

    @Override
    public PoolSettings settings() {
        return settings;
    }

    @Override
    public Chronicle chronicle() {
        return chronicle;
    }

    @Override
    public Fleet fleet() {
        return fleet;
    }

    @Override
    public Gangs gangs() {
        return gangs;
    }

    @Override
    public Leases leases() {
        return leases;
    }

    @Override
    public Load load() {
        boolean backingOff = leases.backoff().isOn(chronicle.now());
        int room = backingOff
                ? 0
                : Math.max(0, settings.maxWorkers() - fleet.size() - fleet.draining() - leases.leasing());
        return new Load(fleet.size(), leases.leasing(), fleet.empty(), fleet.tasks(), room, backingOff);
    }

    @Override
    public void release(Worker worker, WorkerCause cause) {
        leave(worker);
        letGo(worker, Change.WorkerStep.RELEASING, cause, chronicle.now());
    }

    Policy policy() {
        return policy;
    }

    /** Decides, and says when to decide again. */
    long decide() {
        if (closed || drained) {
            windDown(closed ? SHUTDOWN : DRAINED);
            return Micros.NEVER;
        }
        giveUpLateLeases();
        fleet.drained().forEach(worker -> release(worker, fleet.whyDraining(worker)));
        leaseMinimum();
        long wakeAt = Math.min(policy.decide(), leases.nextTimeoutAt());
        return leases.backoff().isOn(chronicle.now())
                ? Math.min(wakeAt, leases.backoff().until())
                : wakeAt;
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
        return new Outlook(
                settings,
                load(),
                leases.trouble(),
                leases.backoff().until(),
                closed,
                drained,
                policy.idleTimeout(),
                policy.reasons());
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
            policy.workerLeft(worker);
            fleet.drain(worker, cause);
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
                    Lease.Owner.NOBODY);
        }
    }

    private void windDown(WorkerCause cause) {
        leases.abandon().forEach(worker -> letGo(worker, Change.WorkerStep.RELEASING, cause, chronicle.now()));
        for (Worker worker : fleet.workers()) {
            Job running = worker.running();
            if (running == null) {
                release(worker, cause);
            } else if (closed) {
                gangs.update(running, attempt -> attempt.interrupt(STOPPED));
            }
        }
    }

    private void workerChanged(Worker worker) {
        policy.workerChanged(worker);
    }

    private void makeReady(Worker worker) {
        worker.update(worker.record().ready(chronicle.now()));
        chronicle.experience().workerReady(worker.record());
        join(worker);
        chronicle.note(Change.WorkerStep.READY, worker);
    }

    private void join(Worker worker) {
        fleet.add(worker);
        policy.workerReady(worker);
    }

    private void leave(Worker worker) {
        if (!fleet.isDraining(worker)) {
            policy.workerLeft(worker);
        }
        fleet.remove(worker);
    }

    private void letGo(Worker worker, Change.WorkerStep step, WorkerCause cause, long at) {
        worker.update(worker.record().released(cause, at));
        worker.touch(at);
        chronicle.note(step, worker);
    }
}
