package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.ReservationFixtures.limited;
import static io.muster.policies.ReservationFixtures.maintenance;
import static io.muster.policies.ReservationFixtures.reservation;
import static io.muster.policies.ReservationFixtures.reserve;
import static io.muster.policies.ReservationFixtures.statusOf;
import static io.muster.policies.SchedulerScenario.given;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobSpec;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.status.PoolStatus.Reason;
import io.muster.policies.status.ReservationStatus;
import io.muster.settings.PolicyName;
import io.muster.settings.RouteRule;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How a pool keeps an advance reservation. Each is for the queue "demo", and jobs have a grace period of 10 s. */
class AdvanceReservationsTest {
    private static SchedulerScenario fixed(int workers, ReservationRecord reservation) {
        return given(backfill().fixedAt(workers).with("minWorkers", workers)).then(reserve(reservation));
    }

    private static PoolBuilder backfill() {
        return pool(PolicyName.BACKFILL);
    }

    @Test
    void workersAreLeasedAheadKeptReplacedAndThenReleased() {
        SchedulerScenario scenario = given(backfill().with("maxWorkers", 8).with("idleTimeout", "1s"))
                .then(reserve(reservation(3, 1000, 600)))
                .after(989)
                .expectWorkers(0, 0)
                .after(1)
                .expectWorkers(0, 3)
                .after(2)
                .allUp();
        assertThat(statusOf(scenario).phase()).isEqualTo(ReservationStatus.Phase.WARMING);
        scenario.after(300).expectWorkers(3, 0).lose("w-1").expectWorkers(2, 1);
        assertThat(statusOf(scenario).problem()).isEqualTo("of its 3 workers, 2 are ready");
        scenario.allUp().restart().after(307).expectWorkers(3, 0).after(1).expectWorkers(0, 0);
    }

    @Test
    void aFailedLeaseIsReportedAndMadeAgain() {
        SchedulerScenario scenario = given(backfill().with("maxWorkers", 8))
                .then(reserve(reservation(1, 100, 600)))
                .after(90)
                .refuse("w-1");
        assertThat(statusOf(scenario).problem()).contains("0 are ready (quota exceeded)");
        assertThat(statusOf(scenario.after(60).allUp()).problem()).isNull();
    }

    @Test
    void onlyJobsThatEndInTimeGoBeforeIt() {
        fixed(4, reservation(4, 1000, 600))
                .submit(limited("late", 1, 991), job("unknown", 1), job("guess", 1, 2000))
                .submit(
                        limited("fits", 1, 990),
                        job("likely", 1, 500),
                        job("yields", 1).preemptible(true))
                .expectRunning("fits", "likely", "yields")
                .expectWait("late", Reason.RESERVED, "by its timeLimit and gracePeriod")
                .expectWait("guess", Reason.RESERVED, "it can start at 1970-01-01T00:26:40Z")
                .expectWait("unknown", Reason.RESERVED, "give the job a timeLimit");
    }

    @Test
    void longJobsShareOnlyTheUnreservedWorkersAndShortOnesPassThem() {
        fixed(4, reservation(2, 1000, 600))
                .submit(job("a", 1), job("b", 1), job("c", 2), limited("short", 2, 100))
                .expectRunning("a", "b", "short")
                .finish("short")
                .expectWait("c", Reason.RESERVED, "reservation r keeps 2 workers for queue demo")
                .submit(job("narrow", 1))
                .finish("a")
                .expectRunning("b")
                .finish("b")
                .expectRunning("c");
    }

    @Test
    void aJobWhoseEstimateLiesIsRequeuedEvenOnItsLastAttempt() {
        SchedulerScenario scenario = fixed(3, reservation(2, 1000, 600))
                .submit(job("beside", 1), job("liar", 2, 100).maxAttempts(1).gracePeriod(Duration.ofSeconds(10)))
                .submit(job("gang", 2).queue("demo").reservation("r"))
                .expectWait("gang", Reason.RESERVATION, "which begins at 1970-01-01T00:16:40Z")
                .after(989)
                .expectStopping()
                .after(1)
                .expectStopping("liar")
                .restart()
                .stop("liar")
                .after(10)
                .expectRunning("beside", "gang")
                .finish("gang")
                .after(600)
                .expectRunning("beside", "liar");
        assertThat(scenario.jobs.get("liar").attempts().get(0).outcome().message())
                .isEqualTo("requeued by reservation r");
    }

    @Test
    void noMoreGangsArePreemptedThanItNeeds() {
        fixed(4, reservation(1, 1000, 600))
                .submit(
                        job("wide", 3).preemptible(true).priority(1),
                        job("low", 1).preemptible(true))
                .after(999)
                .expectStopping("low");
    }

    @Test
    void aGangThatHasJustGotTheUnreservedWorkersIsNotTheOneToGo() {
        fixed(2, reservation(1, 1000, 600))
                .submit(job("earlier", 1).preemptible(true).gracePeriod(Duration.ofSeconds(1)))
                .after(972)
                .submit(job("later", 1).preemptible(true).gracePeriod(Duration.ofSeconds(30)))
                .expectStopping()
                .after(27)
                .expectStopping("earlier");
    }

    @Test
    void nobodyElseGetsItsWorkersByPreemptionOrGrowth() {
        fixed(4, reservation(3, 100, 6000))
                .after(100)
                .submit(
                        job("own", 2).queue("demo").preemptible(true),
                        job("elastic", 4).minTasks(1).preemptible(true).priority(9))
                .expectAttempt("elastic", 1, null)
                .submit(job("urgent", 1).priority(5))
                .after(3000)
                .expectRunning("own", "elastic")
                .expectStopping()
                .expectWait("urgent", Reason.RESERVED, "keeps 3 workers for queue demo");
    }

    @Test
    void aWideJobOfAnotherQueueDoesNotKeepTheQueueFromItsWorkers() {
        fixed(6, reservation(2, 100, 600))
                .submit(job("running", 3), job("wide", 4))
                .after(100)
                .submit(job("own", 2).queue("demo"))
                .expectRunning("running", "own")
                .after(1000)
                .expectStopping();
    }

    @Test
    void aJobThatNamesItGoesBeforeItsQueuesBacklogAndMayAddUnreservedWorkers() {
        fixed(4, reservation(3, 100, 600))
                .after(100)
                .submit(job("first", 2).queue("demo"))
                .submit(
                        job("gang", 3).queue("demo").reservation("r"),
                        job("backlog", 1).queue("demo"))
                .expectRunning("first")
                .submit(job("wider", 4).queue("demo"))
                .cancel("backlog")
                .finish("first")
                .expectRunning("gang")
                .finish("gang")
                .expectRunning("wider");
    }

    @Test
    void aJobThatNamesItIsCancelledOnceItIsOverOrCancelled() {
        SchedulerScenario scenario = fixed(1, reservation(1, 100, 600))
                .submit(
                        job("runs", 1).queue("demo").reservation("r"),
                        job("left", 1).queue("demo").reservation("r"))
                .submit(
                        job("next", 1).after(List.of("left")),
                        job("stranger", 1).reservation("r"))
                .after(700)
                .expectRunning("runs")
                .expectWaiting();
        assertThat(scenario.jobs.get("left").outcome().message())
                .endsWith("reservation r of pool default, which is over");
        assertThat(scenario.jobs.get("stranger").outcome().message()).contains("is not for queue default");
        scenario.finish("runs")
                .then(reserve(reservation(1, 2000, 600)))
                .submit(job("later", 1).queue("demo").reservation("r"))
                .then(scheduler -> scheduler.reservations().cancel("r"));
        assertThat(scenario.jobs.get("later").outcome().message()).endsWith("which was cancelled");
    }

    @Test
    void itsQueuesJobsRunOnIntoTheNextWindowOfARepeatingOne() {
        ReservedTimes hourly =
                new ReservedTimes(100 * Micros.SECOND, 600 * Micros.SECOND, Micros.HOUR, Micros.NEVER, null);
        fixed(2, reservation(2, 1, 1).withTimes(hourly))
                .submit(job("own", 1).queue("demo"), job("endless", 1), limited("between", 2, 2000))
                .expectRunning()
                .after(100)
                .expectRunning("own")
                .after(600)
                .expectRunning("own")
                .finish("own")
                .expectRunning("between")
                .finish("between")
                .after(3000)
                .submit(job("again", 2).queue("demo"))
                .after(7200)
                .expectRunning("again")
                .expectStopping();
    }

    @Test
    void aJobThatWaitsForAWindowToPassNeitherIdlesThePoolNorLosesItsTurn() {
        fixed(4, reservation(2, 1000, 600))
                .submit(limited("running", 1, 5000), limited("wide", 4, 900))
                .after(200)
                .submit(limited("short", 3, 500))
                .expectRunning("running", "short")
                .finish("short")
                .after(1400)
                .submit(limited("long", 1, 9000))
                .finish("running")
                .expectRunning("wide");
    }

    @Test
    void workersOfAnotherImageMakeWayInTime() {
        given(backfill().withAnyImage().with("maxWorkers", 2))
                .submit(job("other", 2).image("other").preemptible(true).gracePeriod(Duration.ofSeconds(10)))
                .after(60)
                .allUp()
                .then(reserve(reservation(2, 1000, 600)))
                .after(799)
                .expectStopping()
                .after(1)
                .expectStopping("other")
                .after(10)
                .stop("other")
                .expectImages("own", "own");
    }

    @Test
    void maintenanceEmptiesThePoolInSpiteOfItsMinimum() {
        fixed(3, maintenance(ReservationRecord.WHOLE_POOL, 100, 600))
                .after(100)
                .expectWorkers(0, 0)
                .submit(limited("waits", 1, 10))
                .expectWait("waits", Reason.RESERVED, "maintenance window r closes 3 workers")
                .after(599)
                .expectWorkers(0, 0)
                .after(1)
                .allUp()
                .expectRunning("waits");
    }

    @Test
    void aPreemptorDoesNotTakeAMachineThatIsClosed() {
        given(backfill().with("provider", "external"))
                .join("default", "a")
                .join("default", "b")
                .then(reserve(maintenance(1, 0, 600)))
                .submit(job("low", 1).preemptible(true))
                .submit(job("urgent", 1).priority(5))
                .expectRunning("low")
                .stop("low")
                .expectRunning("urgent");
    }

    @Test
    void maintenanceOfOneShapeLeavesTheOthersOpen() {
        ReservationRecord small = ReservationRecord.of(
                "r",
                "default",
                "small",
                ReservationRecord.WHOLE_POOL,
                null,
                ReservedTimes.once(0, Micros.HOUR),
                "ada",
                0);
        given(
                        backfill()
                                .with("maxWorkers", 2)
                                .withShapes(
                                        "small: {cpu: 1, memory: 1Gi, pricePerHour: 1}, large: {cpu: 4, memory: 4Gi, pricePerHour: 2}"))
                .then(reserve(small))
                .submit(job("a", 2))
                .expectShapes("large", "large");
    }

    @Test
    void aRouteSendsALongJobElsewhere() {
        given(backfill().fixedAt(2), backfill().named("second").fixedAt(2))
                .route(RouteRule.values()[0], null)
                .then(reserve(reservation(2, 1000, 600)))
                .submit(job("long", 1).pool("route"))
                .submit(limited("short", 2, 100).pool("route"))
                .expectIn("second", "long")
                .expectIn("default", "short");
    }

    @Test
    void longJobsAtARouteDoNotHideAShortOne() {
        given(backfill().fixedAt(2), backfill().named("narrow").fixedAt(1))
                .route(RouteRule.values()[0], null)
                .submit(
                        limited("running", 2, 50),
                        job("long", 2).pool("route"),
                        job("longer", 2).pool("route"))
                .then(reserve(reservation(1, 1000, 600)))
                .submit(limited("short", 2, 100).pool("route"))
                .finish("running")
                .expectWait("longer", Reason.RESERVED, "give the job a timeLimit")
                .expectRunning("short")
                .finish("short")
                .after(1600)
                .allUp()
                .expectRunning("long");
    }

    @Test
    void aDeadlineIsJudgedWithTheWindowsInMind() {
        SchedulerScenario scenario = given(backfill().fixedAt(2))
                .sharing("queues: {default: {whenLate: refuse}, demo: {whenLate: refuse}}")
                .then(reserve(reservation(2, 100, 3600)));
        JobSpec.Builder urgent = limited("urgent", 2, 600).deadline(Deadline.after(Duration.ofMinutes(20)));
        assertThat(scenario.deadlineRefusal(urgent)).get().asString().contains("cannot meet its deadline");
        assertThat(scenario.deadlineRefusal(urgent.queue("demo"))).isEmpty();
    }

    @Test
    void aReloadThatBreaksItIsReported() {
        SchedulerScenario scenario = fixed(4, reservation(4, 100, 600));
        assertThat(statusOf(scenario.restartWith(backfill().with("maxWorkers", 2)))
                        .problem())
                .isEqualTo("it needs 4 workers, but pool default can have 2");
        assertThat(statusOf(scenario.restartWith(pool(PolicyName.AFCFS))).problem())
                .contains("needs policy backfill");
        assertThat(statusOf(scenario.restartWith(backfill()).sharing("queues: {other: {}}"))
                        .problem())
                .isEqualTo("there is no queue 'demo'");
    }
}
