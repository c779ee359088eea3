package io.muster.settings;

import io.muster.api.InvalidInputException;
import io.muster.api.Names;
import io.muster.api.Text;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * What a token or a group may do.
 *
 * @param queues the queues that a submitter may use
 * @param pools the pools that a machine may join
 * @param machines the names under which it may join; empty for any
 */
public record Grant(Role role, List<String> queues, List<String> pools, List<String> machines) {
    public static final String ANY_QUEUE = "*";
    public static final Grant ADMIN = new Grant(Role.ADMIN, List.of(), List.of());

    /**
     * Each role may do all that the one before it may. The exception is joining a pool, which only a machine and an
     * admin may do.
     */
    public enum Role {
        MACHINE,
        VIEWER,
        SUBMITTER,
        ADMIN;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Grant {
        InvalidInputException.check(
                role != Role.SUBMITTER || !queues.isEmpty(),
                "queues",
                "must be given for a submitter; '*' stands for all");
        InvalidInputException.check(
                role == Role.SUBMITTER || queues.isEmpty(), "queues", "limit only a submitter, not the role " + role);
        InvalidInputException.check(
                (role == Role.MACHINE) != pools.isEmpty(),
                "pools",
                "must be given for the role machine, and for no other");
        InvalidInputException.check(
                role == Role.MACHINE || machines.isEmpty(), "machines", "limit only the role machine, not " + role);
        machines.forEach(machine -> Names.check("machines", machine));
        pools.forEach(pool -> Names.check("pools", pool));
        queues.stream().filter(queue -> !queue.equals(ANY_QUEUE)).forEach(queue -> Names.check("queues", queue));
    }

    public Grant(Role role, List<String> queues, List<String> pools) {
        this(role, queues, pools, List.of());
    }

    static Grant read(Fields fields, SchedulerSettings scheduler) {
        Set<String> knownQueues = scheduler.sharing().queues().keySet();
        Role role = fields.get("role", text -> Scalars.choice(text, Role.class))
                .orElseThrow(() -> fields.error("role", "is required: machine, viewer, submitter or admin"));
        for (String queue : fields.texts("queues")) {
            if (!knownQueues.isEmpty() && !knownQueues.contains(queue) && !queue.equals(ANY_QUEUE)) {
                throw fields.error(
                        "queues", Text.quote(queue) + " is not one of the queues: " + String.join(", ", knownQueues));
            }
        }
        return fields.build(() -> new Grant(
                role,
                fields.texts("queues"),
                fields.textsAmong("pools", scheduler.pools().keySet()),
                fields.texts("machines")));
    }
}
