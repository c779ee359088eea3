package io.muster.api.report;

import java.math.BigDecimal;

/** How jobs fared and what their workers cost. Lease time is exactly busy + idle + overhead. */
public record Measures(
        long jobs,
        double meanWaitSeconds,
        double meanResponseSeconds,
        double p99ResponseSeconds,
        double maxWaitSeconds,
        double weightedWaitSeconds,
        double weightedResponseSeconds,
        double meanSlowdown,
        double weightedSlowdown,
        double meanBoundedSlowdown,
        double makespanSeconds,
        double leaseSeconds,
        double busySeconds,
        double idleSeconds,
        double overheadSeconds,
        BigDecimal cost,
        BigDecimal busyCost,
        BigDecimal idleCost,
        BigDecimal overheadCost,
        BigDecimal topUpCost) {}
