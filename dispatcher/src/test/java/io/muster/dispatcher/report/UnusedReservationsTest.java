package io.muster.dispatcher.report;

import static io.muster.dispatcher.loop.ReservationFixture.MINUTE;
import static io.muster.dispatcher.loop.ReservationFixture.SETTINGS;
import static io.muster.dispatcher.loop.ReservationFixture.cancel;
import static io.muster.dispatcher.loop.ReservationFixture.pass;
import static io.muster.dispatcher.loop.ReservationFixture.reserve;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.budget.Budgets;
import io.muster.dispatcher.commit.UsageRecords;
import io.muster.dispatcher.history.JobHistory;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.policies.ledger.Bill;
import io.muster.protocol.TaskResult;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two workers at 6 an hour are reserved from 17:40 to 19:10, and nothing runs on them unless a test says so. */
class UnusedReservationsTest {
    private static final Period ALL = new Period(0, SchedulerHarness.START + 24 * Micros.HOUR);

    private final SchedulerHarness service = new SchedulerHarness(SETTINGS, 1);

    @BeforeEach
    void book() {
        reserve(service, "id: demo, workers: 2, from: 30m, for: 90m");
    }

    @ParameterizedTest
    @EnumSource
    void theQueuePaysAsTheWindowPassesAndTheBillDoesNotGrow(CostStatement.Idle idle) {
        pass(service, 30 * MINUTE);
        for (int minutes = 10; minutes <= 120; minutes += 10) {
            pass(service, 10 * MINUTE);
            service.restart();

            Bill own = ofQueue(ALL, idle);
            assertThat(own.total()).isEqualByComparingTo(BigDecimal.valueOf(Math.min(minutes, 90) / 5));
            assertThat(own.reserved()).isEqualByComparingTo(own.total());
            assertThat(statement(ALL, idle).total().total())
                    .isEqualByComparingTo(calculator().total("default").total());
        }
    }

    @Test
    void aPartOfAnHourHasItsOwnShareAfterTheWindowHasEnded() {
        pass(service, 125 * MINUTE);

        Period minutes = new Period(SchedulerHarness.START + 25 * MINUTE, SchedulerHarness.START + 45 * MINUTE);
        assertThat(calculator().roundToKnownDetail(minutes)).isEqualTo(minutes);
        assertThat(ofQueue(minutes, CostStatement.Idle.SEPARATE).total()).isEqualByComparingTo("3");
    }

    @Test
    void aCancellationEndsTheChargeWhichTheBudgetAndTheExportsShow() {
        pass(service, 60 * MINUTE);
        cancel(service, "demo");
        pass(service, 60 * MINUTE);

        assertThat(new Budgets(service.settings)
                        .of(service.state(), service.now)
                        .get(0)
                        .spent())
                .isEqualByComparingTo("6");
        assertThat(FocusCsv.of(statement(ALL, CostStatement.Idle.SEPARATE), service.settings)
                        .lines())
                .filteredOn(row -> row.contains("vision"))
                .singleElement()
                .asString()
                .startsWith("6,")
                .contains("UNUSED_RESERVATION", "ada");
        assertThat(service.state()
                        .ledger()
                        .between(0, Micros.NEVER)
                        .map(bucket -> UsageRecords.of(bucket, "USD").unusedReservationSeconds())
                        .filter(Objects::nonNull)
                        .mapToInt(BigDecimal::intValueExact))
                .containsExactly(2400, 1200);
    }

    @Test
    void aJobThatRanInItCanBeReplayedUnderEveryPolicy() {
        JobSpec job = JobSpec.builder(JobCommand.shell("work"))
                .id("job")
                .queue("vision")
                .reservation("demo")
                .build();
        service.step(batch -> batch.submit(List.of(job), "ada"));
        pass(service, 40 * MINUTE);
        service.step(batch -> batch.updateScheduler(
                scheduler -> scheduler.taskEnded("job", 1, 0, TaskResult.exited(0, service.now))));

        assertThat(ReplaySample.of(
                                JobHistory.ofRetainedJobs(),
                                service.state(),
                                service.settings.scheduler().pool("default"),
                                ALL)
                        .replay(service.settings.sharing()))
                .hasSize(3)
                .allSatisfy(result -> assertThat(result.measures().jobs()).isOne());
    }

    private Bill ofQueue(Period period, CostStatement.Idle idle) {
        return statement(period, idle)
                .only(account -> "vision".equals(account.queue()))
                .total();
    }

    private CostStatement statement(Period period, CostStatement.Idle idle) {
        return CostStatement.of(calculator(), List.of(period), pool -> true, idle);
    }

    private UsageCalculator calculator() {
        return new UsageCalculator(service.state(), List.of(), service.now);
    }
}
