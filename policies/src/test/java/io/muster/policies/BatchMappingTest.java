package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.many;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.SchedulerScenario.given;
import static io.muster.settings.PolicyName.BACKFILL;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.Deadline;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.policies.status.PoolStatus.Reason;
import io.muster.settings.PolicyName;
import io.muster.settings.RouteRule;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The rules min-min and max-min. A job takes 0.4 of its estimate in the pool "fast", and 1.6 of it in "slow". */
class BatchMappingTest {

    /** The fast pool would end them after 20, 42, 66, 92 and 120 s, and the slow one ends the last after 112 s. */
    @ParameterizedTest
    @EnumSource(PolicyName.class)
    void minMinMapsTheSoonestEndFirst(PolicyName policy) {
        SchedulerScenario scenario = measured(RouteRule.MIN_MIN, policy)
                .submit(routed(60), routed(70), routed(50), routed(65), routed(55))
                .expectIn("fast", "j50")
                .expectIn("slow", "j70")
                .expectWait("j60", Reason.ROUTING, "the jobs that would end soonest go first");

        assertThat(scenario.jobs.get("j50").lastAttempt().routedBecause())
                .isEqualTo("route route (min-min) chose pool fast: of 5 jobs left to map, its earliest end was the"
                        + " soonest, and it was expected to end soonest there: after 20s in fast, 1m20s in slow");
        scenario.after(20).finish("j50").expectIn("fast", "j55");
    }

    /** The fast pool gets 70, 65 and 60, until 78 s. Then 55 ends after 88 s in the slow pool, and 50 after 98 s. */
    @ParameterizedTest
    @EnumSource(PolicyName.class)
    void maxMinMapsTheLatestEndFirst(PolicyName policy) {
        measured(RouteRule.MAX_MIN, policy)
                .submit(routed(60), routed(70), routed(50), routed(65), routed(55))
                .expectIn("fast", "j70")
                .expectIn("slow", "j55")
                .after(28)
                .finish("j70")
                .expectIn("fast", "j65");
    }

    @Test
    void deadlinesAndPrioritiesGoBeforeTheMapping() {
        oneWorker()
                .submit(
                        routed(10),
                        routed(200).priority(1),
                        routed(100).priority(1),
                        routed(300).deadline(Deadline.after(Duration.ofHours(1))))
                .expectRunning("j300")
                .finish("j300")
                .expectRunning("j100")
                .finish("j100")
                .expectRunning("j200");
    }

    @Test
    void fairShareChoosesTheQueueAndTheMappingChoosesItsJob() {
        oneWorker()
                .submit(routed(5))
                .submit(routed(10), routed(300).queue("other"), routed(200).queue("other"))
                .after(5)
                .finish("j5")
                .expectRunning("j200");
    }

    @Test
    void aJobIsPassedOnlyByThoseThatCameWithinAnAgeingPeriod() {
        oneWorker()
                .submit(routed(5))
                .submit(routed(9000))
                .after(3599)
                .submit(routed(20))
                .after(1)
                .submit(routed(10))
                .finish("j5")
                .expectRunning("j20")
                .finish("j20")
                .expectRunning("j9000");
    }

    @Test
    void aJobThatHasWaitedForADayKeepsItsTurn() {
        oneWorker()
                .submit(routed(5))
                .submit(routed(9000), routed(10))
                .after(24 * 3600)
                .finish("j5")
                .expectRunning("j9000");
    }

    /** The fast pool's 400 workers end the first 1,000 jobs in three rounds, and the slow pool needs four for one. */
    @Test
    void aBacklogBeyondTheDepthDoesNotLeaveASlowPoolIdle() {
        SchedulerScenario scenario = withManyFastWorkers(RouteRule.MIN_MIN)
                .submit(many(1100, number -> routed(100).id("first" + number)))
                .expectIn("slow")
                .submit(many(1000, number -> routed(100).id("second" + number)));

        assertThat(scenario.in(JobState.RUNNING)).hasSize(401);
    }

    /** It plans the 400 jobs that start and 1,000 that wait, and the slow pool would end none of those sooner. */
    @Test
    void earliestHasTheSameDepth() {
        SchedulerScenario scenario = withManyFastWorkers(RouteRule.EARLIEST)
                .submit(many(2100, number -> routed(100).id("job" + number)));

        scenario.expectIn("slow", "job1400");
        assertThat(scenario.jobs.get("job1400").lastAttempt().routedBecause()).contains("the route's backlog");
    }

    private static SchedulerScenario withManyFastWorkers(RouteRule rule) {
        return measure(given(
                                pool(BACKFILL).named("fast").fixedAt(400).with("minWorkers", 400),
                                pool(BACKFILL).named("slow").fixedAt(1).with("minWorkers", 1))
                        .route(RouteRule.FIRST_FREE, null)
                        .submit(job("filler", 399).pool("fast")))
                .cancel("filler")
                .stop("filler")
                .route(rule, null);
    }

    private static SchedulerScenario oneWorker() {
        return given(pool(BACKFILL).named("a").fixedAt(1), pool(BACKFILL).named("drained"))
                .route(RouteRule.MIN_MIN, null)
                .sharing("queues: {default: {}, other: {}}")
                .then(scheduler -> scheduler.setDrained("drained", true));
    }

    private static SchedulerScenario measured(RouteRule rule, PolicyName policy) {
        return measure(given(
                                pool(policy).named("fast").fixedAt(1).with("minWorkers", 1),
                                pool(policy).named("slow").fixedAt(1).with("minWorkers", 1))
                        .route(RouteRule.FIRST_FREE, null))
                .route(rule, null);
    }

    private static SchedulerScenario measure(SchedulerScenario scenario) {
        return scenario.submit(
                        many(2, number -> routed(20).id("lesson" + number).name("lesson")))
                .after(10)
                .finish("lesson0")
                .after(30)
                .finish("lesson1");
    }

    /** Each job has a name of its own, so that no other's run time corrects its estimate. */
    private static JobSpec.Builder routed(int seconds) {
        return job("j" + seconds, 1, seconds).name("j" + seconds).pool("route");
    }
}
