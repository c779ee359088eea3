package io.muster.policies.pool;

import io.muster.api.Micros;
import java.util.List;

/**
 * The result of one step of a policy.
 *
 * @param actions what the pool must do, in order
 * @param wakeAt when the policy must be asked again if nothing else happens, or {@link Micros#NEVER}
 */
public record Plan(List<Action> actions, long wakeAt) {
    public static final Plan NOTHING = of(List.of());

    public static Plan of(List<Action> actions) {
        return new Plan(actions, Micros.NEVER);
    }
}
