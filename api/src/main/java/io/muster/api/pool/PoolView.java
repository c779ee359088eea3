package io.muster.api.pool;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.job.Resources;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A pool's settings and load.
 *
 * @param idleTimeout the setting, or its current value if the setting is {@code auto}
 * @param waitCost null unless the policy is backfill
 * @param leaseFailure why the pool leases no workers for now, as when it backs off after a failed lease
 * @param drained whether it has been told to start no gangs
 * @param shapes the sizes of worker that it offers, cheapest first; each has a price of its own
 * @param machine what the workers of a local pool without shapes share
 * @param providerFailure why the provider cannot see or cannot remove the pool's workers
 * @param volumes those that a job of the asking queue may name in {@code mounts}. Only the list of pools has them
 * @param options the optional methods that are turned on, such as {@code order}, with their values
 */
public record PoolView(
        String name,
        String provider,
        String policy,
        int minWorkers,
        int maxWorkers,
        double alfThreshold,
        Duration idleTimeout,
        BigDecimal pricePerHour,
        int leasingWorkers,
        int readyWorkers,
        int releasingWorkers,
        int queuedJobs,
        int runningJobs,
        double averageLoadFactor,
        @Nullable String leaseFailure,
        boolean drained,
        @Nullable Double waitCost,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<ShapeView> shapes,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Resources machine,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String providerFailure,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<VolumeView> volumes,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> options) {
    /** The collections are null when they are read from JSON, which omits empty ones. */
    public PoolView {
        shapes = requireNonNullElse(shapes, List.of());
        volumes = requireNonNullElse(volumes, List.of());
        options = requireNonNullElse(options, Map.of());
    }

    /** The constructor of release 0.1.0, kept so that programs compiled against it still link. */
    public PoolView(
            String name,
            String provider,
            String policy,
            int minWorkers,
            int maxWorkers,
            double alfThreshold,
            Duration idleTimeout,
            BigDecimal pricePerHour,
            int leasingWorkers,
            int readyWorkers,
            int releasingWorkers,
            int queuedJobs,
            int runningJobs,
            double averageLoadFactor,
            @Nullable String leaseFailure,
            boolean drained,
            @Nullable Double waitCost) {
        this(
                name,
                provider,
                policy,
                minWorkers,
                maxWorkers,
                alfThreshold,
                idleTimeout,
                pricePerHour,
                leasingWorkers,
                readyWorkers,
                releasingWorkers,
                queuedJobs,
                runningJobs,
                averageLoadFactor,
                leaseFailure,
                drained,
                waitCost,
                List.of(),
                null,
                null,
                List.of(),
                Map.of());
    }
}
