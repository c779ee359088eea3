package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.many;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.ReservationFixtures.bytesAllocatedBy;
import static io.muster.policies.ReservationFixtures.limited;
import static io.muster.policies.ReservationFixtures.reservation;
import static io.muster.policies.ReservationFixtures.reserve;
import static io.muster.policies.ReservationFixtures.statusOf;
import static io.muster.policies.ReservationFixtures.times;
import static io.muster.policies.SchedulerScenario.given;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.ReservationRecord;
import io.muster.policies.facts.ReservedTimes;
import io.muster.policies.status.PoolStatus.Reason;
import io.muster.protocol.TaskResult;
import io.muster.settings.PolicyName;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a job that outlasts its reservation, or that a window stops. */
class JobsAroundWindowsTest {
    private static final Duration GRACE = Duration.ofSeconds(10);

    private final SchedulerScenario four =
            given(pool(PolicyName.BACKFILL).fixedAt(4).with("minWorkers", 4));

    @Test
    void aJobThatGrowsAfterItsReservationGoesOn() {
        four.submit(limited("other", 2, 5000))
                .then(reserve(reservation(2, 100, 600)))
                .submit(naming("elastic", 4).minTasks(2).preemptible(true).estimate(Duration.ofDays(1)))
                .after(800)
                .expectAttempt("elastic", 2, null)
                .finish("other")
                .stop("elastic")
                .expectAttempt("elastic", 4, null);
    }

    @Test
    void aJobThatLosesAWorkerAfterItsReservationWasCancelledRunsAgain() {
        four.then(reserve(reservation(4, 0, 600)))
                .submit(naming("started", 1))
                .then(scheduler -> scheduler.reservations().cancel("r"));

        four.lose(four.jobs.get("started").lastAttempt().placements().get(0).worker())
                .expectRunning("started");
    }

    @Test
    void aJobStartsInItsReservationWhateverWindowFollowsAndIsRequeuedForThat() {
        four.then(reserve(reservation(2, 100, 600)))
                .then(reserve(closing(ReservationRecord.WHOLE_POOL, times(100_000, 600))))
                .submit(naming("named", 1), job("unnamed", 1).queue("demo"))
                .after(100)
                .expectRunning("named")
                .after(99_890)
                .stop("named")
                .expectWaiting("named", "unnamed")
                .after(610)
                .allUp()
                .expectRunning("named", "unnamed");
    }

    @Test
    void aJobThatWasLetInByItsReservationIsStoppedBeforeOthers() {
        four.then(reserve(reservation(2, 100, 600)))
                .then(reserve(closing(2, times(10_000, 600))))
                .submit(job("plain", 2).gracePeriod(GRACE), naming("named", 2).priority(5))
                .after(9990)
                .expectStopping("named");
    }

    @Test
    void aJobThatLostItsWorkIsNotLetInByTheNextRepeat() {
        four.then(reserve(reservation(2, 1, 1).withTimes(hourly(100, 600))))
                .then(reserve(closing(ReservationRecord.WHOLE_POOL, hourly(3000, 60))))
                .submit(naming("endless", 1))
                .after(2990)
                .stop("endless")
                .after(100)
                .allUp()
                .after(700)
                .expectWait("endless", Reason.RESERVED, "give the job a timeLimit");
    }

    @Test
    void aJobThatFitsInNoGapIsToldSoAndWhatToDo() {
        four.then(reserve(reservation(1, 1, 1).withTimes(hourly(1000, 600))))
                .submit(job("endless", 4), limited("long", 4, 4000), limited("later", 4, 2000))
                .expectWait("endless", Reason.RESERVED, "never start while the windows repeat, because it has no")
                .expectWait("endless", Reason.RESERVED, "'muster update endless --time-limit TIME'")
                .expectWait("long", Reason.RESERVED, "by its timeLimit and gracePeriod it is too long for every gap")
                .expectWait("later", Reason.RESERVED, "it can start at 1970-01-01T00:26:40Z");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJobWithTooLowAnEstimateIsRestartedInTheSameGapOnlyIfItKeepsItsWork(boolean checkpoint) {
        four.then(reserve(closing(ReservationRecord.WHOLE_POOL, hourly(3000, 600))))
                .submit(job("long", 1, 100).checkpoint(checkpoint).gracePeriod(GRACE))
                .after(2990)
                .stop("long")
                .restart()
                .after(610)
                .allUp();

        if (checkpoint) {
            four.expectRunning("long");
        } else {
            four.expectWait("long", Reason.RESERVED, "by its corrected estimate");
        }
    }

    @Test
    void aDrainedPoolStopsJobsForMaintenanceAndReportsThoseThatStay() {
        four.submit(job("gang", 2).preemptible(true).gracePeriod(GRACE))
                .then(reserve(reservation(4, 100, 60)))
                .then(scheduler -> scheduler.setDrained("default", true))
                .then(reserve(closing(ReservationRecord.WHOLE_POOL, times(1000, 600))))
                .after(989)
                .expectStopping()
                .after(1)
                .expectStopping("gang")
                .after(10);

        assertThat(statusOf(four).problem()).isEqualTo("of its 4 workers, 2 are still busy");
        assertThat(statusOf(four.stop("gang")).problem()).isNull();
    }

    @Test
    void replicasAreStoppedForAWindowAndTheirJobRunsAfterIt() {
        SchedulerScenario machines = given(pool(PolicyName.BACKFILL).with("provider", "external"))
                .join("default", "a")
                .join("default", "b")
                .then(reserve(reservation(2, 1000, 600)))
                .submit(job("j", 1, 100)
                        .outputs(List.of("out"))
                        .replicas(2)
                        .quorum(2)
                        .maxAttempts(1)
                        .gracePeriod(GRACE))
                .after(990);

        stopBothAttempts(machines, "j", "preempted for reservation r", "preempted for reservation r");
        machines.restart().after(609).expectWaiting("j").after(1);
        for (AttemptRecord replica : machines.jobs.get("j").runningAttempts()) {
            machines.then(scheduler -> {
                scheduler.replicas().outputsSaved("j", replica.number(), "digest", 0);
                scheduler.taskEnded("j", replica.number(), 0, TaskResult.exited(0, 1600 * Micros.SECOND));
            });
        }

        assertThat(machines.jobs.get("j").state()).isEqualTo(JobState.SUCCEEDED);
    }

    @Test
    void aSpeculativeCopyAndItsOriginalAreStoppedForAWindowAndTheirJobRunsAfterIt() {
        four.then(reserve(reservation(4, 400, 600)))
                .submit(job("a", 1, 100)
                        .array(JobArray.parse("0-3"))
                        .speculate("50%")
                        .maxAttempts(1)
                        .gracePeriod(GRACE))
                .after(100)
                .finish("a_0")
                .finish("a_1")
                .finish("a_2")
                .after(290);

        stopBothAttempts(four, "a_3", "requeued by reservation r", "preempted for reservation r");
        four.restart().after(609).expectRunning().after(1).finish("a_3");

        assertThat(four.jobs.get("a").state()).isEqualTo(JobState.SUCCEEDED);
    }

    @Test
    void heldJobsThatAreAlikeShareTheSearchForAGap() {
        int jobs = 500;
        SchedulerScenario machines = given(pool(PolicyName.BACKFILL).with("provider", "external"))
                .join("default", "a")
                .then(reserve(closing(ReservationRecord.WHOLE_POOL, hourly(1000, 600))))
                .submit(many(jobs, number -> job("j" + number, 1)));

        assertThat(bytesAllocatedBy(() -> machines.join("default", "b")) / jobs).isLessThan(30_000);

        machines.submit(limited("short", 1, 2000), limited("long", 1, 4000))
                .expectWait("short", Reason.RESERVED, "it can start at 1970-01-01T00:26:40Z");
        assertThat(machines.waitOf("long").message()).doesNotContain("it can start");
    }

    private static void stopBothAttempts(SchedulerScenario scenario, String id, String first, String second) {
        List<AttemptRecord> running = scenario.jobs.get(id).runningAttempts();
        assertThat(running).extracting(attempt -> attempt.outcome().message()).containsExactly(first, second);
        for (AttemptRecord attempt : running) {
            scenario.then(scheduler -> scheduler.taskEnded(
                    id,
                    attempt.number(),
                    0,
                    new TaskResult(
                            TaskResult.Ending.STOPPED, 143, scheduler.counters().time(), null)));
        }
        assertThat(scenario.jobs.get(id).state()).isEqualTo(JobState.QUEUED);
    }

    private static JobSpec.Builder naming(String id, int tasks) {
        return job(id, tasks).queue("demo").reservation("r").gracePeriod(GRACE);
    }

    private static ReservationRecord closing(int workers, ReservedTimes times) {
        return ReservationRecord.of("closed", "default", null, workers, null, times, "ada", 0);
    }

    private static ReservedTimes hourly(long from, long seconds) {
        return new ReservedTimes(from * Micros.SECOND, seconds * Micros.SECOND, Micros.HOUR, Micros.NEVER, null);
    }
}
