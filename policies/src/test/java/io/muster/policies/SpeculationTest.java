package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.SchedulerScenario.given;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobSpec;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome.Reason;
import io.muster.policies.facts.TaskPlacement;
import io.muster.protocol.TaskResult;
import io.muster.settings.PolicyName;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Of an array's four elements, three take 100 s. So the last, {@code a_3}, is a straggler from 150 s on. */
class SpeculationTest {
    private static final String SLOW = "a_3";

    private final SchedulerScenario pool =
            given(pool(PolicyName.BACKFILL).with("idleTimeout", "1d").fixedAt(8));

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCopyStartsAtHalfAsLongAgainAndItsSuccessStopsTheOriginal(boolean restarts) {
        runPeers(array("50%").tasks(2));
        restartIf(restarts).after(49);
        assertThat(slow().attempts()).hasSize(1);

        pool.after(1);
        assertThat(attempt(2).copyNumber()).isEqualTo(1);
        assertThat(workersOf(2)).hasSize(2).doesNotContainAnyElementsOf(workersOf(1));

        restartIf(restarts).after(100);
        exit(2, 0);
        restartIf(restarts).expectStopping(SLOW);
        // The original finishes too, but after it was told to stop.
        exit(1, 0);

        pool.expectEnd(SLOW, Reason.COMPLETED, 0, null, 2).expectEnd("a", Reason.COMPLETED, 0, null, 0);
        assertThat(slow().attempts()).filteredOn(AttemptRecord::hasWon).containsExactly(attempt(2));
        assertThat(attempt(1).outcome().message()).isEqualTo("attempt 2 gave the job's result first");
        assertThat(slow().runTime()).isEqualTo(250 * Micros.SECOND);
        assertThat(pool.arrays.get("a").summary().duplicated()).isEqualTo(2 * 100 * Micros.SECOND);
    }

    @Test
    void anOriginalThatSucceedsFirstStopsItsCopy() {
        startCopy(array("50%"));
        exit(1, 0);
        pool.restart().expectStopping(SLOW).stop(SLOW).expectEnd(SLOW, Reason.COMPLETED, 0, null, 2);

        assertThat(slow().lastAttempt()).isEqualTo(attempt(1));
        assertThat(attempt(2).hasReason(Reason.SUPERSEDED)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void ifOneFailsTheOtherGoesOnAndThereIsNoThird(int failing) {
        startCopy(array("50%"));
        exit(failing, 7);
        pool.restart().after(10_000).expectRunning(SLOW).expectStopping();
        exit(3 - failing, 0);

        pool.expectEnd(SLOW, Reason.COMPLETED, 0, null, 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void ifBothFailTheOriginalsFailureCountsAndTheCopyUsesNoRetry(int first) {
        startCopy(array("50%").retries(1).maxAttempts(2));
        exit(first, 10 + first);
        exit(3 - first, 13 - first);
        assertThat(attempt(3).isCopy()).isFalse();

        pool.after(150);
        exit(3, 13);
        exit(4, 14);

        pool.expectEnd(SLOW, Reason.TASK_FAILED, 13, 0, 4);
    }

    /** At 150 + t seconds the elements have run 450 + t, and the copy t. A quarter of the one is the other at t = 150. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCopyIsStoppedWhenTheShareIsUsedUp(boolean restarts) {
        startCopy(array("25%"));
        pool.after(100);
        restartIf(restarts).after(49);
        assertThat(attempt(2).outcome()).isNull();

        pool.after(1);
        assertThat(attempt(2).outcome().message()).isEqualTo("the copies of array a have used up its share of 25%");
        assertThat(attempt(1).outcome()).isNull();
    }

    /** A fifth of the elements' time is enough for 100 s only once they have run 500 s, which is at 200 s. */
    @Test
    void aCopyWaitsUntilTheShareCoversItsExpectedTime() {
        runPeers(array("20%"));
        pool.after(99);
        assertThat(slow().attempts()).hasSize(1);

        pool.after(11);
        assertThat(slow().attempts()).hasSize(2);
    }

    @Test
    void nothingIsCopiedUntilHalfTheElementsHaveSucceeded() {
        pool.submit(array("100%").array(JobArray.parse("0-4")));
        pool.after(100).finish("a_0").finish("a_1").after(1000);
        assertThat(slow().attempts()).hasSize(1);

        pool.finish("a_2");
        assertThat(slow().attempts()).hasSize(2);
    }

    @Test
    void aCopyNeverPassesAJobThatWaits() {
        runPeers(array("50%"));
        pool.submit(job("wide", 8)).after(500);
        assertThat(slow().attempts()).hasSize(1);

        pool.cancel("wide");
        assertThat(slow().attempts()).hasSize(2);
    }

    @Test
    void aCopyCountsTowardTheQuota() {
        pool.sharing("queues: {default: {maxWorkers: 4}}");
        runPeers(array("50%"));
        pool.submit(job("other", 3)).after(500);
        assertThat(slow().attempts()).hasSize(1);

        pool.finish("other").submit(job("next", 3)).expectWaiting("a", "next");
        assertThat(slow().attempts()).hasSize(2);
    }

    @Test
    void aCopyCountsTowardTheArraysLimit() {
        pool.submit(array("100%").array(JobArray.parse("0-3%2")));
        pool.after(100).finish("a_0").finish("a_1").after(500);
        assertThat(slow().attempts()).hasSize(1);

        pool.cancel("a_2").stop("a_2");
        assertThat(slow().attempts()).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"budget", "drain", "a", SLOW})
    void aSpentBudgetADrainedPoolOrAHoldAllowsNoCopy(String obstacle) {
        runPeers(array("50%"));
        for (boolean isOn : List.of(true, false)) {
            switch (obstacle) {
                case "budget" -> pool.then(scheduler -> scheduler.setOverBudget("default", isOn));
                case "drain" -> pool.then(scheduler -> scheduler.setDrained("default", isOn));
                default -> change(obstacle, isOn ? JobAction.HOLD : JobAction.RELEASE);
            }
            pool.after(60);
            // A drained pool has released its idle workers, and a copy causes no lease.
            assertThat(slow().attempts()).hasSize(isOn || obstacle.equals("drain") ? 1 : 2);
        }
    }

    @Test
    void aCopyAvoidsAWorkerThatWasSlow() {
        SchedulerScenario full =
                given(pool(PolicyName.BACKFILL).with("idleTimeout", "1d").fixedAt(4));
        full.submit(array("100%")).after(100).finish("a_1").finish("a_2");
        full.submit(job("other", 2)).after(100).then(scheduler -> {
            scheduler.taskEnded("a_0", 1, 0, TaskResult.exited(0, 200 * Micros.SECOND));
            scheduler.taskEnded("other", 1, 0, TaskResult.exited(0, 200 * Micros.SECOND));
            scheduler.taskEnded("other", 1, 1, TaskResult.exited(0, 200 * Micros.SECOND));
        });

        full.expectOn("a_0", "w-1");
        assertThat(full.jobs.get(SLOW).newestAttempt().placements())
                .extracting(TaskPlacement::worker)
                .containsExactly("w-2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", SLOW})
    void aCancellationStopsBothAndOverridesTheirSuccess(String id) {
        startCopy(array("50%"));
        pool.cancel(id).restart();
        exit(2, 0);
        exit(1, 0);

        pool.expectEnd(SLOW, Reason.CANCELLED, null, null, 2);
        assertThat(slow().winner()).isEmpty();
    }

    @Test
    void aRequeueStopsBothAndTheElementRunsAgain() {
        startCopy(array("50%").maxAttempts(2));
        change(SLOW, JobAction.REQUEUE);
        pool.restart();
        exit(1, 0);
        exit(2, 0);

        assertThat(slow().runningAttempts()).extracting(AttemptRecord::number).containsExactly(3);
    }

    /** At 110 s the elements have run 410 s. A fifth of that does not cover a copy, and half of it covers one. */
    @ParameterizedTest
    @CsvSource({"20%, 1", "50%, 2"})
    void anIdleWorkerIsKeptForALateElementIfTheShareCoversItsCopy(String share, int workers) {
        SchedulerScenario elastic = given(pool(PolicyName.BACKFILL).with("idleTimeout", "10s"));
        elastic.submit(array(share))
                .allUp()
                .after(100)
                .finish("a_0")
                .finish("a_1")
                .finish("a_2");
        elastic.after(49).expectWorkers(workers, 0).after(1);
        assertThat(elastic.jobs.get(SLOW).runningAttempts()).hasSize(workers);
    }

    @Test
    void aKeptWorkerIsReleasedOnceItsElementEndsOrHasMissedItsCopy() {
        SchedulerScenario elastic = given(pool(PolicyName.BACKFILL).with("idleTimeout", "10s"));
        elastic.submit(array("100%").tasks(2)).allUp().after(100).finish("a_0").finish("a_1");
        elastic.after(20).expectWorkers(8, 0).finish("a_2").after(10).expectWorkers(4, 0);
        // One worker is too few for the gang's copy.
        elastic.lose("w-5").after(29).expectWorkers(3, 0).after(1).expectWorkers(2, 0);
    }

    private static JobSpec.Builder array(String share) {
        return job("a", 1).array(JobArray.parse("0-3")).speculate(share);
    }

    private void runPeers(JobSpec.Builder array) {
        pool.submit(array).after(100).finish("a_0").finish("a_1").finish("a_2");
    }

    private void startCopy(JobSpec.Builder array) {
        runPeers(array);
        pool.after(50);
        assertThat(slow().runningAttempts()).hasSize(2);
    }

    private SchedulerScenario restartIf(boolean restarts) {
        return restarts ? pool.restart() : pool;
    }

    private void exit(int attempt, int code) {
        pool.then(scheduler -> IntStream.range(0, slow().spec().tasks())
                .forEach(rank -> scheduler.taskEnded(
                        SLOW,
                        attempt,
                        rank,
                        TaskResult.exited(code, scheduler.counters().time()))));
    }

    private void change(String id, JobAction action) {
        pool.then(scheduler -> {
            Instant now = Micros.toInstant(scheduler.counters().time());
            scheduler.amender().apply(pool.jobs.get(id).after(new JobChange(action, now, "ada", null, null)));
        });
    }

    private JobRecord slow() {
        return pool.jobs.get(SLOW);
    }

    private AttemptRecord attempt(int number) {
        return slow().attempts().get(number - 1);
    }

    private List<String> workersOf(int attempt) {
        return attempt(attempt).placements().stream().map(TaskPlacement::worker).toList();
    }
}
