package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.many;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.SchedulerScenario.given;
import static io.muster.settings.PolicyName.BACKFILL;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.JobState;
import io.muster.policies.status.PoolStatus.Reason;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShortestFirstTest {
    private static final int HOUR = 3600;

    private static SchedulerScenario busyPool(int workers) {
        return given(pool(BACKFILL).fixedAt(workers).with("minWorkers", workers).with("order", "shortest"))
                .submit(job("busy", workers));
    }

    @ParameterizedTest
    @CsvSource({"arrival, long", "shortest, short"})
    void aShorterJobGoesFirstOnlyIfThePoolAsksForIt(String order, String next) {
        given(pool(BACKFILL).fixedAt(1).with("order", order))
                .submit(job("busy", 1))
                .submit(job("long", 1, 1000), job("short", 1, 10))
                .finish("busy")
                .expectRunning(next);
    }

    @Test
    void aJobThatWasPassedSaysByWhomAndUntilWhen() {
        busyPool(1)
                .submit(job("long", 1, 1000), job("short", 1, 10), job("longer", 1, 2000))
                .expectWait("long", Reason.OTHERS_FIRST, "the later job short goes first")
                .expectWait("long", Reason.OTHERS_FIRST, "1970-01-03T00:00:00Z")
                .expectWait("longer", Reason.OTHERS_FIRST, "job short holds the reservation");
    }

    @ParameterizedTest
    @CsvSource({"9800, short", "10000, long"})
    void aJobIsPassedOnlyByThoseThatComeWithinTenTimesItsRunTime(int later, String next) {
        busyPool(1)
                .submit(job("long", 1, 1000))
                .after(later)
                .submit(job("short", 1, 10))
                .finish("busy")
                .expectRunning(next);
    }

    @Test
    void noJobPassesOneThatHasWaitedTwoDaysHoweverManyCameInTime() {
        SchedulerScenario pool = busyPool(1)
                .submit(job("long", 1, 100 * HOUR).name("long"))
                .submit(many(100, n -> job("short" + n, 1, HOUR)))
                .finish("busy");
        for (int n = 0; n < 48; n++) {
            pool.expectRunning("short" + n).after(HOUR).finish("short" + n);
            if (n == 20) {
                pool.restart();
            }
        }
        pool.expectRunning("long");
    }

    @Test
    void aShortJobPassesOnlyThoseOfItsOwnPriority() {
        busyPool(1)
                .submit(job("urgent-long", 1, 10 * HOUR).priority(1), job("short", 1, 10))
                .submit(job("urgent-short", 1, 100).priority(1))
                .finish("busy")
                .expectRunning("urgent-short")
                .finish("urgent-short")
                .expectRunning("urgent-long");
    }

    @Test
    void aLongJobStillAgesPastAHigherPriority() {
        busyPool(1)
                .submit(job("long", 1, 10 * HOUR))
                .after(2 * HOUR)
                .submit(job("urgent", 1, 10).priority(1))
                .finish("busy")
                .expectRunning("long");
    }

    @Test
    void shortJobsDoNotTakeAnotherQueuesTurn() {
        busyPool(1)
                .after(100)
                .submit(job("long", 1, 10 * HOUR).queue("other"), job("short", 1, 10))
                .finish("busy")
                .expectRunning("long");
    }

    @ParameterizedTest
    @CsvSource({"100, short", "20000, wide"})
    void aShorterJobTakesAFirmReservationOnlyWithinTheHoldersDelay(int later, String next) {
        given(pool(BACKFILL).fixedAt(2).with("minWorkers", 2).with("order", "shortest"))
                .submit(job("busy", 1, 50_000).name("busy"))
                .submit(job("wide", 2, 1000).name("wide"))
                .submit(job("backfilled", 1, 10).name("backfilled"))
                .expectRunning("busy", "backfilled")
                .finish("backfilled")
                .after(later)
                .submit(job("short", 2, 10))
                .finish("busy")
                .expectRunning(next);
    }

    @Test
    void anOverdueJobTakesTheFirmReservationOfAJobThatPassedIt() {
        given(pool(BACKFILL).fixedAt(2).with("minWorkers", 2).with("order", "shortest"))
                .submit(job("busy", 1, 100 * HOUR).name("busy"))
                .submit(job("old", 2, 100 * HOUR).name("old"))
                .after(HOUR)
                .submit(
                        job("short", 2, 10).name("short"),
                        job("backfilled", 1, 100).name("backfilled"))
                .expectRunning("busy", "backfilled")
                .finish("backfilled")
                .after(47 * HOUR)
                .finish("busy")
                .expectRunning("old");
    }

    @Test
    void jobsAreRankedByWhatThoseThatDeclaredTheSameTimeReallyTook() {
        SchedulerScenario pool = busyPool(1).finish("busy");
        for (int n = 0; n < 9; n++) {
            pool.submit(job("quick" + n, 1, 1000)).after(10).finish("quick" + n);
            pool.submit(job("slow" + n, 1, 500)).after(490).finish("slow" + n);
        }
        pool.submit(job("first", 1))
                .submit(job("slow", 1, 500), job("quick", 1, 1000))
                .finish("first")
                .expectRunning("quick");
    }

    @ParameterizedTest
    @ValueSource(strings = {"same name", "new name", "fails"})
    void anUnderstatedEstimatePutsTheUsersWaitingJobsBack(String trick) {
        SchedulerScenario pool = given(pool(BACKFILL).fixedAt(1).with("order", "shortest"))
                .submit(job("learnt", 1, 500).name("honest"))
                .after(500)
                .finish("learnt")
                .submit(job("kept", 1, 1).name("one"))
                .after(1)
                .finish("kept")
                .submit(job("lie", 1, 1).name("one"))
                .submit(job("honest", 1, 500).name("honest"))
                .submit(many(50, n -> job("lie" + n, 1, 1).name(trick.equals("new name") ? "name" + n : "one")))
                .after(1000);

        pool.exit("lie", 0, trick.equals("fails") ? 1 : 0).expectRunning("honest");
    }

    @Test
    void aJobWithoutAnEstimateIsKnownOnlyByItsName() {
        busyPool(1)
                .after(1)
                .finish("busy")
                .submit(job("sample", 1).name("check"))
                .after(1)
                .submit(
                        job("silent", 1),
                        job("declared", 1, 600),
                        job("named", 1).name("check"))
                .finish("sample")
                .expectRunning("named")
                .finish("named")
                .expectRunning("declared");
    }

    @Test
    void equalJobsKeepTheirOrderWhileTheirRunTimeIsLearnt() {
        SchedulerScenario pool = given(pool(BACKFILL).fixedAt(1).with("order", "shortest"))
                .submit(many(5, n -> job("early" + n, 1, 1000)))
                .after(1)
                .finish("early0")
                .submit(job("late", 1, 1000));
        for (String id : List.of("early1", "early2", "early3", "early4")) {
            pool.expectRunning(id).after(1).finish(id);
        }
        assertThat(pool.in(JobState.RUNNING)).containsExactly("late");
    }

    /** The running gang is expected to end within minutes, but declared 100 hours. */
    @ParameterizedTest
    @CsvSource({"arrival, 10, false", "shortest, 10, true", "shortest, 49, false"})
    void aJobIsBackfilledIfItEndsWithinWhatTheRunningGangDeclaredAndWithinTwoDays(
            String order, int hours, boolean starts) {
        SchedulerScenario pool =
                given(pool(BACKFILL).fixedAt(2).with("minWorkers", 2).with("order", order));
        for (int n = 0; n < 30; n++) {
            pool.submit(job("sample" + n, 1, 100 * HOUR).name("modest"))
                    .after(1)
                    .finish("sample" + n);
        }
        pool.submit(job("busy", 1, 100 * HOUR).name("modest"))
                .submit(job("wide", 2, 10).name("wide"))
                .submit(job("filler", 1, (long) hours * HOUR).name("filler"));

        assertThat(pool.in(JobState.RUNNING).contains("filler")).isEqualTo(starts);
    }
}
