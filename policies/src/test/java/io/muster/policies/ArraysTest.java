package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.many;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.SchedulerScenario.given;
import static io.muster.settings.PolicyName.BACKFILL;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.JobArray;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.pool.WorkerState;
import io.muster.policies.facts.ElementState;
import io.muster.policies.facts.Outcome;
import io.muster.policies.model.ElementAllowance;
import io.muster.policies.status.PoolStatus.Reason;
import io.muster.protocol.TaskResult;
import io.muster.settings.PolicyName;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ArraysTest {
    @ParameterizedTest
    @EnumSource(PolicyName.class)
    void elementsRunInOrderWithinTheLimitAcrossRestarts(PolicyName policy) {
        given(pool(policy).fixedAt(4))
                .submit(array("a", "10-40:10%2"))
                .expectRunning("a_10", "a_20")
                .expectWaiting("a")
                .restart()
                .finish("a_20")
                .expectRunning("a_10", "a_30")
                .finish("a_10")
                .restart()
                .finish("a_30")
                .expectRunning("a_40")
                .finish("a_40")
                .expectEnd("a", Outcome.Reason.COMPLETED, 0, null, 0);
    }

    @ParameterizedTest
    @EnumSource(PolicyName.class)
    void aMillionElementsFillThePoolButOnlyAWindowOfThemExists(PolicyName policy) {
        SchedulerScenario pool = given(pool(policy).with("maxWorkers", 8)).submit(array("a", "0-999999"));
        for (int round = 0; round < 8; round++) {
            pool.allUp();
        }

        assertThat(pool.in(JobState.RUNNING)).hasSize(8);
        assertThat(pool.jobs).hasSizeLessThan(200);
        assertThat(pool.arrays.get("a").pages()).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(PolicyName.class)
    void anElementThatIsCreatedLateGoesBeforeALaterJob(PolicyName policy) {
        SchedulerScenario pool = given(pool(policy).fixedAt(1))
                .submit(array("a", "0-9"))
                .after(1)
                .submit(job("later", 1));
        for (int index = 0; index < 10; index++) {
            pool.expectRunning("a_" + index).after(1).finish("a_" + index);
        }
        pool.expectRunning("later");
    }

    @Test
    void thePoolScalesForShortElementsThatAreNotCreatedYet() {
        SchedulerScenario pool = given(pool(BACKFILL).with("maxWorkers", 4))
                .submit(job("first", 1))
                .after(60)
                .allUp()
                .finish("first")
                .submit(job("a", 1, 1).array(JobArray.parse("0-9999%4")));

        assertThat(pool.in(WorkerState.LEASING)).hasSize(3);
    }

    @Test
    void anElementGetsItsIndexAndOnlyItsOwnParameters() {
        JobArray sets = JobArray.ofParameters(List.of(Map.of("LR", "0.1"), Map.of("SEED", "2")));
        SchedulerScenario pool = given(pool(BACKFILL).fixedAt(2))
                .submit(job("a", 1).env(Map.of("LR", "default")).array(sets));

        assertThat(pool.jobs.get("a_0").spec().env())
                .isEqualTo(Map.of("LR", "0.1", "MUSTER_ARRAY_ID", "a", "MUSTER_ARRAY_INDEX", "0"));
        assertThat(pool.jobs.get("a_1").spec().env())
                .containsEntry("LR", "default")
                .containsEntry("SEED", "2");
        assertThat(pool.jobs.get("a_1").spec().array()).isNull();
    }

    @Test
    void anArrayFailsWithItsHighestExitCodeOnceAllElementsHaveEnded() {
        SchedulerScenario pool = given(pool(BACKFILL).fixedAt(3))
                .submit(array("a", "1-3"), job("next", 1).after(List.of("a")))
                .exit("a_1", 0, 7)
                .exit("a_2", 0, 3)
                .expectWait("next", Reason.DEPENDENCY, "waits for job a to succeed")
                .finish("a_3")
                .expectEnd("a", Outcome.Reason.TASK_FAILED, 7, null, 0)
                .expectEnd("next", Outcome.Reason.DEPENDENCY_FAILED, null, null, 0);

        assertThat(pool.jobs.get("a").outcome().message()).isEqualTo("2 of 3 elements failed: 1-2");
    }

    @Test
    void aJobCanWaitForAnElementThatDoesNotExistYet() {
        given(pool(BACKFILL).fixedAt(2))
                .submit(array("a", "0-2%1"), job("next", 1).after(List.of("a_1")))
                .restart()
                .expectWait("next", Reason.DEPENDENCY, "waits for job a_1 to succeed")
                .finish("a_0")
                .expectRunning("a_1")
                .finish("a_1")
                .expectRunning("a_2", "next");
    }

    @Test
    void cancellingAnArrayStopsItsElementsAndReachesTheDependantsOfThoseNeverCreated() {
        SchedulerScenario pool = given(pool(BACKFILL).fixedAt(2))
                .submit(
                        array("a", "0-999999%1"),
                        job("next", 1).after(List.of("a_500000")),
                        job("tidy", 1).afterAny(List.of("a")))
                .cancel("a")
                .expectStopping("a_0")
                .expectEnd("next", Outcome.Reason.DEPENDENCY_FAILED, null, null, 0)
                .submit(job("late", 1).after(List.of("a_7")))
                .expectEnd("late", Outcome.Reason.DEPENDENCY_FAILED, null, null, 0)
                .restart()
                .expectWaiting("a", "tidy")
                .stop("a_0")
                .expectEnd("a", Outcome.Reason.CANCELLED, null, null, 0)
                .expectRunning("tidy");

        assertThat(pool.arrays.get("a").count(ElementState.CANCELLED)).isEqualTo(1_000_000);
        assertThat(pool.arrays.get("a").pages()).hasSize(2);
    }

    @Test
    void anElementThatIsCancelledBeforeItsTurnNeverRuns() {
        SchedulerScenario pool = given(pool(BACKFILL).fixedAt(1))
                .submit(array("a", "0-2%1"))
                .cancel("a_1")
                .cancel("a_3")
                .restart()
                .finish("a_0")
                .expectRunning("a_2")
                .finish("a_2")
                .expectEnd("a", Outcome.Reason.CANCELLED, null, null, 0);

        assertThat(pool.jobs.get("a").outcome().message()).isEqualTo("1 of 3 elements was cancelled: 1");
        assertThat(pool.jobs).doesNotContainKey("a_3");
    }

    @Test
    void aChainOfArraysCreatesNothingWhileItWaitsAndIsCancelledInOneDecision() {
        SchedulerScenario pool = given(pool(BACKFILL).fixedAt(1))
                .submit(job("a0", 1))
                .submit(many(50, link -> array("a" + (link + 1), "0-99").after(List.of("a" + link))));
        assertThat(pool.jobs).hasSize(51);

        pool.exit("a0", 0, 1);

        assertThat(pool.in(JobState.CANCELLED)).hasSize(50);
    }

    @Test
    void anArrayIsCancelledWhenOneDependencyFailsAndAnotherSucceedsInTheSameDecision() {
        given(pool(BACKFILL).fixedAt(2))
                .submit(job("bad", 1), job("good", 1), array("a", "0-1").after(List.of("bad", "good")))
                .then(scheduler -> {
                    scheduler.taskEnded("bad", 1, 0, TaskResult.exited(1, 0));
                    scheduler.taskEnded("good", 1, 0, TaskResult.exited(0, 0));
                })
                .expectEnd("a", Outcome.Reason.DEPENDENCY_FAILED, null, null, 0);
    }

    @Test
    void quotasAndBudgetsApplyToEachElement() {
        given(pool(BACKFILL).fixedAt(4))
                .sharing("queues: {default: {maxWorkers: 2}}")
                .submit(array("a", "0-9"))
                .expectRunning("a_0", "a_1")
                .then(scheduler -> scheduler.setOverBudget("default", true))
                .finish("a_0")
                .expectRunning("a_1")
                .then(scheduler -> scheduler.setOverBudget("default", false))
                .expectRunning("a_1", "a_2");
    }

    @Test
    void arraysShareTheRoomForElementsAndEachMayHaveOne() {
        SchedulerScenario pool = given(pool(BACKFILL).fixedAt(8))
                .then(scheduler -> scheduler.setElementAllowance(new ElementAllowance(3, 1, spec -> 0)))
                .submit(array("a", "0-99"), array("b", "0-99"))
                .expectRunning("a_0", "a_1", "a_2", "b_0");

        pool.finish("a_0").finish("a_1").finish("a_2");

        assertThat(pool.in(JobState.RUNNING)).hasSize(3).contains("b_1");
    }

    @Test
    void manyArraysKeepFewElementsWaiting() {
        SchedulerScenario pool = given(pool(BACKFILL).with("maxWorkers", 1000))
                .then(scheduler -> scheduler.setDrained("default", true))
                .submit(many(500, number -> array("a" + number, "0-999999")));

        assertThat(pool.jobs).hasSize(500 + 20_000);
    }

    @Test
    void anElementThatARepairRemovedCountsAsFailed() {
        SchedulerScenario pool = given(pool(BACKFILL).fixedAt(1)).submit(array("a", "0-1"));

        pool.jobs.remove("a_1");

        pool.restart().finish("a_0").expectEnd("a", Outcome.Reason.TASK_FAILED, null, null, 0);
    }

    static JobSpec.Builder array(String id, String indexes) {
        return job(id, 1).array(JobArray.parse(indexes));
    }
}
