package io.muster.policies;

import static java.util.Objects.requireNonNull;

import io.muster.policies.facts.Replica;
import io.muster.policies.facts.Reputation;
import io.muster.policies.model.Attempt;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.Job;
import io.muster.policies.model.Registry;
import io.muster.policies.model.SchedulingContext;
import java.util.List;

/** Takes the scheduler's inputs that concern replicas and the reputation of machines. */
public final class ReplicaInputs {
    private final SchedulingContext context;
    private final Registry registry;
    private final ChangeLog changes;

    ReplicaInputs(SchedulingContext context, Registry registry, ChangeLog changes) {
        this.context = context;
        this.registry = registry;
        this.changes = changes;
    }

    /**
     * Takes the digest of the outputs that the store holds of a replica, just before the replica's result. Only the
     * first digest counts.
     *
     * @param draw from 0 to 1, and unknown to the machine. A low one has the result checked even if the machine is proven
     */
    public void outputsSaved(String id, int attemptNumber, String digest, double draw) {
        Job job = registry.job(id);
        for (Job runner : job == null ? List.<Job>of() : job.runners()) {
            Attempt attempt = requireNonNull(runner.attempt());
            Replica replica = attempt.record().replica();
            if (attempt.record().number() == attemptNumber && replica != null && replica.digest() == null) {
                Reputation reputation = context.history().reputation(runner.pool(), replica.machine(), context.now());
                attempt.setReplica(
                        replica.withOutputs(digest, runner.spec().adaptive() && draw >= reputation.checkRate()));
            }
        }
    }

    /** Ends the rest of a machine that was outvoted, and makes its next one as short as a first. */
    public void resumeMachine(String pool, String machine) {
        Reputation present = context.history().reputation(pool, machine, context.now());
        if (present.rests() > 0) {
            Reputation resumed = present.resumed(context.now());
            context.history().setReputation(resumed);
            changes.add(resumed);
        }
    }
}
