package io.muster.policies;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.settings.PoolSettings;
import io.muster.policies.facts.WorkerCause;
import java.time.Duration;

/** The published policies, which tie a job to workers before it can start: route, start, release. */
final class EarlyBinding implements Policy {
    private final Levers pool;
    private final PoolSettings settings;
    private final Chronicle chronicle;
    private final Leases leases;
    private final DispatcherQueue queue;
    private final Scaling scaling;
    private final Binding binding;
    private final WorkerCause idle;

    private EarlyBinding(Levers pool, Scaling scaling, Binding binding) {
        this.pool = pool;
        this.settings = pool.settings();
        this.chronicle = pool.chronicle();
        this.leases = pool.leases();
        this.queue = new DispatcherQueue(chronicle);
        this.scaling = scaling;
        this.binding = binding;
        this.idle = WorkerCause.idleFor(scaling.idleTimeout());
    }

    static EarlyBinding published(Levers pool, StartOrder order) {
        Duration limit = pool.settings().starvationLimit();
        return new EarlyBinding(
                pool,
                new LoadFactorScaling(pool.settings()),
                new ShortestQueueFirst(pool.fleet(), order, limit == null ? Micros.NEVER : Micros.of(limit)));
    }

    @Override
    public long decide() {
        routeQueuedJobs();
        binding.startGangs(chronicle.now(), pool.gangs()::start);
        releaseIdleWorkers();
        return wakeAt();
    }

    @Override
    public void add(Job job) {
        queue.add(job);
    }

    @Override
    public void remove(Job job) {
        queue.remove(job);
        binding.withdraw(job);
    }

    @Override
    public void workerReady(Worker worker) {
        binding.workerReady(worker);
    }

    @Override
    public void workerChanged(Worker worker) {
        binding.workerChanged(worker);
    }

    @Override
    public void workerLeft(Worker worker) {
        for (Job job : binding.workerLeft(worker)) {
            queue.add(job);
            chronicle.note(job, Place.onArrival(job.width()));
        }
    }

    @Override
    public long idleTimeout() {
        return scaling.idleTimeout();
    }

    @Override
    public Outlook.Reasons reasons() {
        return new RoutingReasons(scaling, queue.narrowest());
    }

    private void routeQueuedJobs() {
        long passed = 0;
        while (true) {
            Load load = pool.load();
            int narrowest = queue.narrowest();
            DispatcherQueue.Ticket next = queue.firstAfter(
                    passed, demand -> scaling.verdict(demand, load, narrowest).acts());
            if (next == null) {
                return;
            }
            route(next, load);
            passed = next.job().arrival();
        }
    }

    private void route(DispatcherQueue.Ticket ticket, Load load) {
        Job job = ticket.job();
        Verdict verdict = scaling.verdict(ticket.demand(), load, queue.narrowest());
        if (verdict == Verdict.LEASE_SHORTFALL) {
            String message = "job " + job.id() + " needs " + job.width() + " and the pool had "
                    + (load.ready() + load.leasing());
            leases.ask(
                    load.shortfall(job.width()),
                    new WorkerCause(WorkerCause.Reason.GANG_TOO_WIDE, message),
                    queue.leasing(ticket, false));
        } else if (verdict == Verdict.LEASE_FOR_OVERLOAD) {
            String message = "job " + job.id() + " found ALF at " + Text.number(load.factor()) + ", above "
                    + Text.number(settings.alfThreshold());
            leases.ask(
                    Math.min(job.width(), load.room()),
                    new WorkerCause(WorkerCause.Reason.OVERLOAD, message),
                    queue.leasing(ticket, true));
        } else {
            queue.remove(job);
            chronicle.note(job, new Place(ticket.demand(), binding.place(job), null));
        }
    }

    private void releaseIdleWorkers() {
        Fleet fleet = pool.fleet();
        boolean backingOff = leases.backoff().isOn(chronicle.now());
        int floor = Math.max(settings.minWorkers(), queue.widestHolding(settings.maxWorkers(), backingOff));
        Worker worker = fleet.lastOverdue(scaling.idleTimeout());
        while (worker != null && fleet.size() + leases.leasing() > floor) {
            pool.release(worker, idle);
            worker = fleet.lastOverdue(scaling.idleTimeout());
        }
    }

    private long wakeAt() {
        Load load = pool.load();
        int narrowest = queue.narrowest();
        // A job that stood back for a narrower one may lease as soon as that one is placed.
        DispatcherQueue.Ticket stoodBack = queue.firstAfter(
                0,
                demand -> demand.leaseFailed()
                        && scaling.verdict(demand, load, narrowest).acts());
        return stoodBack == null ? pool.fleet().nextOverdueAt(scaling.idleTimeout()) : chronicle.now();
    }
}
