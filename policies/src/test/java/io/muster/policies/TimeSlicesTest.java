package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.SchedulerScenario.given;
import static io.muster.settings.PolicyName.AFCFS;
import static io.muster.settings.PolicyName.BACKFILL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.Micros;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.policies.facts.Outcome;
import io.muster.policies.status.PoolStatus.Reason;
import io.muster.settings.RouteRule;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class TimeSlicesTest {
    private static final int SLICE = 100;

    @Test
    void twoQueuesTakeTurnsAndSayWhy() {
        SchedulerScenario scenario = sliced(2)
                .submit(gang("a", 2))
                .submit(gang("b", 2))
                .after(SLICE - 1)
                .expectStopping()
                .after(1)
                .expectStopping("a")
                .expectWait("b", Reason.PREEMPTING, "gangs are being stopped")
                .stop("a")
                .expectRunning("b")
                .expectWait("a", Reason.TIME_SLICE, "after its time slice of 1m40s, and waits for its next turn");

        assertThat(scenario.jobs.get("a").lastAttempt().outcome())
                .extracting(Outcome::reason, Outcome::message)
                .containsExactly(Outcome.Reason.PREEMPTED, "its time slice ended: job b of queue b has its turn");
        scenario.after(SLICE).stop("b").expectRunning("a");
    }

    @Test
    void nothingStopsWhileThePoolCanLease() {
        given(slicedPool().with("maxWorkers", 4).readyWorkers(2))
                .submit(gang("a", 2))
                .after(2 * SLICE)
                .submit(gang("b", 2))
                .expectWorkers(2, 2)
                .after(2 * SLICE)
                .expectStopping();
    }

    @Test
    void nothingStopsForTheSameQueueOrALowerPriority() {
        sliced(1).submit(gang("a1", 1)).submit(gang("a2", 1)).after(9 * SLICE).expectStopping();
        sliced(1)
                .submit(gang("a", 1).priority(1))
                .submit(gang("b", 1))
                .after(9 * SLICE)
                .expectStopping();
    }

    @Test
    void nothingStopsUnlessTheWaitingGangThenStarts() {
        sliced(3)
                .submit(gang("a", 2), job("fixed", 1).queue("a"))
                .submit(gang("b", 3))
                .after(9 * SLICE)
                .expectStopping()
                .finish("fixed")
                .expectStopping("a");
    }

    @Test
    void aWideGangWaitsUntilEachGangInItsWayHasHadItsSlice() {
        sliced(2)
                .submit(gang("a1", 1))
                .after(SLICE / 2)
                .submit(gang("a2", 1))
                .submit(gang("b", 2))
                .after(SLICE - 1)
                .expectStopping()
                .after(1)
                .stop("a1")
                .expectRunning("a2")
                .stop("a2")
                .expectRunning("b");
    }

    @Test
    void narrowGangsFillAllTheRoomOfAWideOne() {
        sliced(3)
                .submit(gang("a", 3))
                .submit(gang("b1", 1), gang("b2", 1), gang("b3", 1))
                .after(SLICE)
                .stop("a")
                .expectRunning("b1", "b2", "b3");
    }

    @Test
    void queuesThatHaveTheirSharesSideBySideAreLeftAlone() {
        sliced(2)
                .submit(gang("a1", 1), gang("b1", 1))
                .submit(gang("a2", 1), gang("b2", 1))
                .after(50 * SLICE)
                .expectStopping();
    }

    @Test
    void aResumedGangGetsAsLongToFetchAsItTookToSave() {
        SchedulerScenario scenario = sliced(1)
                .submit(gang("a", 1))
                .submit(gang("b", 1))
                .after(SLICE + 40)
                .stop("a")
                .finish("b")
                .submit(gang("c", 1));

        scenario.after(SLICE + 39).expectStopping().after(1).expectStopping("a");
    }

    @Test
    void turnsUseNeitherAttemptsNorRetriesAlsoAcrossRestarts() {
        SchedulerScenario scenario = sliced(1)
                .submit(gang("a", 1).maxAttempts(2).retries(1))
                .submit(gang("b", 1).maxAttempts(2));
        for (int turn = 0; turn < 10; turn++) {
            scenario.after(SLICE).stop("a").restart().after(SLICE).stop("b");
        }

        scenario.cancel("b").exit("a", 0, 1).expectRunning("a").exit("a", 0, 1);
        scenario.expectEnd("a", Outcome.Reason.TASK_FAILED, 1, 0, 12);
    }

    @Test
    void aJobKeepsItsWorkersOnceItHasHadHalfOfAllPossibleAttempts() {
        SchedulerScenario scenario = sliced(1).submit(gang("a", 1)).submit(gang("b", 1));
        for (int turn = 0; turn < 500; turn++) {
            scenario.after(SLICE).stop("a").after(SLICE).stop("b");
        }

        scenario.after(9 * SLICE).expectStopping().lose("w-1").allUp().finish("b");
        scenario.finish("a").expectEnd("a", Outcome.Reason.COMPLETED, 0, null, 502);
    }

    @Test
    void aJobKeepsItsWorkersOnceItsTurnsAddUpToItsTimeLimit() {
        sliced(1)
                .submit(gang("a", 1).timeLimit(Duration.ofSeconds(250)))
                .submit(gang("b", 1))
                .after(SLICE)
                .stop("a")
                .after(SLICE)
                .stop("b")
                .after(SLICE)
                .stop("a")
                .after(SLICE)
                .stop("b")
                .after(249)
                .expectRunning("a")
                .expectStopping();
    }

    @Test
    void theSliceOfAJobWithoutACheckpointDoubles() {
        SchedulerScenario scenario = sliced(1)
                .submit(gang("a", 1).checkpoint(false))
                .submit(gang("b", 1))
                .after(SLICE)
                .stop("a");

        assertThat(scenario.jobs.get("a").lastAttempt().outcome().message()).endsWith("its next slice is 3m20s");
        scenario.after(SLICE)
                .stop("b")
                .after(2 * SLICE - 1)
                .expectStopping()
                .after(1)
                .expectStopping("a");
    }

    @Test
    void aGangThatCanMeetItsDeadlineKeepsItsWorkers() {
        sliced(1)
                .submit(gang("a", 1).deadline(Deadline.after(Duration.ofSeconds(9 * SLICE))))
                .submit(gang("b", 1))
                .after(8 * SLICE)
                .expectStopping();
    }

    @Test
    void aJobOverItsQuotaStopsNothing() {
        sliced(2)
                .sharing("queues: {a: {}, b: {maxWorkers: 1}}")
                .submit(gang("a", 1), gang("b1", 1))
                .submit(gang("b2", 1))
                .after(9 * SLICE)
                .expectStopping();
    }

    @Test
    void othersTakeTurnsBehindAReservationOnlyUntilItIsNear() {
        SchedulerScenario scenario = sliced(2)
                .submit(job("fixed", 1, 1000).queue("c"), gang("a", 1))
                .submit(job("wide", 2).queue("d"))
                .submit(gang("b", 1));
        for (int turn = 0; turn < 4; turn++) {
            scenario.after(SLICE).stop("a").expectRunning("fixed", "b");
            scenario.after(SLICE).stop("b").expectRunning("fixed", "a");
        }

        scenario.after(2 * SLICE).expectStopping().finish("fixed").stop("a").expectRunning("wide");
    }

    @Test
    void anElasticGangTakesAllTheRoomThatItsTurnFrees() {
        sliced(4)
                .submit(gang("a", 4))
                .submit(gang("b", 4).minTasks(1))
                .after(SLICE)
                .stop("a")
                .expectAttempt("b", 4, null);
    }

    @Test
    void jobsOfARouteTakeTurns() {
        for (RouteRule rule : RouteRule.values()) {
            SchedulerScenario scenario = given(
                            slicedPool().fixedAt(2), slicedPool().named("small").fixedAt(1))
                    .route(rule, null)
                    .submit(gang("a", 2).pool("route"))
                    .submit(gang("b", 2).pool("route"));
            for (int turn = 0; turn < 3; turn++) {
                scenario.after(SLICE).stop("a").expectRunning("b");
                scenario.after(SLICE).stop("b").expectRunning("a");
            }
        }
    }

    @Test
    void aTurnSurvivesARestartWhileTheGangStops() {
        sliced(1)
                .submit(gang("a", 1))
                .submit(gang("b", 1))
                .after(SLICE)
                .restart()
                .stop("a")
                .expectRunning("b");
    }

    @Test
    void aJobThatRanInTurnsTeachesItsWholeRunTime() {
        SchedulerScenario scenario = sliced(1)
                .submit(gang("a", 1).estimate(Duration.ofSeconds(10)))
                .submit(gang("b", 1))
                .after(SLICE)
                .stop("a")
                .cancel("b")
                .stop("b")
                .after(50)
                .finish("a");

        for (int restarts = 0; restarts < 2; restarts++) {
            scenario.then(scheduler -> assertThat(scheduler
                                    .history()
                                    .estimate(scenario.jobs.get("a").submission())
                                    .runTime())
                            .isEqualTo(150 * Micros.SECOND))
                    .restart();
        }
        assertThat(scenario.in(JobState.SUCCEEDED)).containsExactly("a");
    }

    @Test
    void theSettingIsChecked() {
        assertThatThrownBy(() -> pool(AFCFS).with("timeSlice", "1m").build())
                .hasMessageContaining("needs policy backfill");
        for (String slice : List.of("0", "8d")) {
            assertThatThrownBy(() -> pool(BACKFILL).with("timeSlice", slice).build())
                    .hasMessageContaining("from 1s to 7d");
        }
        assertThat(pool(BACKFILL).with("timeSlice", "off").build().backfill().timeSlice())
                .isNull();
    }

    private static SchedulerScenario sliced(int workers) {
        return given(slicedPool().fixedAt(workers).with("minWorkers", workers));
    }

    private static PoolBuilder slicedPool() {
        return pool(BACKFILL).with("timeSlice", SLICE);
    }

    /** The first letter of the id names the queue. */
    private static JobSpec.Builder gang(String id, int tasks) {
        return job(id, tasks)
                .queue(id.substring(0, 1))
                .preemptible(true)
                .checkpoint(true)
                .gracePeriod(Duration.ZERO);
    }
}
