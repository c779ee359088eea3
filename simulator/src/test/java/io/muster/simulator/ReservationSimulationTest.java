package io.muster.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.report.Measures;
import io.muster.settings.SettingsReader;
import io.muster.simulator.engine.Simulation;
import io.muster.simulator.engine.SimulationObserver;
import io.muster.simulator.workload.ProviderDelays;
import io.muster.simulator.workload.WorkloadJob;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReservationSimulationTest {
    private static final long HOUR = Micros.HOUR;

    private final Map<String, SimulationObserver.Completion> completions = new HashMap<>();

    private Measures simulate(String policy, String reservation, WorkloadJob... jobs) {
        String file = "pools: {default: {policy: " + policy
                + ", maxWorkers: 4, simulated: {leaseDelay: 60s, reservations: [{" + reservation + "}]}}}";
        return Simulation.run(
                SettingsReader.readSchedulerSettings(file.getBytes(UTF_8)),
                "default",
                List.of(jobs),
                ProviderDelays.fixed(0, 0),
                new SimulationObserver() {
                    @Override
                    public void jobEnded(WorkloadJob job, Completion completion) {
                        completions.put(job.id(), completion);
                    }
                });
    }

    @Test
    void theGangStartsOnTimeAlthoughAnEstimateLiesAndTheRestOfTheWindowIsUnused() {
        JobSpec demo = JobSpec.builder(JobCommand.shell("work")).queue("demo").build();
        Measures measures = simulate(
                "backfill",
                "queue: demo, workers: 4, from: 2h, for: 2h",
                new WorkloadJob("liar", 0, 3 * HOUR, 2).withEstimate(HOUR, null),
                new WorkloadJob("gang", 2 * HOUR, HOUR, 3, demo));
        assertThat(completions.get("gang").firstStart()).isEqualTo(2 * HOUR);
        assertThat(completions.get("liar").end()).isEqualTo(7 * HOUR);
        assertThat(measures.unusedReservationSeconds()).isEqualTo((4 * 2 - 3) * 3600.0);
        assertThat(measures.idleSeconds()).isGreaterThanOrEqualTo(measures.unusedReservationSeconds());
    }

    @Test
    void repeatsEndWithTheArrivalsSoThatEveryJobRuns() {
        simulate(
                "backfill",
                "maintenance: true, from: 1h, for: 10m, every: 1h",
                new WorkloadJob("endless", 0, HOUR, 1),
                new WorkloadJob("last", 5 * HOUR / 2, 1, 1));
        assertThat(completions.get("endless").firstStart()).isEqualTo(2 * HOUR + 11 * HOUR / 60);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "afcfs    | queue: q, workers: 1, from: 1h, for: 1h            | simulate with --policy backfill",
                "backfill | queue: q, workers: 5, from: 1h, for: 1h            | can have 4",
                "backfill | queue: q, from: 1h, for: 1h                        | must be at least 1",
                "backfill | workers: 1, from: 1h, for: 1h                      | or maintenance: true",
                "backfill | queue: q, workers: 1, from: 1h, for: 2h, every: 1h | shorter than the time between"
            })
    void aReservationThatCannotBeSimulatedIsRefused(String policy, String reservation, String cause) {
        assertThatThrownBy(() -> simulate(policy, reservation, new WorkloadJob("job", 0, 1, 1)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(cause);
    }
}
