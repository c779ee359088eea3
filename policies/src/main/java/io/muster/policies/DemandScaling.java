package io.muster.policies;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.settings.PoolSettings;
import io.muster.policies.experience.Turnaround;
import io.muster.policies.facts.WorkerCause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Leases for what the queue can use, and keeps a worker for as long as that is cheaper than getting another. */
final class DemandScaling {
    private final Levers pool;
    private final PoolSettings settings;
    private final Chronicle chronicle;
    private final Lineup lineup;
    private final IdleWorkers idle;
    private final IdleTimer timer;

    DemandScaling(Levers pool, Lineup lineup, IdleWorkers idle) {
        this.pool = pool;
        this.settings = pool.settings();
        this.chronicle = pool.chronicle();
        this.lineup = lineup;
        this.idle = idle;
        this.timer = new IdleTimer(settings.maxWorkers());
    }

    long idleTimeout() {
        Duration fixed = settings.idleTimeout();
        return fixed == null ? timer.timeout(breakEven()) : Micros.of(fixed);
    }

    void reusing(List<Worker> workers) {
        timer.reused(workers, chronicle.now(), breakEven());
    }

    /** Under {@code auto}, time that is billed anyway is never given away. */
    long releaseTimeOf(Worker empty) {
        long paidUntil = settings.idleTimeout() == null
                ? empty.record().askedAt()
                        + empty.record().minimumBilled()
                        - turnaround().release()
                : 0;
        return Math.max(paidUntil, empty.changedAt() + idleTimeout());
    }

    /** Leases and releases, and says when to look again. */
    long follow(Plan plan) {
        long now = chronicle.now();
        long leaseAheadAt = plan.reservedFor() == Micros.NEVER
                ? Micros.NEVER
                : plan.reservedFor() - turnaround().lease();
        List<Job> wanting = new ArrayList<>(plan.booked());
        if (leaseAheadAt <= now) {
            wanting.add(requireNonNull(plan.blockedJob()));
        }
        long wakeAt = leaseFor(wanting, plan.blockedJob() != null);
        if (leaseAheadAt > now && turnaround().lease() > 0) {
            wakeAt = Math.min(wakeAt, Math.max(leaseAheadAt, soon()));
        }
        if (!plan.booked().isEmpty()) {
            return wakeAt;
        }
        // Idle workers stay for a reservation that is near, until it turns out not to be.
        return Math.min(
                wakeAt,
                leaseAheadAt <= now + idleTimeout()
                        ? Math.max(idle.nextDueAt(), Math.max(plan.reservedFor(), soon()))
                        : releaseIdleWorkers());
    }

    /** Expected ends recede as jobs overrun, and must not be chased in ever smaller steps. */
    private long soon() {
        return chronicle.now() + Math.max(turnaround().lease() / 2, Micros.SECOND / 100);
    }

    private long leaseFor(List<Job> jobs, boolean moreWait) {
        Load load = pool.load();
        int uncovered = jobs.stream().mapToInt(Job::width).sum() - idle.size() - load.leasing();
        if (uncovered <= 0 || load.room() == 0) {
            return Micros.NEVER;
        }
        int count =
                Math.min(load.room(), moreWait && outlastsALease(jobs, load) ? uncovered : lackingInTime(jobs, load));
        if (count > 0) {
            String message =
                    "job " + jobs.get(0).id() + (jobs.size() == 1 ? "" : " and " + Text.count(jobs.size() - 1, "other"))
                            + " could use " + Text.count(count, "more worker");
            pool.leases().ask(count, new WorkerCause(WorkerCause.Reason.JOBS_WAITING, message), Lease.Owner.NOBODY);
            timer.leased(count, chronicle.now(), breakEven());
        }
        // The workers that were counted on may not come free after all.
        return count < Math.min(uncovered, load.room()) ? soon() : Micros.NEVER;
    }

    /** What these jobs lack, beyond the workers that will be free in time for them. */
    private int lackingInTime(List<Job> jobs, Load load) {
        long leasedAt = chronicle.now() + turnaround().lease();
        Horizon horizon = Horizon.of(pool.gangs().running(), chronicle);
        horizon.add(chronicle.now(), idle.size());
        horizon.add(leasedAt, load.leasing());
        int lacking = 0;
        for (Job job : jobs) {
            long latest = Math.max(leasedAt, job.waitingSince() + tolerableWait());
            int more = Math.max(0, job.width() - horizon.freeBy(latest));
            lacking += more;
            horizon.add(leasedAt, more);
            horizon.run(job.width(), 0, chronicle.guess(job).runTime());
        }
        return lacking;
    }

    /** Whether the present workers would still be at the whole queue when new ones came, if it is like these jobs. */
    private boolean outlastsALease(List<Job> sample, Load load) {
        double runTime = sample.stream()
                .mapToLong(job -> chronicle.guess(job).runTime())
                .average()
                .orElseThrow();
        return lineup.tasks() * runTime > (double) tolerableWait() * (load.ready() + load.leasing());
    }

    /** What a new lease costs, with the wait that it causes. */
    private long breakEven() {
        return turnaround().overhead()
                + Math.round(settings.waitCost() * turnaround().lease());
    }

    /** Waiting this long for a busy worker costs as much as leasing one. */
    private long tolerableWait() {
        return turnaround().lease() + Math.round(turnaround().overhead() / settings.waitCost());
    }

    private long releaseIdleWorkers() {
        while (idle.size() > 0 && pool.fleet().size() + pool.leases().leasing() > settings.minWorkers()) {
            if (idle.nextDueAt() > chronicle.now()) {
                return idle.nextDueAt();
            }
            Worker worker = idle.nextDue();
            timer.released(worker);
            pool.release(worker, WorkerCause.idleFor((chronicle.now() - worker.changedAt()) / 1000 * 1000));
        }
        return Micros.NEVER;
    }

    private Turnaround turnaround() {
        return chronicle.experience().turnaround(settings.name());
    }
}
