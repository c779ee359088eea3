package io.muster.dispatcher.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.report.JobCostList;
import io.muster.dispatcher.history.CostPart;
import io.muster.dispatcher.history.CostQuery;
import io.muster.dispatcher.history.HistoryAnswer;
import io.muster.dispatcher.history.JobHistory;
import io.muster.dispatcher.loop.SchedulerHarness;
import java.math.BigDecimal;
import java.time.YearMonth;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class JobCostReportsTest {
    private static final String SETTINGS = """
            timeZone: Asia/Kolkata
            costLabels: [project]
            pools: {default: {maxWorkers: 6, idleTimeout: 20m, leaseTimeout: 1h, pricePerHour: 0.37}}
            """;

    private final SchedulerHarness service = new SchedulerHarness(SETTINGS, 1).runRandomSteps(400);
    private final Period january = Period.of(YearMonth.of(2027, 1), service.settings.timeZone());

    private JobCostReports reports() {
        return new JobCostReports(
                JobHistory.ofRetainedJobs(),
                new UsageCalculator(service.state(), service.settings.costLabels(), service.now),
                service.settings);
    }

    private HistoryAnswer<JobCostList> jobs(Period period, String queue, Map<String, String> labels) {
        CostQuery query =
                new CostQuery(period.from(), period.to(), null, null, queue, null, labels, Set.of(), CostPart.BUSY);
        return reports().jobs(query, CostStatement.Idle.SHARED, 0, 1000);
    }

    @Test
    void theJobsOfAMonthAccountForItsBusyCostThoughSomeRunPastItsEnd() {
        for (String queue : List.of("q0", "q1", "q2")) {
            HistoryAnswer<JobCostList> found = jobs(january, queue, Map.of("project", "p1"));

            assertThat(found.caveat()).isNull();
            assertThat(found.value().pools()).singleElement().satisfies(pool -> {
                assertThat(pool.busy())
                        .isPositive()
                        .isEqualByComparingTo(found.value().cost());
                assertThat(pool.idle()).as("the queue's share").isPositive();
            });
        }
    }

    @Test
    void thereIsNoBillForALabelThatCostsAreNotKeptBy() {
        HistoryAnswer<JobCostList> found = jobs(january, null, Map.of("team", "t"));

        assertThat(found.value().cost()).isPositive();
        assertThat(found.value().pools()).isNull();
        assertThat(found.caveat()).isNull();
    }

    @Test
    void aListSaysWhenItsJobsDoNotAccountForTheBill() {
        service.restartWith(SETTINGS.replace("[project]", "[project, team]"));
        Period closed = new Period(0, SchedulerHarness.START + 20 * Micros.HOUR);

        assertThat(jobs(closed, null, Map.of("team", "t")).caveat()).contains("the bill has", "costLabels");
    }

    @Test
    void theOverviewHasTheSameLossesAsAReport() {
        JobCostReports.Overview overview = reports().overview(january, 3).value();

        assertThat(overview.losses()).isEqualTo(reports().losses(january, null).value());
        assertThat(overview.losses().failed())
                .isStrictlyBetween(BigDecimal.ZERO, overview.dearest().cost());
        assertThat(overview.dearest().items()).hasSize(3);
    }
}
