package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.pool;
import static io.muster.settings.PolicyName.BACKFILL;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.policies.facts.Outcome;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Without faults, no gang is stopped for nothing, whatever the widths, shapes and orders. */
class TimeSlicePropertyTest {
    private static final int WORKERS = 6;

    static LongStream seeds() {
        return LongStream.range(0, 24);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void theJobForWhichAGangStopsThenStarts(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        SchedulerScenario scenario = SchedulerScenario.given(poolOf(seed)).sharing("queues: {q0: {weight: 3}}");
        int turns = 0;
        for (int step = 0; step < 60; step++) {
            List<String> running = scenario.in(JobState.RUNNING);
            if (step % 4 == 0) {
                scenario.submit(jobOf("j" + step, random));
            } else if (!running.isEmpty() && random.nextInt(5) == 0) {
                scenario.finish(running.get(random.nextInt(running.size())));
            }
            turns += completeTurns(scenario);
            turns += completeTurns(scenario.after(random.nextInt(100)));
        }
        assertThat(turns).isPositive();
    }

    /** Ends the stopping gangs one at a time. Returns how many jobs they were stopped for. */
    private static int completeTurns(SchedulerScenario scenario) {
        Set<String> promised = new HashSet<>();
        for (boolean anyStopped = true; anyStopped; ) {
            anyStopped = false;
            for (String id : scenario.allUp().in(JobState.RUNNING)) {
                Outcome outcome = scenario.jobs.get(id).lastAttempt().outcome();
                if (outcome != null) {
                    promised.add(outcome.message().replaceAll(".*: job (\\w+) .*", "$1"));
                    scenario.stop(id);
                    anyStopped = true;
                }
            }
        }
        assertThat(scenario.in(JobState.RUNNING)).containsAll(promised);
        return promised.size();
    }

    private static PoolBuilder poolOf(long seed) {
        PoolBuilder pool = pool(BACKFILL)
                .withAnyImage()
                .with("maxWorkers", WORKERS)
                .with("timeSlice", 100)
                .with("order", seed % 2 == 0 ? "arrival" : "shortest")
                .with("isolation", seed % 3 == 0 ? "queue" : "none");
        return seed % 4 < 2
                ? pool
                : pool.withShapes("spot: {cpu: 2, pricePerHour: 1, maxWorkers: 3}, full: {cpu: 2, pricePerHour: 2}");
    }

    private static JobSpec.Builder jobOf(String id, SplittableRandom random) {
        int tasks = random.nextInt(1, WORKERS + 1);
        return job(id, tasks, random.nextInt(50, 2000))
                .queue("q" + random.nextInt(3))
                .minTasks(random.nextInt(4) == 0 ? Integer.valueOf(random.nextInt(1, tasks + 1)) : null)
                .preemptible(random.nextInt(6) > 0)
                .checkpoint(true)
                .gracePeriod(Duration.ofHours(1));
    }
}
