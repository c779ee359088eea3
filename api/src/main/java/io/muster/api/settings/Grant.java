package io.muster.api.settings;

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
 * @param queues those that a submitter acts for
 */
public record Grant(Role role, List<String> queues) {
    public static final String ANY_QUEUE = "*";
    public static final Grant ADMIN = new Grant(Role.ADMIN, List.of());

    /** Each may do all that the one before may. */
    public enum Role {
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
        queues.stream().filter(queue -> !queue.equals(ANY_QUEUE)).forEach(queue -> Names.check("queues", queue));
    }

    static Grant read(Fields fields, Set<String> knownQueues) {
        Role role = fields.get("role", text -> Scalars.choice(text, Role.class))
                .orElseThrow(() -> fields.error("role", "is required: viewer, submitter or admin"));
        for (String queue : fields.texts("queues")) {
            if (!knownQueues.isEmpty() && !knownQueues.contains(queue) && !queue.equals(ANY_QUEUE)) {
                throw fields.error(
                        "queues", Text.quote(queue) + " is not one of the queues: " + String.join(", ", knownQueues));
            }
        }
        return fields.build(() -> new Grant(role, fields.texts("queues")));
    }
}
