package io.muster.settings;

import static io.muster.api.InvalidInputException.check;
import static java.util.Objects.requireNonNull;

import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a route. A job may name a route as its pool, and is then sent to one of the route's pools.
 *
 * @param pools in order of preference
 * @param buffer under {@code stall}, how many tasks may wait for a preferred pool; null for {@code auto}
 * @param migrate whether a running gang may move to a cheaper pool of the route
 */
public record RouteSettings(
        String name,
        List<String> pools,
        RouteRule rule,
        @Nullable Integer buffer,
        boolean migrate) {
    public RouteSettings {
        check(
                pools.size() >= 2 && Set.copyOf(pools).size() == pools.size(),
                "pools",
                "must list two pools or more, each once");
        check(buffer == null || (buffer >= 0 && buffer <= 100_000), "buffer", "must be from 0 to 100,000, or auto");
        check(buffer == null || rule == RouteRule.STALL, "buffer", "needs rule: stall");
    }

    public RouteSettings(String name, List<String> pools, RouteRule rule, @Nullable Integer buffer) {
        this(name, pools, rule, buffer, false);
    }

    static RouteSettings read(String name, Fields fields, Map<String, PoolSettings> knownPools) {
        fields.allowOnly(List.of("pools", "rule", "buffer", "migrate"));
        RouteSettings route = fields.build(() -> new RouteSettings(
                name,
                fields.textsAmong("pools", knownPools.keySet()),
                fields.get("rule", text -> Scalars.choice(text, RouteRule.class))
                        .orElse(RouteRule.FIRST_FREE),
                fields.get("buffer", RouteSettings::parseBuffer)
                        .flatMap(tasks -> tasks)
                        .orElse(null),
                fields.get("migrate", Scalars::flag).orElse(false)));
        long backfillPools = route.pools.stream()
                .filter(pool -> !requireNonNull(knownPools.get(pool)).policy().isEarlyBinding())
                .count();
        if (route.migrate && backfillPools < 2) {
            throw fields.error("migrate", "needs two pools with policy backfill, as only those run preemptible jobs");
        }
        return route;
    }

    /** Returns nothing for {@code auto}. */
    public static Optional<Integer> parseBuffer(String text) {
        return PoolSettings.isAuto(text) ? Optional.empty() : Optional.of(Scalars.integer(text));
    }
}
