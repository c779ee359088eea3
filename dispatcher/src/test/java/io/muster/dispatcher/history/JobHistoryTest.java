package io.muster.dispatcher.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.ChangeRequest;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobState;
import io.muster.api.job.JobUpdate;
import io.muster.api.report.JobCostList.JobCost;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.loop.BulkChange;
import io.muster.dispatcher.loop.SchedulerHarness;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class JobHistoryTest extends WithAHistory {
    @Test
    void nothingIsOpenedUntilAJobIsForgotten() {
        harness.run(job("a"), 0);

        assertThat(harness.search("")).isEqualTo(complete("a"));
        assertThat(folder.resolve("index")).doesNotExist();
    }

    @Test
    void usersTextIsOnlyText() {
        harness.run(job("odd").name("Übung 100%_'; --").labels(Map.of("k", "a&k2=b")), 0);
        harness.run(job("plain").name("100 percent").labels(Map.of("k", "a", "k2", "b")), 0);
        harness.run(job("last"), 0);

        assertThat(harness.search("üBUNG 100%_';")).isEqualTo(complete("odd"));
        assertThat(harness.search("%")).isEqualTo(complete("odd"));
        JobSearch labelled = new JobSearch(
                HistoryHarness.selection(Map.of("k2", "b")), "", 0, Micros.NEVER, Long.MAX_VALUE, false, true);
        assertThat(harness.history()
                        .search(harness.state(), labelled, 9, Long.MAX_VALUE)
                        .value())
                .extracting(job -> job.record().id())
                .containsExactly("plain");
    }

    @Test
    void theValuesOfVariablesAreNotKept() {
        harness.run(job("a").env(Map.of("PASSWORD", "hunter2")), 0);
        harness.run(job("b"), 0);

        assertThat(new String(harness.log.records.get(0L), UTF_8))
                .contains("PASSWORD")
                .doesNotContain("hunter2");
    }

    @Test
    void anIdIsFreeOnceItsJobIsForgottenAndTheHistoryKeepsBothJobs() {
        harness.run(job("a"), 0);
        harness.run(job("b"), 0);
        harness.run(job("a").name("second"), 1);
        harness.run(job("c"), 0);

        assertThat(harness.search("")).isEqualTo(complete("c", "a", "b", "a"));
        assertThat(harness.history()
                        .findArchived(harness.state(), "a")
                        .value()
                        .orElseThrow()
                        .record()
                        .state())
                .isEqualTo(JobState.FAILED);
    }

    @Test
    void aJobStaysUntilItsWriteHasEnded() {
        Queue<Runnable> writes = delayWrites();
        harness.run(job("a"), 0);
        harness.run(job("b"), 0);
        assertThat(harness.state().jobs().find("a")).isPresent();

        writes.remove().run();
        assertThat(harness.search("")).isEqualTo(complete("b", "a"));
        harness.scheduler.step(batch -> {});

        assertThat(harness.state().jobs().find("a")).isEmpty();
        assertThat(harness.search("")).isEqualTo(complete("b", "a"));
    }

    @Test
    void aJobThatALeaderWroteJustBeforeItFailedCountsOnce() {
        Queue<Runnable> writes = delayWrites();
        harness.run(job("a"), 0);
        harness.run(job("b"), 0);
        writes.remove().run();
        harness.writes = Runnable::run;
        harness.scheduler.restart();
        harness.scheduler.step(batch -> {});

        assertThat(harness.log.records).hasSize(2);
        assertThat(harness.search("")).isEqualTo(complete("b", "a"));
        assertThat(totals().get(CostPart.BUSY)).isEqualByComparingTo("2");
    }

    @Test
    void aJobThatIsRetriedWhileItIsWrittenCountsOnce() {
        Queue<Runnable> writes = delayWrites();
        harness.run(job("a"), 1);
        harness.run(job("b"), 0);
        retry("a");
        writes.remove().run();
        harness.writes = Runnable::run;
        harness.finishRunningJobs(0);

        assertThat(harness.state().jobs().find("a")).isPresent();
        assertThat(harness.state().jobs().find("b")).isEmpty();
        assertThat(totals().get(CostPart.BUSY)).isEqualByComparingTo("3");

        harness.run(job("c"), 0);
        assertThat(totals().get(CostPart.BUSY)).isEqualByComparingTo("4");
        assertThat(totals().get(CostPart.FAILED)).isEqualByComparingTo("1");
    }

    @Test
    void anElementThatRanAgainIsListedOnceAndCostsTwice() {
        harness.run(job("sweep").array(JobArray.parse("0-2%1")), 0);
        harness.finishRunningJobs(1);
        harness.finishRunningJobs(0);
        retry("sweep_1");
        harness.scheduler.step(batch -> {});
        harness.finishRunningJobs(0);
        runJobs("last");
        JobSearch elements =
                new JobSearch(HistoryHarness.selection(Map.of()), "_", 0, Micros.NEVER, Long.MAX_VALUE, true, true);

        assertThat(harness.history()
                        .search(harness.state(), elements, 3, Long.MAX_VALUE)
                        .value())
                .extracting(job -> job.record().id() + " " + job.record().state())
                .containsExactly("sweep_2 SUCCEEDED", "sweep_1 SUCCEEDED", "sweep_0 SUCCEEDED");
        assertThat(totals().get(CostPart.BUSY)).isEqualByComparingTo("5");
    }

    @Test
    void jobsExpireWithTheirCosts() {
        runJobs("a", "b");
        harness.scheduler.now += Micros.of(Duration.ofDays(390));
        runJobs("c");
        assertThat(harness.search("")).isEqualTo(complete("c", "b", "a"));

        harness.scheduler.now += Micros.of(Duration.ofDays(8));
        runJobs("d");

        assertThat(harness.search("")).isEqualTo(complete("d", "c"));
    }

    @Test
    void anArrayStandsForItsElementsWhereverTheyAre() {
        harness.run(job("sweep").array(JobArray.parse("0-2%1")), 0);
        harness.finishRunningJobs(1);
        harness.finishRunningJobs(0);
        for (String later : List.of("a", "b")) {
            JobCosts costs = harness.history()
                    .costs(harness.state(), harness.scheduler.now, CostQuery.of(0, Micros.NEVER), 0, 1)
                    .value();
            assertThat(costs.jobs())
                    .containsExactly(new JobCost(
                            "sweep",
                            null,
                            Micros.toInstant(SchedulerHarness.START),
                            "default",
                            "ana",
                            1,
                            JobState.FAILED,
                            180,
                            new BigDecimal(3)));
            runJobs(later);
        }

        assertThat(harness.search("sweep")).isEqualTo(complete("sweep", "sweep_2", "sweep_1", "sweep_0"));
    }

    @Test
    void aPageStopsOneJobPastItsBytes() {
        runJobs("a", "b", "c", "d", "e");
        JobSearch all =
                new JobSearch(HistoryHarness.selection(Map.of()), "", 0, Micros.NEVER, Long.MAX_VALUE, false, true);

        assertThat(harness.history().search(harness.state(), all, 9, 1).value())
                .extracting(job -> job.record().id())
                .containsExactly("e", "d", "c");
    }

    private Map<CostPart, BigDecimal> totals() {
        return harness.history()
                .totals(harness.state(), harness.scheduler.now, CostQuery.of(0, Micros.NEVER))
                .value();
    }

    private void retry(String id) {
        ChangeRequest request = ChangeRequest.of(List.of(id), JobUpdate.NOTHING, null);
        harness.scheduler.step(new BulkChange(
                JobAction.RETRY, request, "ana", job -> {}, new Admission(harness.scheduler.settings))::applyTo);
    }

    private Queue<Runnable> delayWrites() {
        Queue<Runnable> writes = new ArrayDeque<>();
        harness.writes = writes::add;
        return writes;
    }
}
