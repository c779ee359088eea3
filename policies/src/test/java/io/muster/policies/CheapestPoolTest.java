package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.many;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.Fixtures.resources;
import static io.muster.policies.SchedulerScenario.given;
import static io.muster.settings.PolicyName.BACKFILL;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.Deadline;
import io.muster.api.job.JobSpec;
import io.muster.policies.status.PoolStatus.Reason;
import io.muster.settings.RouteRule;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class CheapestPoolTest {

    @Test
    void withoutADeadlineAJobWaitsForTheCheapestPoolHoweverLongThatTakes() {
        SchedulerScenario scenario = dearAndCheap()
                .submit(routed("first", 3600), routed("second", 60), routed("third", 60))
                .after(86_400)
                .expectRunning("first")
                .expectWait("third", Reason.ROUTING, "it waits for the cheapest pool");

        assertThat(because(scenario, "first"))
                .isEqualTo("route route (cheapest) chose pool cheap: it was expected to cost least there: a cost of 10"
                        + " and an end after 1h in dear, a cost of 1 and an end after 1h in cheap");
    }

    @Test
    void onlyTheJobsThatWouldBeLateGoToTheDearPool() {
        dearAndCheap()
                .submit(routed("running", 100))
                .submit(due("waits", 100, 250), due("late", 100, 260), due("patient", 100, 1000))
                .expectIn("dear", "late")
                .restart()
                .after(100)
                .finish("running")
                .expectIn("cheap", "waits");
    }

    /** It needs 100 s in the dear pool, and keeps a margin of a tenth and a second. */
    @Test
    void aJobLeavesInTimeIfTheCheapPoolDoesNotComeFreeAsExpected() {
        SchedulerScenario scenario = dearAndCheap()
                .submit(job("overruns", 1, 10).pool("cheap").timeLimit(Duration.ofSeconds(890)))
                .submit(due("waits", 100, 1000))
                .after(888)
                .expectWaiting("waits")
                .after(1)
                .expectIn("dear", "waits");

        assertThat(because(scenario, "waits"))
                .contains("with 1m51s to its deadline, it could not risk waiting for a cheaper pool");
    }

    @Test
    void jobsThatNeedTheSameDearWorkerDoNotAllWaitForTheirLastMoment() {
        dearAndCheap()
                .submit(job("overruns", 1, 100).pool("cheap"))
                .submit(many(3, number -> due("j" + number, 100, 1000)))
                .expectRunning("overruns")
                .after(700)
                .expectIn("dear", "j0");
    }

    @Test
    void aJobThatIsLateEverywhereGoesWhereItEndsFirst() {
        SchedulerScenario scenario = dearAndCheap()
                .submit(routed("running", 100))
                .submit(due("hopeless", 100, 50))
                .expectIn("dear", "hopeless");

        assertThat(because(scenario, "hopeless")).contains("no pool was expected to meet its deadline");
    }

    @Test
    void aDeadlineThatIsOnlyReportedBuysNothing() {
        dearAndCheap()
                .sharing("queues: {default: {promoteDeadlines: false}}")
                .submit(routed("running", 100))
                .submit(due("late", 100, 150))
                .expectWaiting("late");
    }

    @Test
    void aPoolThatIsMeasuredToBeSlowCanCostMoreThanADearOne() {
        measured(20).submit(routed("next", 100)).expectIn("dear", "next");
        measured(5).submit(routed("next", 100)).expectIn("cheap", "next");
    }

    @Test
    void aJobAvoidsAPoolInWhichItWouldReachItsTimeLimit() {
        measured(5)
                .submit(routed("next", 100).timeLimit(Duration.ofSeconds(120)))
                .expectIn("dear", "next");
    }

    @Test
    void theMinimumBilledTimeCountsUnlessABacklogSharesIt() {
        SchedulerScenario scenario = given(
                        priced("dear", 10),
                        pool(BACKFILL)
                                .named("cheap")
                                .with("maxWorkers", 1)
                                .with("pricePerHour", 1)
                                .with("minimumBilled", "1h"))
                .route(RouteRule.CHEAPEST, null)
                .submit(routed("brief", 60))
                .expectIn("dear", "brief")
                .cancel("brief")
                .stop("brief");

        scenario.submit(many(10, number -> routed("j" + number, 60)))
                .allUp()
                .expectIn("cheap", "j0")
                .expectIn("dear");
    }

    /** A lease takes 500 s, so the job costs 530 s at 1 in the cheap pool, and 30 s at 10 on the warm worker. */
    @Test
    void theLeaseOverheadCounts() {
        given(
                        priced("dear", 10),
                        pool(BACKFILL).named("cheap").with("pricePerHour", 1).with("idleTimeout", 0))
                .route(RouteRule.CHEAPEST, null)
                .submit(job("lesson", 1).pool("cheap"))
                .after(500)
                .allUp()
                .finish("lesson")
                .submit(routed("brief", 30))
                .expectIn("dear", "brief")
                .submit(routed("long", 3000))
                .allUp()
                .expectIn("cheap", "long");
    }

    @Test
    void thePriceIsThatOfTheShapeWhichTheJobWouldGet() {
        given(
                        pool(BACKFILL)
                                .named("shaped")
                                .withShapes("small: {cpu: 1, pricePerHour: 1}, large: {cpu: 8, pricePerHour: 8}"),
                        pool(BACKFILL).named("flat").withShapes("only: {cpu: 8, pricePerHour: 4}"))
                .route(RouteRule.CHEAPEST, null)
                .submit(routed("small", 60), routed("large", 60).resources(resources("cpu: 8")))
                .allUp()
                .expectIn("shaped", "small")
                .expectIn("flat", "large");
    }

    @Test
    void poolsOfAboutTheSamePriceShareTheJobs() {
        given(priced("a", 1), priced("b", 1.04))
                .route(RouteRule.CHEAPEST, null)
                .submit(routed("first", 60), routed("second", 60))
                .expectIn("b", "second");
    }

    @Test
    void aCheapPoolWithoutMachinesIsPassedOver() {
        given(priced("dear", 10), pool(BACKFILL).named("lab").with("provider", "external"))
                .route(RouteRule.CHEAPEST, null)
                .submit(routed("first", 60), routed("second", 60))
                .expectIn("dear", "first")
                .join("lab", "desk")
                .expectIn("lab", "second");
    }

    @Test
    void aDeepBacklogForTheCheapPoolDoesNotHideAJobThatOnlyTheDearOneCanRun() {
        given(priced("cheap", 1), priced("dear", 10).fixedAt(2))
                .route(RouteRule.CHEAPEST, null)
                .submit(many(1100, number -> routed("j" + number, 60)))
                .submit(routed("wide", 60).tasks(2))
                .expectIn("dear", "wide");
    }

    @Test
    void aQueueRefusesAJobThatNoPoolWouldEndInTimeOrThatWouldMakeAnotherLate() {
        SchedulerScenario scenario = dearAndCheap()
                .sharing("queues: {default: {whenLate: refuse}}")
                .submit(job("a", 1, 1000).pool("cheap"), job("b", 1, 100).pool("dear"))
                .submit(due("waits", 100, 250));

        assertThat(scenario.deadlineRefusal(due("fits", 100, 300))).isEmpty();
        assertThat(scenario.deadlineRefusal(due("late", 100, 290)).orElseThrow())
                .startsWith("job late cannot meet its deadline: even in the soonest pool of route route, it is"
                        + " expected to end 11s after");
        assertThat(scenario.deadlineRefusal(due("pushes", 100, 210)).orElseThrow())
                .startsWith("job pushes would make job waits miss its deadline");
        assertThat(scenario.deadlineRefusal(due("wide", 1, 9000).tasks(2)).orElseThrow())
                .endsWith("no pool of route route could run it now");
        scenario.after(100).finish("b").expectIn("dear", "waits");
    }

    /** The cheap pool has taken this many times as long as the dear one, which costs ten times as much. */
    private static SchedulerScenario measured(int slowdown) {
        return dearAndCheap()
                .route(RouteRule.FIRST_FREE, null)
                .submit(many(2, number -> routed("lesson" + number, 10).name("lesson")))
                .after(10)
                .finish("lesson0")
                .after(10L * (slowdown - 1))
                .finish("lesson1")
                .route(RouteRule.CHEAPEST, null);
    }

    private static SchedulerScenario dearAndCheap() {
        return given(priced("dear", 10), priced("cheap", 1)).route(RouteRule.CHEAPEST, null);
    }

    private static PoolBuilder priced(String name, double price) {
        return pool(BACKFILL).named(name).fixedAt(1).with("minWorkers", 1).with("pricePerHour", price);
    }

    private static JobSpec.Builder routed(String id, long seconds) {
        return job(id, 1, seconds).name(id).pool("route");
    }

    private static JobSpec.Builder due(String id, long seconds, long deadline) {
        return routed(id, seconds).deadline(Deadline.after(Duration.ofSeconds(deadline)));
    }

    private static String because(SchedulerScenario scenario, String id) {
        return scenario.jobs.get(id).lastAttempt().routedBecause();
    }
}
