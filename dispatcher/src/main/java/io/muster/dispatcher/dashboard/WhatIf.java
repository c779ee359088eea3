package io.muster.dispatcher.dashboard;

import io.muster.api.Micros;
import io.muster.api.report.PolicyResult;
import io.muster.api.settings.PoolSettings;
import io.muster.dispatcher.report.Period;
import io.muster.dispatcher.report.Sample;
import io.muster.dispatcher.report.Spending;
import io.muster.dispatcher.report.Statement;
import io.muster.policies.facts.JobRecord;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A pool's real jobs replayed under other settings, and what to make of that.
 *
 * @param results the pool's own settings first
 * @param advised the index of the result to change to; 0 to stay
 * @param setting to paste into the settings file; null to stay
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

    /** Replays are off by a few percent, so a smaller gain may be none. */
    private static final double LEAST_GAIN_PERCENT = 5;

    static WhatIf of(Sample sample, Spending spending, Period period) {
        PoolSettings pool = sample.pool();
        List<PolicyResult> results = sample.replay(THRESHOLDS);
        // A replay runs on until its last worker has been released.
        long end = sample.jobs().stream().mapToLong(JobRecord::endedAt).max().orElseThrow()
                + Micros.of(pool.idleTimeout())
                + sample.releaseDelay();
        Period replayed = new Period(
                sample.jobs().get(0).submission().at(), Math.min(end, Math.max(period.to(), spending.now())));
        int best = IntStream.range(0, results.size())
                .filter(index ->
                        results.get(index).pareto() && results.get(index).cpe() >= LEAST_GAIN_PERCENT)
                .boxed()
                .max(Comparator.comparingDouble(index -> results.get(index).cpe()))
                .orElse(0);
        PolicyResult advised = results.get(best);
        return new WhatIf(
                Micros.toInstant(spending.now()),
                results,
                sample.jobs().stream()
                        .mapToDouble(job -> Micros.toSeconds(
                                job.endedAt() - job.submission().at()))
                        .average()
                        .orElseThrow(),
                Statement.costOf(spending, replayed, pool.name()::equals),
                best,
                best == 0
                        ? "Keep " + nameOf(advised)
                                + ": no other setting gains 5% in response and lease time taken together."
                        : adviceFor(advised),
                best == 0
                        ? null
                        : "pools:\n  %s:\n    policy: %s\n    alfThreshold: %s"
                                .formatted(
                                        pool.name(),
                                        advised.policy(),
                                        advised.settings().get("alfThreshold")));
    }

    private static String adviceFor(PolicyResult result) {
        return "Try " + nameOf(result) + ": these jobs would have been answered "
                + change(result.responseGainPercent(), "sooner", "later") + ", with "
                + change(result.leaseGainPercent(), "less", "more") + " leased time.";
    }

    private static String nameOf(PolicyResult result) {
        return result.policy() + " with a threshold of " + result.settings().get("alfThreshold");
    }

    private static String change(double gainPercent, String better, String worse) {
        long percent = Math.round(Math.abs(gainPercent));
        return (percent == 0 ? "under 1" : percent) + "% " + (gainPercent >= 0 ? better : worse);
    }
}
