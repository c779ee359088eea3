package io.muster.api.event;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one account has used in one hour. It replaces a record with the same key and a lower revision.
 *
 * @param kind {@code lease} records add up to the bill; {@code busy} records say which part of it jobs held
 * @param overheadSeconds the part of a lease that was spent on starting and stopping
 * @param topUpSeconds the time billed beyond a lease's end, to reach the pool's {@code minimumBilled}
 * @param shape the workers' shape, in a pool that lists shapes
 * @param unscheduledSeconds the part of the overhead in which workers had no machine, which costs nothing. It is null
 *     if there was none
 * @param unusedReservationSeconds in a {@code busy} record, the idle time of workers that the account had reserved. It
 *     is in neither {@code seconds} nor {@code cost}, and is null if there was none
 */
public record UsageRecord(
        String key,
        long revision,
        Instant hour,
        String kind,
        String pool,
        @Nullable String queue,
        @Nullable String user,
        Map<String, String> labels,
        BigDecimal seconds,
        BigDecimal overheadSeconds,
        BigDecimal topUpSeconds,
        BigDecimal pricePerHour,
        String currency,
        BigDecimal cost,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String shape,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable BigDecimal unscheduledSeconds,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable BigDecimal unusedReservationSeconds) {

    /** The constructor of release 0.1.0, kept so that programs compiled against it still link. */
    public UsageRecord(
            String key,
            long revision,
            Instant hour,
            String kind,
            String pool,
            @Nullable String queue,
            @Nullable String user,
            Map<String, String> labels,
            BigDecimal seconds,
            BigDecimal overheadSeconds,
            BigDecimal topUpSeconds,
            BigDecimal pricePerHour,
            String currency,
            BigDecimal cost) {
        this(
                key,
                revision,
                hour,
                kind,
                pool,
                queue,
                user,
                labels,
                seconds,
                overheadSeconds,
                topUpSeconds,
                pricePerHour,
                currency,
                cost,
                null,
                null,
                null);
    }
}
