package io.muster.api.settings;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.Durations;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A set of like workers with one policy and one price. */
public record PoolSettings(
        String name,
        ProviderName provider,
        PolicyName policy,
        int minWorkers,
        int maxWorkers,
        double alfThreshold,
        Duration idleTimeout,
        BigDecimal pricePerHour,
        Duration minimumBilled,
        Duration leaseTimeout,
        @Nullable Duration starvationLimit,
        @Nullable WorkerTemplate template) {

    /** The load factor above which no job is placed. */
    public static final int ALF_CEILING = 1000;

    private static final int LOCAL_MAX_WORKERS = 16;
    private static final int MAX_WORKERS = 120;
    private static final List<String> KNOWN = List.of(
            "provider",
            "policy",
            "minWorkers",
            "maxWorkers",
            "alfThreshold",
            "idleTimeout",
            "pricePerHour",
            "minimumBilled",
            "leaseTimeout",
            "starvationLimit",
            "image",
            "template");

    public PoolSettings {
        check(maxWorkers >= 1 && maxWorkers <= 20_000, "maxWorkers", "must be from 1 to 20,000");
        check(
                minWorkers >= 0 && minWorkers <= maxWorkers,
                "minWorkers",
                "must be from 0 to maxWorkers, which is " + maxWorkers);
        check(alfThreshold >= 0 && alfThreshold < ALF_CEILING, "alfThreshold", "must be at least 0 and below 1,000");
        check(pricePerHour.signum() >= 0, "pricePerHour", "must not be negative");
        check(!leaseTimeout.isZero(), "leaseTimeout", "must be above 0");
        // Equal prices must be equal keys in the ledger.
        pricePerHour = new BigDecimal(pricePerHour.stripTrailingZeros().toPlainString());
    }

    /** The defaults, with the named settings replaced. */
    public static PoolSettings of(String name, Map<String, String> settings) {
        return read(name, Fields.empty().with(settings));
    }

    static PoolSettings read(String name, Fields fields) {
        fields.allowOnly(KNOWN);
        ProviderName provider = fields.get("provider", text -> Scalars.choice(text, ProviderName.class))
                .orElse(ProviderName.LOCAL);
        return fields.build(() -> new PoolSettings(
                name,
                provider,
                fields.get("policy", text -> Scalars.choice(text, PolicyName.class))
                        .orElse(PolicyName.AFCFS),
                fields.get("minWorkers", Scalars::integer).orElse(0),
                fields.get("maxWorkers", Scalars::integer)
                        .orElse(provider == ProviderName.LOCAL ? LOCAL_MAX_WORKERS : MAX_WORKERS),
                fields.get("alfThreshold", Scalars::decimal)
                        .orElse(BigDecimal.ZERO)
                        .doubleValue(),
                fields.get("idleTimeout", Durations::parse).orElse(Duration.ofMinutes(1)),
                fields.get("pricePerHour", Scalars::decimal).orElse(new BigDecimal("0.10")),
                fields.get("minimumBilled", Durations::parse).orElse(Duration.ZERO),
                fields.get("leaseTimeout", Durations::parse).orElse(Duration.ofMinutes(10)),
                fields.get("starvationLimit", PoolSettings::durationOrOff)
                        .flatMap(limit -> limit)
                        .orElse(null),
                WorkerTemplate.read(provider, fields)));
    }

    public PoolSettings with(PolicyName other, double threshold) {
        return new PoolSettings(
                name,
                provider,
                other,
                minWorkers,
                maxWorkers,
                threshold,
                idleTimeout,
                pricePerHour,
                minimumBilled,
                leaseTimeout,
                starvationLimit,
                template);
    }

    private static Optional<Duration> durationOrOff(String text) {
        // A YAML 1.1 tool that rewrites the file turns a bare off into false.
        return text.equalsIgnoreCase("off") || text.equalsIgnoreCase("false")
                ? Optional.empty()
                : Optional.of(Durations.parse(text));
    }
}
