package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.SchedulerScenario.given;
import static io.muster.settings.PolicyName.BACKFILL;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.settings.PolicyName;
import io.muster.settings.RouteRule;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RouteBackfillTest {
    private static final int LONGEST_RUN = 20;

    @ParameterizedTest
    @EnumSource(RouteRule.class)
    void aLaterJobStartsOnlyIfItEndsInTimeOrFitsBesideTheBlockedOne(RouteRule rule) {
        SchedulerScenario scenario = onePool(BACKFILL, rule)
                .submit(routed("running", 2, 100))
                .submit(routed("wide", 4, 100))
                .after(3600 + 1)
                .submit(routed("long", 2, 9000), routed("beside", 1, 9000), routed("short", 2, 50))
                .expectRunning("running", "beside", "short");

        assertThat(scenario.jobs.get("short").lastAttempt().routedBecause())
                .endsWith("; it was backfilled ahead of job wide");
        scenario.finish("short").finish("running").expectRunning("wide", "beside");
    }

    @ParameterizedTest
    @EnumSource(
            value = PolicyName.class,
            names = {"AFCFS", "LJFS"})
    void theOtherPoliciesTakeNoJobAheadOfTheBlockedOne(PolicyName policy) {
        onePool(policy, RouteRule.FIRST_FREE)
                .submit(routed("running", 2, 100))
                .submit(routed("wide", 4, 100), routed("short", 1, 1))
                .expectRunning("running");
    }

    @Test
    void aJobIsAlsoProtectedInAPoolThatItWaitsForWithoutBeingQueuedThere() {
        given(pool(BACKFILL).named("a").fixedAt(2), pool(BACKFILL).named("b").fixedAt(2))
                .route(RouteRule.FIRST_FREE, null)
                .submit(routed("fills", 2, 9000), routed("running", 1, 100), routed("wide", 2, 100))
                .submit(routed("long", 1, 200), routed("short", 1, 50))
                .expectIn("b", "running", "short")
                .finish("short")
                .finish("running")
                .expectIn("b", "wide");
    }

    @Test
    void aRoutedJobFillsTheGapBeforeAPoolsOwnJob() {
        given(pool(BACKFILL).named("a").fixedAt(1), pool(BACKFILL).named("b").fixedAt(2))
                .route(RouteRule.FIRST_FREE, null)
                .submit(
                        job("a1", 1).pool("a"),
                        job("b1", 1, 100).pool("b"),
                        job("b2", 2).pool("b"))
                .submit(routed("long", 1, 200), routed("short", 1, 50))
                .expectIn("b", "b1", "short");
    }

    /** The gap in the first pool lasts only until the reserved worker comes free, after 600 s. */
    @Test
    void aRouteCountsOnTheEndOfAnAdvanceReservationAsThePoolDoes() {
        given(pool(BACKFILL).fixedAt(4), pool(BACKFILL).named("b").fixedAt(2))
                .route(RouteRule.FIRST_FREE, null)
                .then(ReservationFixtures.reserve(ReservationFixtures.reservation(1, 0, 600)))
                .submit(job("a1", 2, 5000), job("b1", 1, 5000).pool("b"))
                .submit(job("a2", 2, 100), job("a3", 2, 100), job("b2", 2).pool("b"))
                .submit(routed("long", 1, 9000), routed("short", 1, 1000))
                .expectIn("b", "b1", "short");
    }

    @Test
    void aGapInThePreferredPoolGoesBeforeRoomInTheNext() {
        given(
                        pool(BACKFILL).named("lab").fixedAt(3),
                        pool(BACKFILL).named("cloud").fixedAt(1))
                .route(RouteRule.FIRST_FREE, null)
                .submit(routed("running", 2, 100), routed("wide", 3, 100), routed("short", 1, 50))
                .expectIn("lab", "running", "short");
    }

    @Test
    void workersAreLeasedForABackfilledJob() {
        given(pool(BACKFILL).named("a").with("maxWorkers", 3), pool(BACKFILL).named("drained"))
                .route(RouteRule.FIRST_FREE, null)
                .then(scheduler -> scheduler.setDrained("drained", true))
                .submit(routed("running", 2, 100))
                .allUp()
                .submit(routed("wide", 3, 100), routed("short", 1, 50))
                .after(5)
                .allUp()
                .expectRunning("running", "short");
    }

    /** Narrow jobs of two queues keep coming, claim to take a second, and run for up to twenty. */
    @ParameterizedTest
    @EnumSource(RouteRule.class)
    void falseEstimatesDelayTheBlockedJobByAtMostFourOfTheLongestRuns(RouteRule rule) {
        SplittableRandom random = new SplittableRandom(rule.ordinal());
        SchedulerScenario scenario = given(
                        pool(BACKFILL).named("a").fixedAt(4).with("minWorkers", 4),
                        pool(BACKFILL).named("b").fixedAt(4).with("minWorkers", 4))
                .route(rule, rule == RouteRule.STALL ? Integer.valueOf(0) : null)
                .sharing("{sharing: {ageing: 1s}, queues: {default: {}, other: {}}}")
                .submit(job("a1", 1, 15).pool("a"), job("b1", 1, 15).pool("b"))
                .submit(routed("wide", 4, 10));
        Map<String, Integer> runTimes = new HashMap<>(Map.of("a1", 15, "b1", 15));

        for (int second = 1;
                second <= 4 * LONGEST_RUN && scenario.jobs.get("wide").state() == JobState.QUEUED;
                second++) {
            String id = "liar" + second;
            runTimes.put(id, random.nextInt(LONGEST_RUN / 2, LONGEST_RUN + 1));
            scenario.after(1).submit(routed(id, 1, 1).queue(second < 3 ? "default" : "other"));
            for (String running : scenario.in(JobState.RUNNING)) {
                long startedAt = scenario.jobs.get(running).lastAttempt().startedAt() / Micros.SECOND;
                if (second - startedAt >= runTimes.getOrDefault(running, LONGEST_RUN)) {
                    scenario.finish(running);
                }
            }
        }

        assertThat(scenario.jobs.get("liar1").lastAttempt().routedBecause()).contains("backfilled ahead of job wide");
        assertThat(scenario.jobs.get("wide").attempts()).isNotEmpty();
    }

    private static SchedulerScenario onePool(PolicyName policy, RouteRule rule) {
        return given(
                        pool(policy).named("a").fixedAt(5).with("minWorkers", 5),
                        pool(policy).named("drained"))
                .route(rule, null)
                .then(scheduler -> scheduler.setDrained("drained", true));
    }

    private static JobSpec.Builder routed(String id, int tasks, long seconds) {
        return job(id, tasks, seconds).name(id).pool("route");
    }
}
