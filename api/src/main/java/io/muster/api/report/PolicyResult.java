package io.muster.api.report;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * How one policy does on a set of jobs, against a baseline policy on the same jobs.
 *
 * @param pool the pool that was replayed; only in a report
 * @param cpe cost-performance efficiency: the sum of the two gains. Positive favours this policy.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PolicyResult(
        @Nullable String pool,
        String policy,
        @JsonUnwrapped Measures measures,
        double cpe,
        double responseGainPercent,
        double leaseGainPercent,
        double leaseDelaySeconds,
        BigDecimal pricePerHour) {}
