package io.muster.policies;

import io.muster.policies.facts.Reputation;
import io.muster.policies.model.ChangeLog;
import io.muster.policies.model.SchedulingContext;

/** Takes the scheduler's inputs that concern replicas and the reputation of machines. */
public final class ReplicaInputs {
    private final SchedulingContext context;
    private final ChangeLog changes;

    ReplicaInputs(SchedulingContext context, ChangeLog changes) {
        this.context = context;
        this.changes = changes;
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
