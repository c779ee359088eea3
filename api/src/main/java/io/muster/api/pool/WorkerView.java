package io.muster.api.pool;

import java.math.BigDecimal;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A worker as HTTP and events show it.
 *
 * @param running the id of the job that holds it
 * @param waiting the tasks in its queue
 * @param reason a code for why it was leased or, once it is releasing, why it goes
 * @param goneAt set only in the event that ends its lease
 */
public record WorkerView(
        String id,
        String pool,
        WorkerState state,
        @Nullable String running,
        int waiting,
        String reason,
        String message,
        @Nullable String address,
        BigDecimal pricePerHour,
        Instant leasedAt,
        @Nullable Instant readyAt,
        @Nullable Instant goneAt) {}
