package io.muster.policies;

import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.policies.facts.Reputation;
import io.muster.policies.facts.WorkerKind;
import io.muster.policies.history.MachineHistory;
import io.muster.policies.model.SchedulingContext;
import io.muster.policies.model.Worker;
import io.muster.policies.pool.Pool;
import io.muster.protocol.JoinRequest;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Decides whether a machine may join an external pool, and makes a worker for it if so. */
final class MachineAdmission {
    private MachineAdmission() {}

    static JoinResult admit(JoinRequest joining, Pool pool, SchedulingContext context) {
        String machine = joining.machine();
        String name = pool.settings().name();
        MachineHistory history = context.history().machine(name, machine, context.now());
        if (!pool.isInService()) {
            return new JoinResult(null, "pool " + name + " is drained");
        }
        if (history.suspendedUntil() > context.now()) {
            Instant until = Micros.toInstant(history.suspendedUntil()).truncatedTo(ChronoUnit.SECONDS);
            return new JoinResult(
                    null,
                    "machine " + machine + " failed " + history.consecutiveFailures()
                            + " times in a row, and rests until " + until);
        }
        Reputation reputation = context.history().reputation(name, machine, context.now());
        if (reputation.isResting(context.now())) {
            Instant until = Micros.toInstant(reputation.restsUntil()).truncatedTo(ChronoUnit.SECONDS);
            return new JoinResult(
                    null, "machine " + machine + " gave a result that a quorum outvoted, and rests until " + until);
        }
        int maxWorkers = pool.settings().maxWorkers();
        if (pool.workers().capacity() >= maxWorkers) {
            return new JoinResult(null, "pool " + name + " has all its " + Text.count(maxWorkers, "worker"));
        }
        Worker worker = pool.workers().of(WorkerKind.PLAIN).pending().expectMachine(joining);
        return new JoinResult(worker.id(), "joined pool " + name + " as worker " + worker.id());
    }
}
