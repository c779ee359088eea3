package io.muster.simulator;

import io.muster.api.report.Measures;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Averages the measures of repeated runs. */
public final class Runs {
    private Runs() {}

    public static Measures mean(List<Measures> runs) {
        BigDecimal busy = money(runs, Measures::busyCost);
        BigDecimal idle = money(runs, Measures::idleCost);
        BigDecimal overhead = money(runs, Measures::overheadCost);
        BigDecimal topUp = money(runs, Measures::topUpCost);
        return new Measures(
                runs.get(0).jobs(),
                number(runs, Measures::meanWaitSeconds),
                number(runs, Measures::meanResponseSeconds),
                number(runs, Measures::p99ResponseSeconds),
                number(runs, Measures::maxWaitSeconds),
                number(runs, Measures::weightedWaitSeconds),
                number(runs, Measures::weightedResponseSeconds),
                number(runs, Measures::meanSlowdown),
                number(runs, Measures::weightedSlowdown),
                number(runs, Measures::meanBoundedSlowdown),
                number(runs, Measures::makespanSeconds),
                number(runs, Measures::leaseSeconds),
                number(runs, Measures::busySeconds),
                number(runs, Measures::idleSeconds),
                number(runs, Measures::overheadSeconds),
                busy.add(idle).add(overhead).add(topUp),
                busy,
                idle,
                overhead,
                topUp);
    }

    private static double number(List<Measures> runs, ToDoubleFunction<Measures> measure) {
        return runs.stream().mapToDouble(measure).average().orElseThrow();
    }

    private static BigDecimal money(List<Measures> runs, Function<Measures, BigDecimal> measure) {
        return runs.stream()
                .map(measure)
                .reduce(BigDecimal.ZERO, BigDecimal::add)
                .divide(BigDecimal.valueOf(runs.size()), 9, RoundingMode.HALF_UP)
                .stripTrailingZeros();
    }
}
