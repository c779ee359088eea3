package io.muster.settings;

import io.muster.api.Durations;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads one pool's section of the settings, and fills in its defaults. */
final class PoolSettingsReader {
    private static final int DEFAULT_LOCAL_MAX_WORKERS = 16;
    private static final int DEFAULT_MAX_WORKERS = 120;
    private static final List<String> KNOWN = List.of(
            "provider",
            "policy",
            "minWorkers",
            "maxWorkers",
            "alfThreshold",
            "idleTimeout",
            "waitCost",
            "pricePerHour",
            "minimumBilled",
            "leaseTimeout",
            "starvationLimit",
            "image",
            "template",
            "images",
            "isolation",
            "shapes",
            "maxCpus",
            "maxMemory",
            "maxGpus",
            "volumes",
            "serviceAccount",
            "namespace",
            "cluster",
            "podLog",
            "agentInImage",
            "fixedUser",
            "command",
            "simulated");

    private PoolSettingsReader() {}

    static PoolSettings read(String name, Fields fields) {
        fields.allowOnly(
                Stream.concat(KNOWN.stream(), BackfillOptions.NAMES.stream()).toList());
        ProviderName provider = fields.get("provider", text -> Scalars.choice(text, ProviderName.class))
                .orElse(ProviderName.LOCAL);
        boolean external = provider == ProviderName.EXTERNAL;
        for (String leaseSetting : List.of("minWorkers", "alfThreshold", "idleTimeout", "waitCost")) {
            if (external && fields.has(leaseSetting)) {
                throw fields.error(leaseSetting, "has no meaning for machines that join and leave by themselves");
            }
        }
        PolicyName policy = fields.get("policy", text -> Scalars.choice(text, PolicyName.class))
                .orElse(PolicyName.AFCFS);
        Optional<BigDecimal> price =
                fields.get("pricePerHour", Scalars::decimal).or(() -> defaultPrice(provider));
        Duration leaseTimeout =
                fields.get("leaseTimeout", Durations::parse).orElse(Duration.ofMinutes(external ? 1 : 10));
        WorkerTemplate template = fields.build(() -> Optional.ofNullable(WorkerTemplate.read(provider, fields)))
                .orElse(null);
        CommandSettings command = CommandSettings.read(provider, fields);
        PoolShapes shapes = PoolShapes.read(fields, provider, price.orElse(null), leaseTimeout, template);
        BackfillOptions backfill = BackfillOptions.read(policy, fields);
        return fields.build(() -> new PoolSettings(
                name,
                provider,
                policy,
                fields.get("minWorkers", Scalars::integer).orElse(0),
                fields.get("maxWorkers", Scalars::integer)
                        .orElse(provider == ProviderName.LOCAL ? DEFAULT_LOCAL_MAX_WORKERS : DEFAULT_MAX_WORKERS),
                fields.get("alfThreshold", Scalars::decimal)
                        .orElse(BigDecimal.ZERO)
                        .doubleValue(),
                fields.get("idleTimeout", PoolSettings::durationOrAuto)
                        .orElse(PoolSettings.defaultIdleTimeout(policy))
                        .orElse(null),
                fields.get("waitCost", Scalars::decimal)
                        .map(BigDecimal::doubleValue)
                        .orElse(PoolSettings.DEFAULT_WAIT_COST),
                price.orElseGet(() -> shapes.listed().get(0).pricePerHour()),
                fields.get("minimumBilled", Durations::parse).orElse(Duration.ZERO),
                leaseTimeout,
                fields.get("starvationLimit", PoolSettingsReader::durationOrOff)
                        .flatMap(limit -> limit)
                        .orElse(null),
                backfill,
                template,
                WorkerGrouping.read(provider, fields),
                shapes,
                SimulatedPoolSettings.read(fields.section("simulated")),
                command));
    }

    /** A cluster's or a cloud's prices cannot be guessed. */
    private static Optional<BigDecimal> defaultPrice(ProviderName provider) {
        return switch (provider) {
            case LOCAL -> Optional.of(new BigDecimal("0.10"));
            case EXTERNAL -> Optional.of(BigDecimal.ZERO);
            case KUBERNETES, COMMAND -> Optional.empty();
        };
    }

    static Optional<Duration> durationOrOff(String text) {
        // A YAML 1.1 tool that rewrites the file turns a bare off into false.
        return text.equalsIgnoreCase("off") || text.equalsIgnoreCase("false")
                ? Optional.empty()
                : Optional.of(Durations.parse(text));
    }
}
