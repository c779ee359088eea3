package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.SchedulerScenario.given;
import static io.muster.settings.PolicyName.AFCFS;
import static io.muster.settings.PolicyName.BACKFILL;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.Deadline;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.policies.status.PoolStatus.Reason;
import io.muster.settings.PolicyName;
import io.muster.settings.RouteRule;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RoutesTest {
    @ParameterizedTest
    @EnumSource(PolicyName.class)
    void aFullPoolDoesNotDelayALaterJobThatAnotherPoolCanRun(PolicyName policy) {
        given(pool(policy).named("a").fixedAt(1), pool(policy).named("b").fixedAt(1))
                .submit(job("running", 1).pool("a"), job("waiting", 1).pool("a"))
                .submit(job("later", 1).pool("b"))
                .expectRunning("running", "later");
    }

    @ParameterizedTest
    @EnumSource(PolicyName.class)
    void firstFreeFillsThePoolsInOrderAndThenTakesWhicheverComesFree(PolicyName policy) {
        SchedulerScenario scenario = given(
                        pool(policy).named("a").fixedAt(1),
                        pool(policy).named("b").fixedAt(1))
                .route(RouteRule.FIRST_FREE, null)
                .submit(singles(1, 4))
                .expectIn("a", "j1")
                .expectIn("b", "j2")
                .expectWait("j4", Reason.ROUTING, "in one of a, b")
                .finish("j2")
                .expectIn("b", "j3")
                .restart()
                .finish("j1")
                .expectIn("a", "j4");

        assertThat(scenario.jobs.get("j3").lastAttempt().routedBecause())
                .isEqualTo("route route (first-free) chose pool b: it is the first pool that had room");
    }

    @Test
    void stallKeepsItsBufferForThePreferredPoolAndSendsOnlyTheOverflowOn() {
        given(
                        pool(AFCFS).named("a").fixedAt(1),
                        pool(AFCFS).named("b").fixedAt(2),
                        pool(AFCFS).named("c").fixedAt(2))
                .route(RouteRule.STALL, 2)
                .submit(singles(1, 3))
                .expectRunning("j1")
                .submit(singles(4, 5))
                .expectIn("b", "j4", "j5")
                .submit(singles(6, 8))
                .expectIn("c", "j8")
                .expectWaiting("j2", "j3", "j6", "j7")
                .finish("j1")
                .expectIn("a", "j2");
    }

    /** r = 100 / 10, and q = 2 tasks / (110 s x 1 worker x 0.1 a second), so K = 10 x (1 - 0.18), which is 8. */
    @Test
    void theAutomaticBufferFollowsTheMeasuredRates() {
        measured(RouteRule.STALL)
                .submit(singles(3, 11))
                .expectRunning("j3")
                .submit(singles(12, 12))
                .expectIn("slow", "j12");
    }

    /**
     * The study's pools, with the fast one full throughout: 88 tasks of 1,000 s, and 16 of 11,000 s. So r = 11, and
     * q = 104 tasks / (264,000 s x 8 workers x 0.001 a second) = 0.049, which makes K 10.46.
     */
    @Test
    void inTheStudysModelTheAutomaticBufferHoldsTenTasks() {
        SchedulerScenario scenario = given(
                        pool(BACKFILL).named("fast").fixedAt(8).with("minWorkers", 8),
                        pool(BACKFILL).named("slow").fixedAt(16).with("minWorkers", 16))
                .route(RouteRule.STALL, null)
                .submit(singles(1, 104));
        for (int round = 0; round < 11; round++) {
            scenario.after(1000);
            scenario.in(JobState.RUNNING).stream()
                    .filter(id -> scenario.jobs.get(id).pool().equals("fast"))
                    .forEach(scenario::finish);
        }
        scenario.in(JobState.RUNNING).forEach(scenario::finish);

        scenario.expectWaiting()
                .submit(singles(105, 122))
                .expectIn("slow")
                .submit(singles(123, 123))
                .expectIn("slow", "j123");
    }

    @Test
    void earliestWaitsForTheFastPoolUntilItsBacklogTakesLongerThanTheSlowOne() {
        SchedulerScenario scenario = measured(RouteRule.EARLIEST)
                .submit(singles(3, 11))
                .expectRunning("j3")
                .submit(singles(12, 14));

        assertThat(scenario.in(JobState.RUNNING)).hasSize(2).containsAnyOf("j12", "j13");
    }

    @Test
    void earliestCountsTheLeaseDelay() {
        given(
                        pool(BACKFILL).named("cold").with("idleTimeout", 0),
                        pool(BACKFILL).named("warm").fixedAt(1).with("minWorkers", 1))
                .route(RouteRule.EARLIEST, null)
                .submit(job("lesson", 1).pool("cold"))
                .after(60)
                .allUp()
                .finish("lesson")
                .submit(job("quick", 1, 10).pool("route"), job("next", 1, 10).pool("route"))
                .expectIn("warm", "quick")
                .expectWorkers(1, 0);
    }

    @Test
    void aJobWhoseWorkerIsTakenAwayIsRoutedAgain() {
        given(
                        pool(BACKFILL).named("lab").with("provider", "external"),
                        pool(AFCFS).named("cloud"))
                .route(RouteRule.STALL, 10)
                .join("lab", "desk")
                .submit(singles(1, 1))
                .expectIn("lab", "j1")
                .lose("w-1")
                .allUp()
                .expectIn("cloud", "j1");
    }

    @ParameterizedTest
    @EnumSource(PolicyName.class)
    void aJobLeavesAPoolThatCannotLeaseOrIsDrained(PolicyName policy) {
        given(
                        pool(policy).named("spot"),
                        pool(policy).named("sure"),
                        pool(policy).named("last"))
                .route(RouteRule.FIRST_FREE, null)
                .submit(singles(1, 1))
                .refuse("w-1")
                .then(scheduler -> scheduler.setDrained("sure", true))
                .allUp()
                .expectIn("last", "j1");
    }

    @Test
    void aGangGoesOnlyToAPoolThatCanHoldItWholeAndHonourIt() {
        given(
                        pool(AFCFS).named("small").fixedAt(2),
                        pool(BACKFILL).named("large").fixedAt(4))
                .route(RouteRule.FIRST_FREE, null)
                .submit(
                        job("wide", 3).pool("route"),
                        job("meek", 1).pool("route").preemptible(true),
                        job("plain", 2).pool("route"))
                .expectIn("large", "wide", "meek")
                .expectIn("small", "plain")
                .submit(job("urgent", 1).pool("route").priority(1))
                .expectStopping("meek")
                .stop("meek")
                .expectIn("large", "wide", "urgent");
    }

    @Test
    void aJobWhoseDeadlineNoOpenPoolSupportsDoesNotHideAPlainJobOfTheSameWidth() {
        given(
                        pool(BACKFILL).named("drained").fixedAt(1),
                        pool(AFCFS).named("open").fixedAt(1))
                .route(RouteRule.FIRST_FREE, null)
                .then(scheduler -> scheduler.setDrained("drained", true))
                .submit(
                        job("late", 1, 100).pool("route").deadline(Deadline.after(Duration.ofSeconds(1))),
                        job("plain", 1).pool("route"))
                .expectIn("open", "plain");
    }

    @Test
    void aRoutedJobGetsItsTurnAmongAPoolsOwnBacklog() {
        given(pool(BACKFILL).named("a").fixedAt(1), pool(BACKFILL).named("b").fixedAt(1))
                .route(RouteRule.FIRST_FREE, null)
                .submit(job("a1", 1).pool("a"), job("b1", 1).pool("b"))
                .submit(singles(1, 2))
                .submit(job("a2", 1).pool("a"), job("b2", 1).pool("b"))
                .finish("a1")
                .expectIn("a", "j1")
                .finish("j1")
                .expectIn("a", "j2");
    }

    @Test
    void aJobWhoseWorkersWentToAnotherIsRoutedAgain() {
        given(
                        pool(BACKFILL).named("a").with("maxWorkers", 1),
                        pool(BACKFILL).named("b").fixedAt(1))
                .route(RouteRule.FIRST_FREE, null)
                .submit(singles(1, 1))
                .submit(job("urgent", 1).pool("a").priority(1))
                .allUp()
                .expectIn("a", "urgent")
                .expectIn("b", "j1");
    }

    @Test
    void aJobThatIsTooWideForAPoolDoesNotCloseItToTheRoute() {
        given(
                        pool(BACKFILL).named("lab").with("provider", "external"),
                        pool(AFCFS).named("cloud"))
                .route(RouteRule.FIRST_FREE, null)
                .join("lab", "desk")
                .submit(job("wide", 4).pool("lab"))
                .submit(singles(1, 1))
                .expectIn("lab", "j1");
    }

    private static SchedulerScenario measured(RouteRule rule) {
        return given(
                        pool(BACKFILL).named("fast").fixedAt(1).with("minWorkers", 1),
                        pool(BACKFILL).named("slow").fixedAt(1).with("minWorkers", 1))
                .route(rule, null)
                .submit(singles(1, 2))
                .after(10)
                .finish("j1")
                .after(90)
                .finish("j2")
                .restart();
    }

    private static JobSpec.Builder[] singles(int first, int last) {
        return IntStream.rangeClosed(first, last)
                .mapToObj(number -> job("j" + number, 1).pool("route"))
                .toArray(JobSpec.Builder[]::new);
    }
}
