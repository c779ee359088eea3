package io.muster.api.report;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * How long jobs waited and ran, and what their workers cost. Lease time is exactly busy + idle + overhead.
 *
 * @param idleness the fraction of ready workers' time in which they had no task
 * @param waste the fraction of busy time that went to jobs that missed their deadline
 * @param shareViolation the fraction of busy time that would have to move between queues for each to get the share that
 *     its weight gives it
 * @param unscheduledSeconds the part of the overhead in which workers had no machine, which costs nothing. JSON omits 0
 * @param unusedReservationSeconds the part of the idle time in which workers were reserved for a queue. JSON omits 0
 * @param unusedReservationCost the part of {@code idleCost} for that time, or null if there was none
 * @param monotony from 0 to 1: how long queues with jobs went without running any. It is null, and omitted from JSON, for
 *     a single queue and for very many jobs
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
        double shareViolation,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) double unscheduledSeconds,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) double unusedReservationSeconds,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable BigDecimal unusedReservationCost,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double monotony) {

    /** The constructor of release 0.1.0, kept so that programs compiled against it still link. */
    public Measures(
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
            double shareViolation) {
        this(
                jobs,
                meanWaitSeconds,
                meanResponseSeconds,
                p99ResponseSeconds,
                maxWaitSeconds,
                weightedWaitSeconds,
                weightedResponseSeconds,
                meanSlowdown,
                weightedSlowdown,
                meanBoundedSlowdown,
                makespanSeconds,
                leaseSeconds,
                busySeconds,
                idleSeconds,
                overheadSeconds,
                cost,
                busyCost,
                idleCost,
                overheadCost,
                topUpCost,
                missedDeadlines,
                idleness,
                waste,
                shareViolation,
                0,
                0,
                null,
                null);
    }
}
