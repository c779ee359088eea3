package io.muster.api.report;

import java.math.BigDecimal;

/**
 * How jobs fared and what their workers cost. Lease time is exactly busy + idle + overhead.
 *
 * @param idleness the fraction of ready workers' time in which they had no task
 * @param waste the fraction of the jobs' worker time that went to those that missed their deadline
 * @param shareViolation the fraction of it that would have to move between queues for each to have its weight's share
 */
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
        BigDecimal topUpCost,
        long missedDeadlines,
        double idleness,
        double waste,
        double shareViolation) {}
