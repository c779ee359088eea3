package io.muster.simulator;

import static io.muster.api.Micros.HOUR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.report.Measures;
import io.muster.settings.SettingsReader;
import io.muster.simulator.engine.Simulation;
import io.muster.simulator.engine.SimulationObserver;
import io.muster.simulator.workload.ProviderDelays;
import io.muster.simulator.workload.WorkloadJob;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each queue gets work in proportion to its weight, so all must end together if worker time follows the weights. */
class TimeSliceSimulationTest {
    private static final long HOURS_OF_POOL_PER_WEIGHT = 10;

    private final Map<String, Long> firstStarts = new HashMap<>();
    private final Map<String, Long> lastEnds = new HashMap<>();

    /** A queue is written as its weight, its number of jobs and their width. */
    @ParameterizedTest(name = "{0} workers, queues {1}")
    @CsvSource({
        "4, 3:1x4 1:1x4",
        "4, 3:3x4 1:2x4",
        "4, 1:1x4 1:4x1",
        "4, 3:4x1 1:1x4",
        "4, 1:4x1 3:2x2",
        "5, 3:4x1 1:4x1",
        "3, 1:3x1 1:3x1",
        "2, 1:1x2 2:1x2 3:1x2",
        "4, 1:4x1 2:2x2 4:1x4"
    })
    void workerTimeFollowsTheWeights(int workers, String queues) {
        List<WorkloadJob> jobs = new ArrayList<>();
        StringBuilder weights = new StringBuilder();
        long total = 0;
        for (String queue : queues.split(" ")) {
            int[] numbers = Arrays.stream(queue.split("[:x]"))
                    .mapToInt(Integer::parseInt)
                    .toArray();
            String name = "q" + jobs.size();
            long work = numbers[0] * HOURS_OF_POOL_PER_WEIGHT * HOUR;
            for (int job = 0; job < numbers[1]; job++) {
                jobs.add(gang(name, 0, work * workers / numbers[1] / numbers[2], numbers[2]));
            }
            weights.append(name + ": {weight: " + numbers[0] + "}, ");
            total += work;
        }

        simulate("maxWorkers: " + workers + ", timeSlice: 15m", weights.toString(), jobs);

        long together = total;
        assertThat(lastEnds.values()).allSatisfy(end -> assertThat(end).isCloseTo(together, withinPercentage(5)));
    }

    @Test
    void aQueueThatArrivesLateGetsItsShareAtOnceAndNoMore() {
        simulate(
                "maxWorkers: 4, timeSlice: 15m",
                "early: {weight: 3}, late: {}",
                List.of(gang("early", 0, 100 * HOUR, 4), gang("late", 50 * HOUR, 5 * HOUR, 4)));

        assertThat(firstStarts.get("late")).isEqualTo(50 * HOUR);
        assertThat(lastEnds.get("late") - 50 * HOUR).isCloseTo(20 * HOUR, withinPercentage(5));
    }

    @Test
    void slicesLowerMonotonyAndEachCostsASaveAndAResume() {
        List<WorkloadJob> jobs = List.of(gang("a", 0, 10 * HOUR, 1), gang("b", 0, HOUR / 2, 1));
        String pool = "maxWorkers: 1, simulated: {saveDelay: 20, resumeDelay: 40}";

        Measures whole = simulate(pool, "a: {}, b: {}", jobs);
        Measures sliced = simulate(pool + ", timeSlice: 1h", "a: {}, b: {}", jobs);

        assertThat(sliced.makespanSeconds() - whole.makespanSeconds()).isEqualTo(60);
        assertThat(sliced.maxWaitSeconds()).isEqualTo(3620);
        assertThat(sliced.monotony()).isLessThan(whole.monotony() / 4);
    }

    private Measures simulate(String pool, String queues, List<WorkloadJob> jobs) {
        String file = "{pools: {default: {policy: backfill, " + pool + "}}, queues: {" + queues + "}}";
        return Simulation.run(
                SettingsReader.readSchedulerSettings(file.getBytes(UTF_8)),
                "default",
                jobs,
                ProviderDelays.fixed(0, 0),
                new SimulationObserver() {
                    @Override
                    public void jobEnded(WorkloadJob job, Completion completion) {
                        firstStarts.merge(job.spec().queue(), completion.firstStart(), Math::min);
                        lastEnds.put(job.spec().queue(), completion.end());
                    }
                });
    }

    private static WorkloadJob gang(String queue, long submitTime, long runTime, int tasks) {
        JobSpec spec = JobSpec.builder(JobCommand.shell("work"))
                .queue(queue)
                .preemptible(true)
                .checkpoint(true)
                .build();
        return new WorkloadJob(queue, submitTime, runTime, tasks, spec);
    }
}
