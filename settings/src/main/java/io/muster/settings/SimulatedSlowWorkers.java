package io.muster.settings;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.math.BigDecimal;
import java.util.List;

/**
 * The workers of a simulated pool that are slow for as long as they exist.
 *
 * @param share the chance that a worker is slow
 * @param slowdown how many times as long a task takes on such a worker
 */
public record SimulatedSlowWorkers(double share, double slowdown) {
    public static final SimulatedSlowWorkers NONE = new SimulatedSlowWorkers(0, 4);

    public SimulatedSlowWorkers {
        check(share >= 0 && share <= 1, "share", "must be from 0 to 1");
        check(slowdown >= 1 && slowdown <= 1000, "slowdown", "must be from 1 to 1,000");
    }

    static SimulatedSlowWorkers read(Fields simulated) {
        if (!simulated.has("slowWorkers")) {
            return NONE;
        }
        Fields fields = simulated.section("slowWorkers").allowOnly(List.of("share", "slowdown"));
        double share = fields.get("share", Scalars::decimal)
                .orElseThrow(() -> fields.error("share", "is required, such as 0.1 for one worker in ten"))
                .doubleValue();
        return fields.build(() -> new SimulatedSlowWorkers(
                share,
                fields.get("slowdown", Scalars::decimal)
                        .map(BigDecimal::doubleValue)
                        .orElse(NONE.slowdown)));
    }
}
