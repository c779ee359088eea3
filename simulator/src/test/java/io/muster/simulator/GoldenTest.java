package io.muster.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.report.PolicyResult;
import io.muster.api.settings.PolicyName;
import io.muster.api.settings.PoolSettings;
import io.muster.simulator.trace.CsvTrace;
import io.muster.simulator.trace.JobsCsv;
import io.muster.simulator.trace.Trace;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GoldenTest {
    @ParameterizedTest
    @CsvSource({
        "tiny,     8, 10, 10,  5,   0,     990.000,     940.000",
        "steady, 120, 10, 60, 30,   0, 4891985.383, 4510901.608",
        "bursts,  64,  2, 60, 30, 120, 3563983.112, 3321436.771",
        "eager,  120,  0, 60, 30,  60, 3499691.077, 3511806.479"
    })
    void everyJobStartsWhenTheModelSays(
            String name,
            String maxWorkers,
            String threshold,
            long leaseDelay,
            long releaseDelay,
            String idleTimeout,
            double afcfsLease,
            double ljfsLease)
            throws IOException {
        Trace trace = CsvTrace.read(Path.of("src/test/resources/golden", name + ".csv"));
        PoolSettings pool = PoolSettings.of(
                "default", Map.of("maxWorkers", maxWorkers, "alfThreshold", threshold, "idleTimeout", idleTimeout));
        Delays delays = Delays.fixed(leaseDelay * Micros.SECOND, releaseDelay * Micros.SECOND);
        StringWriter written = new StringWriter();

        List<PolicyResult> results;
        try (JobsCsv jobs = new JobsCsv(written)) {
            results = Comparison.of(
                    null,
                    pool,
                    List.of(PolicyName.AFCFS, PolicyName.LJFS),
                    0,
                    each -> jobs.record(each, trace.jobs().iterator(), delays));
        }

        assertThat(written.toString().lines().toList())
                .isEqualTo(Files.readAllLines(Path.of("src/test/resources/golden", name + ".expected.csv")));
        assertThat(results)
                .extracting(result -> result.measures().leaseSeconds())
                .containsExactly(afcfsLease, ljfsLease);
    }
}
