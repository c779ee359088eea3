package io.muster.simulator.engine;

import static java.util.Objects.requireNonNull;

import io.muster.api.Durations;
import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.job.Resources;
import io.muster.policies.Scheduler;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.status.Change;
import io.muster.protocol.JoinRequest;
import io.muster.settings.PoolSettings;
import io.muster.settings.SchedulerSettings;
import io.muster.settings.SimulatedPoolSettings;
import io.muster.simulator.workload.ProviderDelays;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Stands in for the providers of all pools. It starts and removes workers after a delay, and loses some at random. */
final class SimulatedProviders {
    /** The settings do not say what machines will join, so a simulated one has all that a job can ask for but a GPU type. */
    private static final Resources ANY_HARDWARE =
            new Resources(Long.MAX_VALUE, Long.MAX_VALUE, Integer.MAX_VALUE, null);

    private final SchedulerSettings settings;
    private final Map<String, SimulatedPoolSettings> pools = new HashMap<>();
    private final Scheduler scheduler;
    private final EventLoop loop;
    private final ProviderDelays delays;
    private final SplittableRandom lossRandom;
    private final LyingMachines liars;
    private long latestLease;
    private long latestLeaseReadyAt;
    private boolean workloadRunning = true;

    SimulatedProviders(SchedulerSettings settings, Scheduler scheduler, EventLoop loop, ProviderDelays delays) {
        this.settings = settings;
        settings.pools().forEach((name, pool) -> pools.put(name, pool.simulated()));
        this.scheduler = scheduler;
        this.loop = loop;
        this.delays = delays;
        this.lossRandom = new SplittableRandom(delays.lossSeed());
        this.liars = new LyingMachines(scheduler, loop, ANY_HARDWARE, () -> workloadRunning, delays.lossSeed());
    }

    LyingMachines liars() {
        return liars;
    }

    /** An external pool has all its machines from the start. */
    void joinAllMachines() {
        settings.pools().values().stream().filter(PoolSettings::isExternal).forEach(pool -> {
            if (pool.simulated().liars().share() > 0) {
                liars.joinAll(pool);
            } else {
                IntStream.range(0, pool.maxWorkers()).forEach(machine -> joinMachine(pool.name()));
            }
        });
    }

    /** Releases each pool's minimum of workers and its joined machines, which would otherwise stay forever. */
    void closePools() {
        settings.pools().keySet().forEach(scheduler::closePool);
    }

    /** Stops losing workers and rejoining machines. Otherwise losses and replacements would go on forever. */
    void stopFaults() {
        loop.cancelFaults();
        workloadRunning = false;
    }

    void onWorkerChange(Change.WorkerStep step, WorkerRecord worker) {
        SimulatedPoolSettings pool = requireNonNull(pools.get(worker.pool()));
        switch (step) {
            case LEASED -> {
                if (!pool.unscheduledDelay().isZero()) {
                    awaitMachine(worker.id(), loop.now() + Micros.of(pool.unscheduledDelay()));
                }
                loop.scheduleWorkerUp(worker, readyAt(worker));
            }
            case READY -> {
                if (workloadRunning && pool.lossesPerHour() > 0) {
                    loop.scheduleWorkerLoss(
                            worker,
                            loop.now()
                                    + Math.round(Math.min(
                                            1e17,
                                            -StrictMath.log(1 - lossRandom.nextDouble())
                                                    * Micros.HOUR
                                                    / pool.lossesPerHour())));
                }
            }
            case RELEASING, LOST ->
                loop.scheduleWorkerGone(worker, loop.now() + delayOf(pool.releaseDelay(), delays.release()));
            case GONE -> {
                if (workloadRunning && worker.machine() != null && !liars.rejoin(worker)) {
                    loop.schedule(loop.now(), () -> joinMachine(worker.pool()));
                }
            }
            case UPDATED -> {}
        }
    }

    /** A worker that is ready sooner has its machine from then on. */
    private void awaitMachine(String worker, long until) {
        loop.schedule(loop.now(), () -> scheduler.leaseTimes().unscheduled(worker));
        loop.schedule(until, () -> scheduler.leaseTimes().scheduled(worker, until));
    }

    /** Every machine joins under a new name. Losses are random here, so a machine's history would predict nothing. */
    private void joinMachine(String pool) {
        scheduler.joinMachine(pool, new JoinRequest("m" + scheduler.counters().workers(), null, ANY_HARDWARE));
    }

    private long readyAt(WorkerRecord worker) {
        if (worker.lease() != latestLease) {
            PoolSettings pool = settings.pool(worker.pool());
            Duration timeout = pool.shape(worker.kind().shape()).leaseTimeout();
            long delay = delayOf(pool.simulated().leaseDelay(), pool.isExternal() ? () -> 0 : delays.lease());
            if (delay > Micros.of(timeout)) {
                throw new InvalidInputException("the lease delay is longer than the lease timeout of "
                        + Durations.format(timeout) + ", so no worker would ever be ready");
            }
            latestLease = worker.lease();
            latestLeaseReadyAt = loop.now() + delay;
        }
        return latestLeaseReadyAt;
    }

    private static long delayOf(@Nullable Duration configured, LongSupplier otherwise) {
        return configured == null ? otherwise.getAsLong() : Micros.of(configured);
    }
}
