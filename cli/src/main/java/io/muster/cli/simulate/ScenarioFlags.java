package io.muster.cli.simulate;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.document.Scalars;
import io.muster.cli.flags.PoolFlags;
import io.muster.settings.PolicyName;
import io.muster.simulator.comparison.Scenario;
import io.muster.simulator.comparison.ScenarioFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that choose the policies and settings to compare. Each takes a comma-separated list. */
final class ScenarioFlags {
    static final String DEFAULT_MAX_WORKERS = "120";

    @Option(
            names = {"--policy", "--rule"},
            paramLabel = "NAMES",
            description =
                    "Of afcfs, ljfs and backfill, or for a route its rules: first-free, stall, earliest, min-min, max-min and cheapest. The first is the baseline (default: afcfs,ljfs; with --config or --model hybrid, all).")
    @Nullable
    String policies;

    @Mixin
    PoolFlags pool = new PoolFlags();

    @Option(
            names = "--lease-delay",
            paramLabel = "TIME",
            description = "Until a worker is ready (default: 0s; 0 to 0.2s in the model).")
    @Nullable
    String leaseDelay;

    @Option(
            names = "--release-delay",
            paramLabel = "TIME",
            description = "Until a worker is gone (default: 0s; 0 to 0.2s in the model).")
    @Nullable
    String releaseDelay;

    List<Scenario> scenarios(Map<String, String> publishedDefaults) {
        Map<String, String> given = pool.settings();
        given.compute("leaseDelay", (name, absent) -> leaseDelay);
        given.compute("releaseDelay", (name, absent) -> releaseDelay);
        given.putIfAbsent("maxWorkers", DEFAULT_MAX_WORKERS);

        Map<String, List<String>> choices = new LinkedHashMap<>();
        given.forEach((name, values) -> choices.put(name, split(values)));
        return Scenario.combinations(policies(), choices, publishedDefaults);
    }

    List<Scenario> scenarios(ScenarioFactory factory, List<String> buffers) {
        return factory.scenarios(policies == null ? factory.policyOrRuleNames() : split(policies), buffers);
    }

    private List<PolicyName> policies() {
        try {
            return split(requireNonNullElse(policies, "afcfs,ljfs")).stream()
                    .map(name -> Scalars.choice(name, PolicyName.class))
                    .toList();
        } catch (InvalidInputException e) {
            throw e.at("--policy");
        }
    }

    static List<String> split(String list) {
        return Stream.of(list.split(",", -1)).map(String::strip).toList();
    }
}
