package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.ReservationFixtures.reserve;
import static io.muster.policies.ReservationFixtures.times;
import static io.muster.policies.SchedulerScenario.given;
import static io.muster.settings.PolicyName.BACKFILL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.job.Deadline;
import io.muster.api.job.JobSpec;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.ReservationRecord;
import io.muster.settings.RouteRule;
import io.muster.settings.SettingsReader;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A gang of two begins in the pool "dear", which its route prefers. A worker costs 3 an hour there, and 1 in "cheap". */
class MigrationTest {
    private static final int HOUR = 3600;

    /** Twice the default grace period. */
    private static final int EARLIEST = 60;

    @Test
    void theGangStopsOnlyOnceItsNewWorkersAreReadyAndSaysWhatItSaves() {
        SchedulerScenario scenario = running(gang(), dear(), cheap())
                .after(EARLIEST - 1)
                .expectWorkers(2, 0)
                .after(1)
                .expectWorkers(2, 2)
                .after(10)
                .expectStopping()
                .allUp()
                .expectStopping("a")
                .after(20)
                .stop("a")
                .expectIn("cheap", "a")
                .expectReady("w-3", "w-4");

        Outcome outcome = scenario.jobs.get("a").attempts().get(0).outcome();
        // It stays 3,530 s at 6 an hour, or else 30 s at 6 and 3,590 s at 2.
        assertThat(outcome.message()).isEqualTo("stopped to move to pool cheap, which is expected to cost 3.84 less");
        assertThat(outcome.reason()).isEqualTo(Outcome.Reason.PREEMPTED);
    }

    @Test
    void aMoveUsesNoAttemptAndSurvivesARestart() {
        running(gang().maxAttempts(2).retries(1), dear(), cheap())
                .after(EARLIEST)
                .allUp()
                .restart()
                .stop("a")
                .allUp()
                .expectIn("cheap", "a")
                .exit("a", 0, 1)
                .stop("a")
                .expectWaiting("a");
    }

    @Test
    void itIsOffUnlessTheRouteAsks() {
        expectNoMove(given(dear(), cheap())
                .route(RouteRule.FIRST_FREE, null)
                .submit(gang())
                .allUp());
    }

    @Test
    void aJobStaysWithoutACheckpointAnEstimateOrARoute() {
        expectNoMove(running(gang().checkpoint(false), dear(), cheap()));
        expectNoMove(running(gang().preemptible(false), dear(), cheap()));
        expectNoMove(running(gang().estimate(null), dear(), cheap()));
        expectNoMove(running(gang().pool("dear"), dear(), cheap()));
    }

    @Test
    void aJobStaysIfTheMoveCostsMoreThanItSaves() {
        expectNoMove(running(gang().estimate(Duration.ofSeconds(120)), dear(), cheap()));
        expectNoMove(running(gang(), dear(), cheap().with("pricePerHour", 2.95)));
        expectNoMove(running(gang(), dear().with("minimumBilled", "1h"), cheap()));
        expectNoMove(running(gang(), dear(), cheap().with("minimumBilled", "4h")));
        expectNoMove(running(gang(), dear().with("minWorkers", 2), cheap()));
    }

    @Test
    void theShapesPricesCount() {
        PoolBuilder shaped = pool(BACKFILL)
                .named("cheap")
                .withShapes("tiny: {cpu: 1, pricePerHour: 0.1}, large: {cpu: 4, pricePerHour: 5}");
        JobSpec.Builder large = gang().resources(Fixtures.resources("cpu: 4"));

        expectNoMove(running(large, dear(), shaped));
        running(gang(), dear(), shaped).after(EARLIEST).allUp().stop("a").expectAttempt("a", 2, "tiny");
    }

    @Test
    void aPoolThatIsMeasuredToBeTooSlowGetsNoGang() {
        expectNoMove(measured(4).submit(gang()).allUp());
        measured(2).submit(gang()).allUp().after(EARLIEST).allUp().expectStopping("a");
    }

    @Test
    void aJobMovesOnlyIfItSafelyMeetsItsDeadline() {
        JobSpec.Builder relaxed = gang().deadline(Deadline.after(Duration.ofHours(4)));

        expectNoMove(running(relaxed, dear(), cheap()));
        measured(2)
                .submit(gang().deadline(Deadline.after(Duration.ofMinutes(150))))
                .allUp()
                .after(EARLIEST)
                .expectWorkers(2, 0);
        measured(2).submit(relaxed).allUp().after(EARLIEST).allUp().expectStopping("a");
    }

    @Test
    void aWaitingJobGetsTheWorkersThatWereLeasedForAMove() {
        running(gang(), dear(), cheap())
                .after(EARLIEST)
                .submit(job("b", 2).pool("cheap"))
                .allUp()
                .expectIn("cheap", "b")
                .expectStopping()
                .finish("b")
                .expectStopping("a");
    }

    @Test
    void aJobStaysWhileAnotherWaitsForItsWorkersOrItsQuota() {
        expectNoMove(running(gang(), dear(), cheap()).submit(job("b", 2).pool("dear")));
        expectNoMove(running(gang(), dear(), cheap())
                .sharing("queues: {default: {maxWorkers: 2}}")
                .submit(job("b", 2).pool("cheap")));
    }

    @Test
    void aJobStaysIfTheLeaseFails() {
        running(gang(), dear(), cheap())
                .after(EARLIEST)
                .refuse("w-3", "w-4")
                .expectWorkers(2, 0)
                .expectStopping();
    }

    @Test
    void aGangStaysOnceItHasLostTheWorkerOfAFinishedTask() {
        running(gang(), dear(), cheap())
                .exit("a", 0, 0)
                .lose("w-1")
                .restart()
                .after(HOUR / 2)
                .expectWorkers(1, 0)
                .expectStopping();
    }

    @Test
    void aGangStaysOnTheWorkersThatAreReservedForItsQueueUntilTheWindowEnds() {
        SchedulerScenario scenario = given(dear(), cheap())
                .migratingRoute()
                .then(reserve(reservationIn("dear", "demo", 60, HOUR / 2 + 1)))
                .after(55)
                .allUp()
                .after(5)
                .submit(gang().queue("demo"));

        expectNoMove(scenario);
        scenario.after(1).allUp().expectStopping("a");
    }

    /** A window at 100 s is too near for the gang to start again, and one at half an hour would preempt it. */
    @Test
    void aGangMovesOnlyWhereNoWindowLacksRoomForItBeforeItEnds() {
        besideMaintenanceAt(100).expectWorkers(4, 0).expectStopping();
        besideMaintenanceAt(HOUR / 2).expectWorkers(4, 0).expectStopping();
        besideMaintenanceAt(2 * HOUR).expectStopping("a");
    }

    @Test
    void aRouteOfEarlyBindingPoolsIsRefused() {
        byte[] file =
                "{pools: {a: {policy: backfill}, b: {policy: afcfs}}, routes: {r: {pools: [a, b], migrate: true}}}"
                        .getBytes(UTF_8);

        assertThatThrownBy(() -> SettingsReader.readSchedulerSettings(file))
                .hasMessageContaining("migrate")
                .hasMessageContaining("needs two pools with policy backfill");
    }

    /** Half of the cheap pool is busy, and a maintenance window takes the other half. */
    private static SchedulerScenario besideMaintenanceAt(long from) {
        return running(gang(), dear(), cheap().with("maxWorkers", 4))
                .submit(job("busy", 2, 10 * HOUR).pool("cheap"))
                .allUp()
                .then(reserve(reservationIn("cheap", null, from, HOUR)))
                .after(EARLIEST)
                .allUp();
    }

    private static ReservationRecord reservationIn(String pool, String queue, long from, long seconds) {
        return ReservationRecord.of("r", pool, null, 2, queue, times(from, seconds), "ada", 0);
    }

    private static void expectNoMove(SchedulerScenario scenario) {
        scenario.after(HOUR / 2).allUp().expectIn("dear", "a").expectStopping().expectWorkers(2, 0);
    }

    private static SchedulerScenario running(JobSpec.Builder job, PoolBuilder dear, PoolBuilder cheap) {
        return given(dear, cheap).migratingRoute().submit(job).allUp().expectIn("dear", "a");
    }

    /** Equal jobs have run in both pools, and took this many times as long in the cheap one. */
    private static SchedulerScenario measured(int slowdown) {
        return given(dear(), cheap())
                .migratingRoute()
                .submit(
                        job("fast", 2, 100).name("other").pool("route"),
                        job("slow", 2, 100).name("other").pool("route"))
                .allUp()
                .after(100)
                .finish("fast")
                .after(100L * (slowdown - 1))
                .finish("slow");
    }

    private static JobSpec.Builder gang() {
        return job("a", 2, HOUR).pool("route").preemptible(true).checkpoint(true);
    }

    private static PoolBuilder dear() {
        return cheap().named("dear").with("pricePerHour", 3);
    }

    private static PoolBuilder cheap() {
        return pool(BACKFILL)
                .named("cheap")
                .with("maxWorkers", 2)
                .with("idleTimeout", 0)
                .with("pricePerHour", 1);
    }
}
