package io.muster.settings;

import io.muster.api.Durations;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An advance reservation that {@code muster simulate} makes as the first job arrives.
 *
 * @param queue null for a maintenance window
 * @param workers 0 for all, in a maintenance window
 * @param from the time from the first job's arrival to the first window
 * @param every zero if there is only one window
 */
public record SimulatedReservation(
        @Nullable String queue, @Nullable String shape, int workers, Duration from, Duration duration, Duration every) {
    static List<SimulatedReservation> readAll(Fields simulated) {
        return simulated.sections("reservations").stream()
                .map(SimulatedReservation::read)
                .toList();
    }

    private static SimulatedReservation read(Fields fields) {
        fields.allowOnly(List.of("queue", "maintenance", "shape", "workers", "from", "for", "every"));
        boolean isMaintenance = fields.get("maintenance", Scalars::flag).orElse(false);
        if (isMaintenance == fields.has("queue")) {
            throw fields.error(
                    "queue", isMaintenance ? "cannot go with maintenance" : "is required, or maintenance: true");
        }
        int workers = fields.get("workers", Scalars::integer).orElse(0);
        if (workers < 1 && (fields.has("workers") || !isMaintenance)) {
            throw fields.error("workers", "must be at least 1");
        }
        return new SimulatedReservation(
                fields.text("queue").orElse(null),
                fields.text("shape").orElse(null),
                workers,
                duration(fields, "from"),
                duration(fields, "for"),
                fields.has("every") ? duration(fields, "every") : Duration.ZERO);
    }

    private static Duration duration(Fields fields, String name) {
        Duration duration = fields.get(name, Durations::parse).orElseThrow(() -> fields.error(name, "is required"));
        if (duration.toDays() > 36_600) {
            throw fields.error(name, "must be at most 100 years");
        }
        return duration;
    }
}
