package io.muster.dispatcher.dashboard;

import io.muster.api.Micros;
import io.muster.api.report.PolicyResult;
import io.muster.dispatcher.report.CostStatement;
import io.muster.dispatcher.report.Period;
import io.muster.dispatcher.report.ReplaySample;
import io.muster.dispatcher.report.UsageCalculator;
import io.muster.policies.facts.JobRecord;
import io.muster.settings.FairShareSettings;
import io.muster.settings.PoolSettings;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The results of replaying a pool's real jobs under other settings, and the advice that follows.
 *
 * @param results the pool's own settings come first
 * @param advised the index of the advised result; 0 means no change
 * @param setting the text to paste into the settings file; null means no change
 */
public record WhatIf(
        Instant madeAt,
        List<PolicyResult> results,
        double measuredResponseSeconds,
        BigDecimal measuredCost,
        int advised,
        String advice,
        @Nullable String setting) {
    private static final List<Double> THRESHOLDS = List.of(0.0, 1.0, 2.0, 5.0, 10.0);

    private static final List<Double> WAIT_COSTS = List.of(0.1, 1.0, 10.0);

    /** Replays are off by a few percent, so a smaller gain may not be real. */
    private static final double MIN_GAIN_PERCENT = 5;

    static WhatIf of(ReplaySample sample, FairShareSettings sharing, UsageCalculator calculator, Period period) {
        PoolSettings pool = sample.pool();
        List<PolicyResult> results = sample.replay(sharing, THRESHOLDS, WAIT_COSTS);
        // A replay runs on until its last worker has been released.
        long end = sample.jobs().stream().mapToLong(JobRecord::endedAt).max().orElseThrow()
                + calculator.state().softState().poolStatus(pool.name()).idleTimeout()
                + sample.releaseDelay();
        Period replayed = new Period(
                sample.jobs().get(0).submission().at(), Math.min(end, Math.max(period.to(), calculator.now())));
        int best = IntStream.range(0, results.size())
                .filter(index ->
                        results.get(index).pareto() && results.get(index).cpe() >= MIN_GAIN_PERCENT)
                // A published policy would refuse what the jobs of a backfill pool may ask for.
                .filter(index -> pool.policy().isEarlyBinding()
                        || results.get(index).policy().equals(pool.policy().toString()))
                .boxed()
                .max(Comparator.comparingDouble(index -> results.get(index).cpe()))
                .orElse(0);
        PolicyResult advised = results.get(best);
        return new WhatIf(
                Micros.toInstant(calculator.now()),
                results,
                sample.jobs().stream()
                        .mapToDouble(job -> Micros.toSeconds(job.responseTime()))
                        .average()
                        .orElseThrow(),
                CostStatement.costOf(calculator, replayed, pool.name()::equals),
                best,
                best == 0
                        ? "Keep " + nameOf(advised)
                                + ": no other setting gains 5% in response and lease time taken together."
                        : adviceFor(advised),
                best == 0 ? null : settingFor(pool, advised));
    }

    private static String settingFor(PoolSettings pool, PolicyResult advised) {
        List<String> lines = new ArrayList<>(List.of("policy: " + advised.policy()));
        advised.settings().forEach((name, value) -> lines.add(name + ": " + value));
        if (pool.policy().isEarlyBinding() && advised.settings().containsKey("waitCost")) {
            lines.addAll(List.of("idleTimeout: auto", "alfThreshold: 0", "starvationLimit: off"));
        }
        return "pools:\n  " + pool.name() + ":\n    " + String.join("\n    ", lines);
    }

    private static String adviceFor(PolicyResult result) {
        return "Try " + nameOf(result) + ": these jobs would have been answered "
                + change(result.responseGainPercent(), "sooner", "later") + ", with "
                + change(result.leaseGainPercent(), "less", "more") + " leased time"
                + (result.shapes().isEmpty() ? "." : ", weighted by price.");
    }

    private static String nameOf(PolicyResult result) {
        String threshold = result.settings().get("alfThreshold");
        return result.policy()
                + (threshold == null
                        ? " with a wait cost of " + result.settings().get("waitCost")
                        : " with a threshold of " + threshold);
    }

    private static String change(double gainPercent, String better, String worse) {
        long percent = Math.round(Math.abs(gainPercent));
        return (percent == 0 ? "under 1" : percent) + "% " + (gainPercent >= 0 ? better : worse);
    }
}
