package io.muster.api.settings;

import io.muster.api.InvalidInputException;
import io.muster.api.Names;
import io.muster.api.Text;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a team's jobs may use.
 *
 * @param pools the only pools that they may run in; any, if this is empty
 * @param budget for the worker time that they hold in a month
 */
public record QueueSettings(
        List<String> secrets, List<String> pools, @Nullable BigDecimal budget, boolean waitsWhenSpent) {
    /** Of a queue that the settings do not name. */
    public static final QueueSettings PLAIN = new QueueSettings(List.of(), List.of(), null, false);

    private enum WhenSpent {
        WARN,
        WAIT;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public QueueSettings {
        InvalidInputException.check(budget == null || budget.signum() >= 0, "budget", "must not be negative");
        InvalidInputException.check(budget != null || !waitsWhenSpent, "whenSpent", "needs a budget");
        secrets.forEach(secret -> Names.checkSecret("secrets", secret));
    }

    static QueueSettings read(Fields fields, Set<String> knownPools) {
        fields.allowOnly(List.of("secrets", "pools", "budget", "whenSpent"));
        for (String pool : fields.texts("pools")) {
            if (!knownPools.contains(pool)) {
                throw fields.error(
                        "pools", Text.quote(pool) + " is not one of the pools: " + String.join(", ", knownPools));
            }
        }
        return fields.build(() -> new QueueSettings(
                fields.texts("secrets"),
                fields.texts("pools"),
                fields.get("budget", Scalars::decimal).orElse(null),
                fields.get("whenSpent", text -> Scalars.choice(text, WhenSpent.class) == WhenSpent.WAIT)
                        .orElse(false)));
    }
}
