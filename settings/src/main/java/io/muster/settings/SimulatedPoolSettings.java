package io.muster.settings;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.Durations;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a pool behaves in {@code muster simulate}. The scheduler does not see these values.
 *
 * @param speed a job's recorded run time is divided by this
 * @param startDelay the extra time that each task takes before it does any work
 * @param leaseDelay null to use the workload's value, like {@code releaseDelay}
 * @param unscheduledDelay the first part of the lease delay, in which a worker has no machine and costs nothing
 * @param lossesPerHour how often each ready worker is lost
 */
public record SimulatedPoolSettings(
        double speed,
        Duration startDelay,
        @Nullable Duration leaseDelay,
        @Nullable Duration releaseDelay,
        Duration unscheduledDelay,
        double lossesPerHour,
        SimulatedCheckpoints checkpoints,
        SimulatedFileSettings files,
        SimulatedLiars liars,
        SimulatedSlowWorkers slowWorkers,
        List<SimulatedReservation> reservations) {
    public static final SimulatedPoolSettings DEFAULT = new SimulatedPoolSettings(
            1,
            Duration.ZERO,
            null,
            null,
            Duration.ZERO,
            0,
            SimulatedCheckpoints.FREE,
            SimulatedFileSettings.DEFAULT,
            SimulatedLiars.NONE,
            SimulatedSlowWorkers.NONE,
            List.of());

    public SimulatedPoolSettings {
        check(speed >= 1e-3 && speed <= 1e3, "speed", "must be from 0.001 to 1,000");
        check(lossesPerHour >= 0 && lossesPerHour <= 3600, "lossesPerHour", "must be from 0 to 3,600");
    }

    SimulatedPoolSettings withUnscheduledDelay(Duration delay) {
        return new SimulatedPoolSettings(
                speed,
                startDelay,
                leaseDelay,
                releaseDelay,
                delay,
                lossesPerHour,
                checkpoints,
                files,
                liars,
                slowWorkers,
                reservations);
    }

    static SimulatedPoolSettings read(Fields fields) {
        fields.allowOnly(List.of(
                "speed",
                "startDelay",
                "leaseDelay",
                "releaseDelay",
                "unscheduledDelay",
                "lossesPerHour",
                "saveDelay",
                "resumeDelay",
                "fetchRate",
                "cacheSize",
                "liars",
                "slowWorkers",
                "reservations"));
        return fields.build(() -> new SimulatedPoolSettings(
                fields.get("speed", Scalars::decimal)
                        .map(BigDecimal::doubleValue)
                        .orElse(DEFAULT.speed),
                fields.get("startDelay", Durations::parse).orElse(DEFAULT.startDelay),
                fields.get("leaseDelay", Durations::parse).orElse(null),
                fields.get("releaseDelay", Durations::parse).orElse(null),
                fields.get("unscheduledDelay", Durations::parse).orElse(DEFAULT.unscheduledDelay),
                fields.get("lossesPerHour", Scalars::decimal)
                        .map(BigDecimal::doubleValue)
                        .orElse(DEFAULT.lossesPerHour),
                SimulatedCheckpoints.read(fields),
                SimulatedFileSettings.read(fields),
                SimulatedLiars.read(fields),
                SimulatedSlowWorkers.read(fields),
                SimulatedReservation.readAll(fields)));
    }
}
