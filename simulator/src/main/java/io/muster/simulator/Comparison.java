package io.muster.simulator;

import io.muster.api.Micros;
import io.muster.api.report.Measures;
import io.muster.api.report.PolicyResult;
import io.muster.api.settings.PolicyName;
import io.muster.api.settings.PoolSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sets policies' measures on the same jobs against the first of them. */
public final class Comparison {
    private Comparison() {}

    /**
     * One row for each policy.
     *
     * @param poolName what the rows say that they are about, if anything
     * @param run simulates the pool as it is given
     */
    public static List<PolicyResult> of(
            @Nullable String poolName,
            PoolSettings pool,
            List<PolicyName> policies,
            long leaseDelay,
            Function<PoolSettings, Measures> run) {
        List<PolicyResult> results = new ArrayList<>();
        for (PolicyName policy : policies) {
            Measures measures = run.apply(pool.withPolicy(policy));
            Measures baseline = results.isEmpty() ? measures : results.get(0).measures();
            double responseGain = gainPercent(baseline.meanResponseSeconds(), measures.meanResponseSeconds());
            double leaseGain = gainPercent(baseline.leaseSeconds(), measures.leaseSeconds());
            results.add(new PolicyResult(
                    poolName,
                    policy.toString(),
                    measures,
                    responseGain + leaseGain,
                    responseGain,
                    leaseGain,
                    Micros.toSeconds(leaseDelay),
                    pool.pricePerHour()));
        }
        return List.copyOf(results);
    }

    private static double gainPercent(double baseline, double other) {
        return baseline == 0 ? 0 : 100 * (baseline - other) / baseline;
    }
}
