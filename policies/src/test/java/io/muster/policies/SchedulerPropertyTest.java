package io.muster.policies;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.job.JobUpdate;
import io.muster.api.pool.WorkerState;
import io.muster.policies.facts.AgentContact;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.WorkerRecord;
import io.muster.policies.status.Decisions;
import io.muster.protocol.JoinRequest;
import io.muster.protocol.TaskResult;
import io.muster.settings.FairShareSettings;
import io.muster.settings.PoolSettings;
import io.muster.settings.RouteRule;
import io.muster.settings.RouteSettings;
import io.muster.settings.SchedulerSettings;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random pools meet random jobs and faults. A failure replays from the seed in the test's name. */
class SchedulerPropertyTest {
    private static final int STEPS = 400;

    private SplittableRandom random;
    private RandomInputs inputs;
    private List<PoolSettings> pools;
    private SchedulerSettings schedulerSettings;
    private Scheduler scheduler;
    private Invariants invariants;
    private final LocalityInvariants locality = new LocalityInvariants();
    private ReservationInvariants reservations;
    private final SpeculationInvariants speculation = new SpeculationInvariants();
    private long now;
    private long wakeAt = Micros.NEVER;
    private int submitted;
    private int decisionsAtOnce;

    /** Whether some agents are of the first release. */
    private boolean upgrading;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("seeds", 400));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void invariantsHoldAndEverythingFinishesOnceTheFaultsStop(long seed) {
        random = new SplittableRandom(seed);
        inputs = new RandomInputs(random);
        pools = List.of(inputs.pool("one"), inputs.pool("two"));
        FairShareSettings fairShare = inputs.fairShare();
        schedulerSettings = SchedulerSettings.of(
                pools,
                List.of(new RouteSettings(
                        "route",
                        List.of("one", "two"),
                        anyOf(List.of(RouteRule.values())).orElseThrow(),
                        null,
                        pools.stream().noneMatch(pool -> pool.policy().isEarlyBinding()))),
                fairShare);
        scheduler = new Scheduler(schedulerSettings);
        invariants = new Invariants(schedulerSettings);
        reservations = new ReservationInvariants(seed, schedulerSettings, invariants);
        upgrading = random.nextBoolean();

        for (int step = 0; step < STEPS; step++) {
            advance(random.nextLong(random.nextInt(20) == 0 ? Micros.HOUR : 5 * Micros.SECOND));
            if (random.nextInt(50) == 0) {
                restart();
            }
            anyOf(workersIn(WorkerState.READY)).ifPresent(worker -> locality.report(scheduler, worker, inputs.files()));
            IntStream.range(0, random.nextInt(4)).forEach(unused -> applyRandomEvent());
            reservations.applyRandomEvent(scheduler, now);
            decide();
        }
        if (upgrading) {
            finishTheUpgrade();
        }
        List.copyOf(invariants.held).forEach(id -> change(id, JobAction.RELEASE));
        // A pool that is full of small machines could never run the larger jobs.
        invariants.workers.values().stream()
                .filter(worker -> worker.hardware().equals(RandomInputs.SMALL_MACHINE))
                .forEach(worker -> scheduler.machineLeft(worker.id()));
        decide();
        for (int step = 0; step < 10 * STEPS && !invariants.jobs.isEmpty(); step++) {
            stepWithoutFaults();
        }
        invariants.everyJobEndedExactlyOnce(submitted);
        reservations.unusedTimeWasChargedExactlyOnce(scheduler, now);

        pools.forEach(pool -> scheduler.closePool(pool.name()));
        decide();
        stepWithoutFaults();
        invariants.busyIdleAndOverheadAreTheLeaseTime();
    }

    private void applyRandomEvent() {
        switch (random.nextInt(24)) {
            case 0, 1, 2 -> submit();
            case 3 -> anyOf(invariants.jobs.keySet()).ifPresent(id -> scheduler.cancel(id, "ada"));
            case 4 -> anyOf(invariants.workers.keySet()).ifPresent(this::applyWorkerFault);
            case 5, 6 ->
                anyOf(runningJobs())
                        .ifPresent(job -> end(
                                job,
                                random.nextInt(job.lastAttempt().placements().size()),
                                random.nextInt(2)));
            case 7, 8, 9, 10 -> anyOf(runningJobs()).ifPresent(this::finish);
            case 11, 12 -> workersIn(WorkerState.LEASING).forEach(this::up);
            case 17 ->
                scheduler.cancel(inputs.idOfJobOrElement(Math.max(0, submitted - 1 - random.nextInt(40))), "ada");
            case 16 ->
                anyOf(workersIn(WorkerState.LEASING)).ifPresent(worker -> scheduler.workerDelayed(worker, "no node"));
            case 20 -> anyOf(invariants.jobs.keySet()).ifPresent(id -> change(id, JobAction.UPDATE));
            case 21 -> anyOf(invariants.jobs.keySet()).ifPresent(id -> change(id, JobAction.HOLD));
            case 22 -> anyOf(invariants.held).ifPresent(id -> change(id, JobAction.RELEASE));
            case 23 -> anyOf(runningJobs()).ifPresent(job -> requeue(job.id()));
            case 15 -> machinesJoin(true);
            case 13, 14 -> anyOf(workersIn(WorkerState.RELEASING)).ifPresent(this::gone);
            default -> anyOf(workersIn(WorkerState.LEASING)).ifPresent(this::up);
        }
    }

    private void applyWorkerFault(String worker) {
        switch (random.nextInt(9)) {
            case 0 -> scheduler.workerLost(worker, "silent");
            case 1 -> scheduler.workerDelayed(worker, "no node");
            case 2 -> scheduler.workerRefused(worker, "quota");
            case 3 -> scheduler.workerOutdated(worker);
            case 4 -> scheduler.workerExhausted(worker, "ran out of memory");
            case 5 -> scheduler.machineLeft(worker);
            case 6 -> scheduler.workerTerminating(worker, "evicted");
            case 7 -> scheduler.workerImageFailed(worker, "no such image", false);
            default -> gone(worker);
        }
    }

    /** The service gets the new agent to lease, and the owners of old machines upgrade them. */
    private void finishTheUpgrade() {
        upgrading = false;
        restart();
        invariants.workers.values().stream()
                .filter(worker -> worker.machine() != null && worker.agentLevel() == FeatureLevel.FIRST)
                .forEach(worker -> scheduler.machineLeft(worker.id()));
        decide();
    }

    private void stepWithoutFaults() {
        boolean onlyTimersAreLeft =
                runningJobs().isEmpty() && workersIn(WorkerState.LEASING).isEmpty() && wakeAt != Micros.NEVER;
        advance(onlyTimersAreLeft ? wakeAt - now : Micros.SECOND);
        makeRoomForOtherMachines();
        runningJobs().forEach(this::finish);
        machinesJoin(false);
        workersIn(WorkerState.LEASING).forEach(this::up);
        workersIn(WorkerState.RELEASING).forEach(this::gone);
        decide();
    }

    /** A replica may wait for a machine that has not answered yet, in a pool that is full of those that have. */
    private void makeRoomForOtherMachines() {
        if (runningJobs().isEmpty() && workersIn(WorkerState.LEASING).isEmpty()) {
            invariants.jobs.values().stream()
                    .filter(job -> !job.copiesOfRun().isEmpty())
                    .flatMap(job -> invariants.workers.values().stream()
                            .filter(worker ->
                                    worker.machine() != null && worker.pool().equals(job.pool())))
                    .findFirst()
                    .ifPresent(worker -> scheduler.machineLeft(worker.id()));
        }
    }

    private void machinesJoin(boolean anySize) {
        pools.stream()
                .filter(PoolSettings::isExternal)
                .forEach(pool -> scheduler.joinMachine(
                        pool.name(),
                        new JoinRequest(
                                "m" + random.nextInt(20),
                                null,
                                anySize && random.nextBoolean()
                                        ? RandomInputs.SMALL_MACHINE
                                        : RandomInputs.LARGE_MACHINE)));
    }

    private void submit() {
        JobSpec job = reservations.vary(
                RandomInputs.replicated(inputs.job(submitted, schedulerSettings), submitted, schedulerSettings));
        job = SpeculationInvariants.speculating(job, submitted++, schedulerSettings);
        String upload = job.upload();
        scheduler.submit(job, "ada", invariants::hasFailed);
        if (upload != null) {
            // A job waits for its files only if the workers that hold them are busy.
            runningJobs().stream()
                    .flatMap(running -> running.lastAttempt().placements().stream())
                    .forEach(task -> locality.report(scheduler, task.worker(), upload));
        }
    }

    /** The job may have ended or changed since the last decision. */
    private void change(String id, JobAction action) {
        Instant at = Micros.toInstant(now);
        scheduler.amender().unfinished(id).ifPresent(job -> {
            JobUpdate update = action == JobAction.UPDATE
                    ? inputs.update(job.spec(), schedulerSettings).madeAt(at)
                    : null;
            JobRecord changed = job.after(new JobChange(action, at, "ada", update, null));
            if (!changed.spec().equals(job.spec())) {
                scheduler.amender().apply(changed);
            }
        });
    }

    /** The service leaves alone the jobs that this passes over. */
    private void requeue(String id) {
        scheduler
                .amender()
                .unfinished(id)
                .filter(job -> job.state() == JobState.RUNNING && job.spec().maxAttempts() > 1)
                .filter(job -> !Invariants.isStoppedByUser(job) && job.winner().isEmpty())
                .map(job -> job.after(new JobChange(JobAction.REQUEUE, Micros.toInstant(now), "ada", null, null)))
                .ifPresent(scheduler.amender()::apply);
    }

    private void restart() {
        scheduler = new Scheduler(
                schedulerSettings,
                new SchedulerSnapshot(
                        scheduler.counters(),
                        invariants.workers.values(),
                        invariants.jobs.values(),
                        scheduler.history(),
                        (job, dependency) -> false,
                        invariants.arrays.progress,
                        reservations.live.values()));
        invariants.restarted();
    }

    private void finish(JobRecord job) {
        IntStream.range(0, job.lastAttempt().placements().size()).forEach(rank -> end(job, rank, 0));
    }

    private void end(JobRecord job, int rank, int code) {
        if (job.lastAttempt().replica() != null) {
            String digest = random.nextInt(8) == 0 ? "wrong " + random.nextInt(2) : "right";
            scheduler.replicas().outputsSaved(job.id(), job.lastAttempt().number(), digest, random.nextDouble());
        }
        // A speculative copy ends before its original for half of the time.
        boolean endsCopy =
                job.latestAttempts().size() == 2 && job.newestAttempt().replica() == null && now % 2 == 0;
        scheduler.taskEnded(
                job.id(),
                (endsCopy ? job.newestAttempt() : job.lastAttempt()).number(),
                rank,
                TaskResult.exited(code, now));
    }

    private void up(String worker) {
        AgentContact known = invariants.workers.get(worker).contact();
        AgentContact fresh = upgrading && random.nextInt(3) == 0 ? Fixtures.oldContact() : Fixtures.contact();
        scheduler.workerUp(worker, known == null ? fresh : known);
    }

    private void gone(String worker) {
        scheduler.workerGone(worker, "evicted", now);
    }

    private void advance(long micros) {
        invariants.elapse(micros);
        reservations.elapse(now, micros);
        now += micros;
        scheduler.advanceTo(now);
    }

    private void decide() {
        Decisions decisions = scheduler.decide();
        wakeAt = decisions.wakeAt();
        invariants.follow(decisions);
        speculation.follow(decisions, now);
        reservations.follow(scheduler, decisions, now);
        pools.forEach(pool -> locality.check(scheduler, pool, invariants.jobs.values(), wakeAt));
        decisionsAtOnce = wakeAt <= now ? decisionsAtOnce + 1 : 0;
        assertThat(decisionsAtOnce)
                .as("decisions that each ask for another at once")
                .isLessThan(100);
        if (wakeAt <= now) {
            decide();
        }
    }

    private List<JobRecord> runningJobs() {
        return invariants.jobs.values().stream()
                .filter(job -> job.state() == JobState.RUNNING)
                .toList();
    }

    private List<String> workersIn(WorkerState state) {
        return invariants.workers.values().stream()
                .filter(worker -> worker.state() == state)
                .map(WorkerRecord::id)
                .toList();
    }

    private <T> Optional<T> anyOf(Collection<T> choices) {
        return choices.stream()
                .skip(random.nextInt(Math.max(1, choices.size())))
                .findFirst();
    }
}
