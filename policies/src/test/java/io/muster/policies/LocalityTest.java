package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.many;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.SchedulerScenario.given;
import static io.muster.policies.status.PoolStatus.Reason.LOCALITY;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobSpec;
import io.muster.policies.status.LocalityCounts;
import io.muster.policies.status.PoolStatus;
import io.muster.settings.PolicyName;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Each letter of an upload's name is a part that takes ten seconds to fetch. */
class LocalityTest {
    private static PoolBuilder workers(int count, String mode) {
        return pool(PolicyName.BACKFILL).with("locality", mode).fixedAt(count);
    }

    private static Consumer<Scheduler> holds(String worker, String parts) {
        return CachedFiles.report(worker, 1, parts, CachedFiles.RATE);
    }

    private static JobSpec.Builder needing(String parts, String id, long seconds) {
        return job(id, 1, seconds).upload(parts);
    }

    /** Worker w-2 holds the part a, and runs the job "first", which is expected to take this long. */
    private static SchedulerScenario busyHolder(PoolBuilder pool, long seconds) {
        return given(pool)
                .after(1)
                .then(holds("w-2", "a"))
                .submit(needing("a", "first", seconds))
                .expectOn("first", "w-2");
    }

    @Test
    void aJobTakesTheIdleWorkerThatHoldsMostOfItsFiles() {
        given(workers(4, "prefer"))
                .then(holds("w-2", "a").andThen(holds("w-3", "abcx")))
                .submit(needing("abcd", "edited", 5))
                .expectOn("edited", "w-3");
    }

    @Test
    void aPoolWithoutLocalityIgnoresWhatItsWorkersHold() {
        given(workers(2, "off"))
                .then(holds("w-2", "a"))
                .submit(needing("a", "job", 5))
                .expectOn("job", "w-1");
    }

    @Test
    void anEvictionCountsAndAnOvertakenReportDoesNot() {
        given(workers(2, "prefer"))
                .then(holds("w-2", "a")
                        .andThen(CachedFiles.report("w-2", 3, "b", 0))
                        .andThen(CachedFiles.report("w-2", 2, "a", 0)))
                .submit(needing("a", "job", 5))
                .expectOn("job", "w-1");
    }

    @Test
    void aJobWithoutFilesLeavesAHolderToTheJobBehindIt() {
        given(workers(2, "prefer"))
                .then(holds("w-1", "a"))
                .submit(job("bare", 1), needing("a", "job", 5))
                .expectOn("bare", "w-2")
                .expectOn("job", "w-1");
    }

    @Test
    void aJobWaitsForAHolderThatComesFreeSoonerThanItCouldFetch() {
        busyHolder(workers(2, "wait"), 4)
                .submit(needing("a", "second", 4))
                .expectWait("second", LOCALITY, "waits for worker w-2, which holds its files, for at most 10s")
                .after(4)
                .finish("first")
                .expectOn("second", "w-2")
                .then(scheduler -> assertThat(scheduler.poolStatus("default").locality())
                        .isEqualTo(new LocalityCounts(20 * CachedFiles.RATE, 0, 1, 4 * Micros.SECOND)));
    }

    @Test
    void aJobStartsAtOnceIfWaitingIsNotKnownToPay() {
        JobSpec.Builder second = needing("a", "second", 4);
        busyHolder(workers(2, "prefer"), 4).submit(second).expectOn("second", "w-1");
        busyHolder(workers(2, "wait"), 11).submit(second).expectOn("second", "w-1");
        busyHolder(workers(2, "wait"), 4)
                .then(CachedFiles.report("w-2", 2, "a", 0))
                .submit(second)
                .expectOn("second", "w-1");
        given(workers(2, "wait"))
                .after(1)
                .then(holds("w-2", "a"))
                .submit(job("unknown", 1).upload("a"), second)
                .expectOn("second", "w-1");
    }

    @Test
    void theBoundIsOnlyWhatTheHolderSaves() {
        busyHolder(workers(2, "wait"), 4)
                .submit(needing("abc", "second", 4))
                .expectWait("second", LOCALITY, "at most 10s");
    }

    @Test
    void aWaitEndsAtItsBoundWithoutAnyNewsAlthoughTheHolderOverruns() {
        busyHolder(workers(2, "wait"), 4)
                .submit(needing("a", "second", 4))
                .after(5)
                .then(scheduler -> {})
                .after(4)
                .expectWaiting("second")
                .after(1)
                .expectOn("second", "w-1");
    }

    @Test
    void aHoldDoesNotRenewTheBound() {
        SchedulerScenario scenario = busyHolder(workers(2, "wait"), 4).submit(needing("a", "second", 4));
        change(scenario, JobAction.HOLD).after(20).finish("first").submit(needing("a", "third", 4));

        change(scenario, JobAction.RELEASE).expectOn("second", "w-1");
    }

    @Test
    void manyJobsWithTheSameFilesSpreadOverThePool() {
        busyHolder(workers(6, "wait"), 4)
                .submit(many(20, index -> needing("a", "e" + index, 4)))
                .expectWait("e0", LOCALITY, "w-2")
                .expectWait("e1", LOCALITY, "w-2")
                .expectRunning("first", "e2", "e3", "e4", "e5", "e6");
    }

    @Test
    void aWaitingJobLeavesTheIdleWorkerToOthersButKeepsItsTurn() {
        busyHolder(workers(2, "wait"), 4)
                .submit(needing("a", "second", 4), job("other", 1, 100), job("wide", 2, 100), job("short", 1, 1))
                .expectRunning("first", "other")
                .expectWait("second", LOCALITY, "w-2")
                .expectWait("wide", PoolStatus.Reason.WORKERS_BUSY, "holds the reservation")
                .after(20)
                .finish("other")
                .expectOn("second", "w-1");
    }

    @Test
    void aMoreUrgentJobGoesBeforeOneThatWaits() {
        busyHolder(workers(2, "wait"), 4)
                .submit(needing("a", "second", 4), job("other", 1, 100))
                .submit(job("urgent", 1, 100).priority(5))
                .finish("first")
                .expectRunning("other", "urgent");
    }

    @Test
    void aWaitNeitherLeasesNorLosesTheWorkerThatItMayNeed() {
        busyHolder(workers(2, "wait").with("maxWorkers", 8).with("idleTimeout", "3s"), 8)
                .submit(needing("a", "second", 4))
                .after(9)
                .expectWorkers(2, 0)
                .after(1)
                .expectOn("second", "w-1");
    }

    @Test
    void aGangWaitsOnlyIfEveryRankCanHaveTheFilesAndKeepsItsIdleHolders() {
        JobSpec.Builder gang = job("gang", 2, 4).upload("a");
        busyHolder(workers(3, "wait"), 4).submit(gang).expectOn("gang", "w-1", "w-3");
        busyHolder(workers(3, "wait"), 4)
                .then(holds("w-1", "a"))
                .submit(gang, job("one", 1, 100), job("two", 1, 100))
                .expectWaiting("gang", "two")
                .expectOn("one", "w-3")
                .finish("first")
                .expectOn("gang", "w-1", "w-2");
    }

    @Test
    void aGangWhoseWaitIsOverGetsTheNextWorkersAlthoughAnotherQueueLeads() {
        busyHolder(workers(3, "wait"), 4)
                .then(holds("w-1", "a"))
                .submit(job("gang", 2, 4).upload("a"), job("one", 1, 100))
                .after(1)
                .submit(job("leader", 1, 1000).queue("other"))
                .after(20)
                .expectWaiting("gang", "leader")
                .finish("one")
                .expectOn("gang", "w-1", "w-3");
    }

    @Test
    void aJobWithADeadlineDoesNotWait() {
        busyHolder(workers(2, "wait"), 4)
                .submit(needing("a", "due", 4).deadline(Deadline.after(Duration.ofHours(1))))
                .expectOn("due", "w-1");
    }

    @Test
    void aJobDoesNotWaitAgainUnderANewLeader() {
        busyHolder(workers(2, "wait"), 9)
                .submit(needing("a", "second", 4), job("other", 1, 100))
                .after(5)
                .restart()
                .then(holds("w-2", "a"))
                .finish("other")
                .expectOn("second", "w-1");
    }

    private static SchedulerScenario change(SchedulerScenario scenario, JobAction action) {
        return scenario.then(scheduler -> {
            JobChange change =
                    new JobChange(action, Micros.toInstant(scheduler.counters().time()), "ada", null, null);
            scheduler.amender().apply(scenario.jobs.get("second").after(change));
        });
    }
}
