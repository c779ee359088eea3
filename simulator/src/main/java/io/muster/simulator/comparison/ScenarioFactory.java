package io.muster.simulator.comparison;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.document.Scalars;
import io.muster.settings.PolicyName;
import io.muster.settings.PoolSettings;
import io.muster.settings.RouteRule;
import io.muster.settings.RouteSettings;
import io.muster.settings.SchedulerSettings;
import io.muster.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the scenarios to compare for one pool or route of a settings file.
 *
 * @param target the pool or route to which the jobs are submitted
 */
public record ScenarioFactory(SchedulerSettings settings, String target) {
    /** Targets the named pool or route. Without a name, it targets the only route, or else the default pool. */
    public static ScenarioFactory of(SchedulerSettings settings, @Nullable String name) {
        String target = requireNonNullElse(
                name,
                settings.routes().size() == 1
                        ? settings.routes().keySet().iterator().next()
                        : Settings.defaultPool(settings.names()));
        List<RouteSettings> routes =
                Stream.ofNullable(settings.routes().get(target)).toList();
        return new ScenarioFactory(SchedulerSettings.of(settings.poolsOf(target), routes, settings.sharing()), target);
    }

    /** Returns all rules of a route or all policies of a pool, with the configured one first. */
    public List<String> policyOrRuleNames() {
        RouteSettings route = settings.routes().get(target);
        Stream<?> names = route == null
                ? Stream.concat(Stream.of(settings.pool(target).policy()), Stream.of(PolicyName.values()))
                : Stream.concat(Stream.of(route.rule()), Stream.of(RouteRule.values()));
        return names.map(Object::toString).distinct().toList();
    }

    /** Builds a scenario for each name. The rule {@code stall} gets one for each buffer size, if any are given. */
    public List<Scenario> scenarios(List<String> names, List<String> buffers) {
        RouteSettings route = settings.routes().get(target);
        List<Scenario> scenarios = names.stream()
                .flatMap(name -> route == null
                        ? Stream.of(poolScenario(Scalars.choice(name, PolicyName.class)))
                        : routeScenarios(Scalars.choice(name, RouteRule.class), route, buffers))
                .toList();
        InvalidInputException.check(
                buffers.isEmpty()
                        || scenarios.stream()
                                .anyMatch(scenario -> !scenario.variedSettings().isEmpty()),
                "--buffer",
                "needs the rule stall");
        return scenarios;
    }

    private Scenario poolScenario(PolicyName policy) {
        PoolSettings pool = settings.pool(target);
        return Scenario.of(
                pool.withPolicy(policy, pool.tradeOffUnder(policy)), settings.sharing(), null, null, Map.of());
    }

    private Stream<Scenario> routeScenarios(RouteRule rule, RouteSettings route, List<String> buffers) {
        if (rule != RouteRule.STALL || buffers.isEmpty()) {
            return Stream.of(routeScenario(route, rule, rule == route.rule() ? route.buffer() : null, Map.of()));
        }
        return buffers.stream()
                .map(buffer -> routeScenario(
                        route, rule, RouteSettings.parseBuffer(buffer).orElse(null), Map.of("buffer", buffer)));
    }

    private Scenario routeScenario(
            RouteSettings route, RouteRule rule, @Nullable Integer buffer, Map<String, String> variedSettings) {
        Map<String, RouteSettings> changed =
                Map.of(target, new RouteSettings(target, route.pools(), rule, buffer, route.migrate()));
        return new Scenario(
                rule.toString(),
                new SchedulerSettings(settings.pools(), changed, settings.sharing()),
                target,
                null,
                null,
                variedSettings);
    }
}
