package io.muster.api.pool;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An advance reservation or a maintenance window, as HTTP and events show it. Each time that it holds is a window.
 *
 * @param queue null for maintenance
 * @param from when its first window begins
 * @param startsAt when the present or next window begins, or the last one if there is no other
 * @param readyWorkers how many of its workers are ready, which is 0 outside a window
 * @param usedWorkers how many of those run a job of its queue; in a maintenance window, how many workers are still busy
 * @param problem why it cannot be kept in full at present, if it cannot
 * @param maxCostPerWindow what one window costs its queue at the present price, whether it is used or not
 * @param maxCost the same for all its windows, or null if it repeats without end
 */
public record ReservationView(
        String id,
        State state,
        String pool,
        @Nullable String queue,
        boolean maintenance,
        @Nullable String shape,
        @Nullable String image,
        List<String> mounts,
        int workers,
        Instant from,
        @JsonProperty("for") Duration duration,
        @Nullable Duration every,
        @Nullable Instant until,
        Instant startsAt,
        Instant endsAt,
        int readyWorkers,
        int usedWorkers,
        @Nullable String problem,
        BigDecimal maxCostPerWindow,
        @Nullable BigDecimal maxCost,
        String currency,
        String user,
        Instant createdAt,
        @Nullable Instant cancelledAt,
        @Nullable String cancelledBy) {

    /** A reservation that repeats is {@code PENDING} again between its windows. */
    public enum State {
        PENDING,
        ACTIVE,
        ENDED,
        CANCELLED;

        public boolean isFinal() {
            return this == ENDED || this == CANCELLED;
        }
    }
}
