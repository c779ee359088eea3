package io.muster.dispatcher.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobSelection;
import io.muster.api.job.JobState;
import io.muster.api.report.Report;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.dispatcher.report.CostStatement;
import io.muster.dispatcher.report.Grouping;
import io.muster.dispatcher.report.Period;
import io.muster.dispatcher.report.Replays;
import io.muster.dispatcher.report.Reports;
import io.muster.policies.facts.JobRecord;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Two schedulers get the same inputs. One retains every job, and the other forgets nearly all. Their answers must agree. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SameAnswersTest {
    /** The clocks in Adelaide go back on 4 April 2027. */
    private static final String SETTINGS = """
            timeZone: Australia/Adelaide
            costLabels: [project, absent]
            pools:
              default:
                policy: backfill
                maxWorkers: 8
                shapes:
                  small: {cpu: 1, memory: 1Gi, pricePerHour: 0.37}
                  large: {cpu: 4, memory: 8Gi, pricePerHour: 1.21}
            """;

    private static final long START = Micros.of(Instant.parse("2027-03-30T00:00:00Z"));
    private static final long DAY = 24 * Micros.HOUR;

    private final JobHistory retainedOnly = JobHistory.ofRetainedJobs();
    private SchedulerHarness retaining;
    private HistoryHarness forgetting;

    @BeforeAll
    void run(@TempDir Path folder) {
        retaining = new SchedulerHarness(SETTINGS + "limits: {finishedJobAge: 300d}", 7);
        // The other one restarts to get its archive.
        retaining.restart();
        forgetting = new HistoryHarness(SETTINGS + "limits: {finishedJobs: 20}", 7, folder);
        for (SchedulerHarness each : List.of(retaining, forgetting.scheduler)) {
            each.now = START;
            each.runRandomSteps(2000);
        }
        assertThat(retaining.state().jobs().finished().count()).isGreaterThan(300);
        assertThat(forgetting.state().jobs().finished().count()).isLessThan(30);
    }

    @AfterAll
    void close() {
        forgetting.close();
    }

    Stream<JobSearch> searches() {
        JobSelection any = HistoryHarness.selection(Map.of());
        JobSelection failed =
                new JobSelection(null, Map.of(), "q1", "u0", "default", List.of(JobState.FAILED, JobState.SUCCEEDED));
        return Stream.of(
                new JobSearch(any, "", 0, Micros.NEVER, Long.MAX_VALUE, false, true),
                new JobSearch(any, "J1", 0, Micros.NEVER, 150, false, true),
                new JobSearch(any, "", START + DAY, START + 3 * DAY, Long.MAX_VALUE, false, true),
                new JobSearch(
                        HistoryHarness.selection(Map.of("project", "p1", "team", "t")),
                        "",
                        0,
                        Micros.NEVER,
                        200,
                        false,
                        true),
                new JobSearch(failed, "", 0, Micros.NEVER, Long.MAX_VALUE, false, true));
    }

    @ParameterizedTest
    @MethodSource("searches")
    void aSearchFindsTheSameJobs(JobSearch search) {
        Function<List<FoundJob>, List<JobRecord>> records =
                jobs -> jobs.stream().map(FoundJob::record).toList();
        HistoryAnswer<List<JobRecord>> expected = retainedOnly
                .search(retaining.state(), search, 60, Long.MAX_VALUE)
                .map(records);

        assertThat(expected.value()).hasSizeGreaterThan(20);
        assertThat(forgetting
                        .history()
                        .search(forgetting.state(), search, 60, Long.MAX_VALUE)
                        .map(records))
                .isEqualTo(expected);
    }

    Stream<CostQuery> costQueries() {
        long from = START + DAY + 1234;
        return Stream.of(
                CostQuery.of(0, Micros.NEVER),
                CostQuery.of(from, from + 2 * Micros.HOUR),
                new CostQuery(from, Micros.NEVER, null, null, null, null, Map.of(), Set.of(), CostPart.FAILED),
                new CostQuery(
                        from,
                        from + 9 * DAY,
                        "default",
                        "large",
                        "q2",
                        "u1",
                        Map.of("project", "p0"),
                        Set.of("absent"),
                        CostPart.BUSY));
    }

    @ParameterizedTest
    @MethodSource("costQueries")
    void theSameJobsAreBehindACost(CostQuery query) {
        HistoryAnswer<JobCosts> expected = retainedOnly.costs(retaining.state(), retaining.now, query, 1, 15);

        assertThat(expected.value().jobs()).isNotEmpty();
        assertThat(forgetting.history().costs(forgetting.state(), retaining.now, query, 1, 15))
                .isEqualTo(expected);
        assertThat(forgetting.history().totals(forgetting.state(), retaining.now, query))
                .isEqualTo(retainedOnly.totals(retaining.state(), retaining.now, query));
    }

    @Test
    void theJobsCostWhatTheLedgerHasAsBusy() {
        Report report = report(forgetting.scheduler, forgetting.history(), "");

        assertThat(forgetting
                        .history()
                        .costs(forgetting.state(), retaining.now, CostQuery.of(START, START + 10 * DAY), 0, 1)
                        .value()
                        .total())
                .isEqualByComparingTo(report.measures().busyCost());
    }

    @Test
    void aLabelThatEveryJobHasLeavesNoJobWithoutIt() {
        CostQuery query =
                new CostQuery(0, Micros.NEVER, null, null, null, null, Map.of(), Set.of("team"), CostPart.BUSY);

        assertThat(forgetting
                        .history()
                        .costs(forgetting.state(), retaining.now, query, 0, 5)
                        .value()
                        .count())
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "queue", "day", "user,pool,shape,label:project,label:absent"})
    void aReportHasTheSameMeasures(String by) {
        Report expected = report(retaining, retainedOnly, by);

        assertThat(expected.measures().jobs()).isGreaterThan(200);
        assertThat(report(forgetting.scheduler, forgetting.history(), by))
                .usingRecursiveComparison()
                // Sums in another order may round the sixth decimal the other way.
                .withEqualsForType((one, other) -> Math.abs(one - other) < 2e-6, Double.class)
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 100, 10_000})
    void aReplayGetsTheSameJobs(int limit) {
        HistoryAnswer<List<JobRecord>> expected =
                retainedOnly.ran(retaining.state(), START + DAY, Micros.NEVER, "default", limit);

        assertThat(expected.value()).isNotEmpty();
        assertThat(forgetting.history().ran(forgetting.state(), START + DAY, Micros.NEVER, "default", limit))
                .isEqualTo(expected);
    }

    private static Report report(SchedulerHarness harness, JobHistory history, String by) {
        return new Reports(
                        harness.settings,
                        new Replays(() -> harness.settings.sharing(), Runnable::run),
                        history,
                        found -> assertThat(found.caveat()).isNull())
                .report(
                        harness.state(),
                        harness.now,
                        new Reports.Query(
                                new Period(START, START + 10 * DAY),
                                null,
                                Grouping.parse(List.of(by), harness.settings.costLabels()),
                                CostStatement.Idle.SEPARATE));
    }
}
