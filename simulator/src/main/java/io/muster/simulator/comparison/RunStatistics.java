package io.muster.simulator.comparison;

import static java.util.Objects.requireNonNull;

import io.muster.api.report.Measures;
import io.muster.api.report.PolicyResult;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.TDistribution;

/** Means and confidence intervals over the runs of one scenario. */
record RunStatistics(List<Measures> runs) {
    /**
     * Returns the half-widths of the 95% confidence intervals, by Student's t. Gains are paired run by run, because the
     * baseline's run had the same jobs.
     */
    Optional<PolicyResult.Confidence> confidence(RunStatistics baseline, boolean byPrice) {
        if (runs.size() < 2) {
            return Optional.empty();
        }
        List<RelativeGains> gains = IntStream.range(0, runs.size())
                .mapToObj(run -> RelativeGains.of(baseline.runs.get(run), runs.get(run), byPrice))
                .toList();
        return Optional.of(new PolicyResult.Confidence(
                halfWidth(runs, Measures::meanWaitSeconds),
                halfWidth(runs, Measures::meanResponseSeconds),
                halfWidth(runs, Measures::leaseSeconds),
                halfWidth(runs, run -> run.cost().doubleValue()),
                halfWidth(gains, RelativeGains::cpe),
                halfWidth(gains, RelativeGains::response),
                halfWidth(gains, RelativeGains::lease)));
    }

    Measures mean() {
        BigDecimal busy = meanCostOf(Measures::busyCost);
        BigDecimal idle = meanCostOf(Measures::idleCost);
        BigDecimal overhead = meanCostOf(Measures::overheadCost);
        BigDecimal topUp = meanCostOf(Measures::topUpCost);
        double reserved = meanOf(Measures::unusedReservationSeconds);
        return new Measures(
                Math.round(meanOf(Measures::jobs)),
                meanOf(Measures::meanWaitSeconds),
                meanOf(Measures::meanResponseSeconds),
                meanOf(Measures::p99ResponseSeconds),
                meanOf(Measures::maxWaitSeconds),
                meanOf(Measures::weightedWaitSeconds),
                meanOf(Measures::weightedResponseSeconds),
                meanOf(Measures::meanSlowdown),
                meanOf(Measures::weightedSlowdown),
                meanOf(Measures::meanBoundedSlowdown),
                meanOf(Measures::makespanSeconds),
                meanOf(Measures::leaseSeconds),
                meanOf(Measures::busySeconds),
                meanOf(Measures::idleSeconds),
                meanOf(Measures::overheadSeconds),
                busy.add(idle).add(overhead).add(topUp),
                busy,
                idle,
                overhead,
                topUp,
                Math.round(meanOf(Measures::missedDeadlines)),
                meanOf(Measures::idleness),
                meanOf(Measures::waste),
                meanOf(Measures::shareViolation),
                meanOf(Measures::unscheduledSeconds),
                reserved,
                reserved == 0
                        ? null
                        : meanCostOf(run -> Objects.requireNonNullElse(run.unusedReservationCost(), BigDecimal.ZERO)),
                runs.stream().anyMatch(run -> run.monotony() == null)
                        ? null
                        : Double.valueOf(meanOf(run -> requireNonNull(run.monotony()))));
    }

    private double meanOf(ToDoubleFunction<Measures> measure) {
        return runs.stream().mapToDouble(measure).average().orElseThrow();
    }

    private BigDecimal meanCostOf(Function<Measures, BigDecimal> measure) {
        return runs.stream()
                .map(measure)
                .reduce(BigDecimal.ZERO, BigDecimal::add)
                .divide(BigDecimal.valueOf(runs.size()), 9, RoundingMode.HALF_UP)
                .stripTrailingZeros();
    }

    private static <T> double halfWidth(List<T> samples, ToDoubleFunction<T> measure) {
        double mean = samples.stream().mapToDouble(measure).average().orElseThrow();
        double squares = samples.stream()
                .mapToDouble(measure)
                .map(value -> (value - mean) * (value - mean))
                .sum();
        int degreesOfFreedom = samples.size() - 1;
        double exact = TDistribution.of(degreesOfFreedom).inverseCumulativeProbability(0.975)
                * Math.sqrt(squares / degreesOfFreedom / samples.size());
        // Round, because the last digits of the quantile may differ between machines.
        return BigDecimal.valueOf(exact).round(new MathContext(6)).doubleValue();
    }
}
