package io.muster.simulator.engine;

import io.muster.api.Micros;
import io.muster.api.job.Resources;
import io.muster.policies.Scheduler;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Replica;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.facts.WorkerRecord;
import io.muster.protocol.JoinRequest;
import io.muster.settings.PoolSettings;
import io.muster.settings.SimulatedLiars;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Stands in for the machines of the external pools that have liars, and knows which results are wrong. The scheduler
 * gets only digests. These machines keep their names when they join again, so that their reputations follow them.
 */
final class LyingMachines {
    private static final long JOIN_RETRY = 60 * Micros.SECOND;

    private static final class Machine {
        final String name;
        final String pool;
        final SimulatedLiars habits;
        long tasks;

        Machine(String name, String pool, SimulatedLiars habits) {
            this.name = name;
            this.pool = pool;
            this.habits = habits;
        }
    }

    private static final SimulatedLiars HONEST = new SimulatedLiars(0, 0, 0, false);

    private final Scheduler scheduler;
    private final EventLoop loop;
    private final Resources hardware;
    private final BooleanSupplier workloadRunning;
    private final Random random;
    private final Map<String, Machine> byWorker = new HashMap<>();

    /** The unfinished jobs without replicas whose latest attempt gives a wrong result. */
    private final Set<String> spoiled = new HashSet<>();

    LyingMachines(Scheduler scheduler, EventLoop loop, Resources hardware, BooleanSupplier workloadRunning, long seed) {
        this.scheduler = scheduler;
        this.loop = loop;
        this.hardware = hardware;
        this.workloadRunning = workloadRunning;
        this.random = new Random(seed);
    }

    void joinAll(PoolSettings pool) {
        SimulatedLiars liars = pool.simulated().liars();
        List<SimulatedLiars> habits = new ArrayList<>(Collections.nCopies(pool.maxWorkers(), HONEST));
        Collections.fill(habits.subList(0, (int) Math.round(liars.share() * habits.size())), liars);
        Collections.shuffle(habits, random);
        for (int index = 0; index < habits.size(); index++) {
            join(new Machine("m" + index, pool.name(), habits.get(index)));
        }
    }

    /** Returns false if the worker was not of one of these machines. */
    boolean rejoin(WorkerRecord gone) {
        Machine machine = byWorker.remove(gone.id());
        if (machine != null) {
            loop.schedule(loop.now(), () -> join(machine));
        }
        return machine != null;
    }

    /** Decides what the attempt will answer. It must be called before the attempt's completion is scheduled. */
    void attemptStarted(JobRecord job, AttemptRecord attempt, long endsAt) {
        if (byWorker.isEmpty() && !attempt.isCopy()) {
            return;
        }
        String digest = answerOf(attempt);
        if (attempt.replica() != null) {
            double draw = random.nextDouble();
            loop.schedule(endsAt, () -> scheduler.replicas().outputsSaved(job.id(), attempt.number(), digest, draw));
        } else if (digest.equals(EventLoop.RIGHT_OUTPUTS)) {
            spoiled.remove(job.id());
        } else {
            spoiled.add(job.id());
        }
    }

    SimulationObserver.Result resultOf(JobRecord ended) {
        Replica replica = ended.lastAttempt().replica();
        if (replica == null) {
            return spoiled.remove(ended.id()) ? SimulationObserver.Result.WRONG : SimulationObserver.Result.RIGHT;
        }
        if (ended.winner().isEmpty()) {
            return SimulationObserver.Result.NO_QUORUM;
        }
        return EventLoop.RIGHT_OUTPUTS.equals(replica.digest())
                ? SimulationObserver.Result.RIGHT
                : SimulationObserver.Result.WRONG;
    }

    private String answerOf(AttemptRecord attempt) {
        String answer = EventLoop.RIGHT_OUTPUTS;
        for (TaskPlacement placement : attempt.placements()) {
            Machine machine = byWorker.get(placement.worker());
            if (machine != null
                    && machine.tasks++ >= machine.habits.honestFirst()
                    && random.nextDouble() < machine.habits.rate()) {
                answer = machine.habits.collude() ? "wrong" : "wrong of " + machine.name;
            }
        }
        return answer;
    }

    private void join(Machine machine) {
        if (!workloadRunning.getAsBoolean()) {
            return;
        }
        String worker = scheduler
                .joinMachine(machine.pool, new JoinRequest(machine.name, null, hardware))
                .worker();
        if (worker == null) {
            loop.schedule(loop.now() + JOIN_RETRY, () -> join(machine));
        } else {
            byWorker.put(worker, machine);
        }
    }
}
