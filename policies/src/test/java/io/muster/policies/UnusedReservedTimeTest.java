package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.ReservationFixtures.reservation;
import static io.muster.policies.ReservationFixtures.reserve;
import static io.muster.policies.SchedulerScenario.given;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.settings.PolicyName;
import org.junit.jupiter.api.Test;

/** Three of four workers are reserved from 100 s to 700 s. */
class UnusedReservedTimeTest {
    private final SchedulerScenario scenario =
            given(pool(PolicyName.BACKFILL).fixedAt(4).with("minWorkers", 4)).then(reserve(reservation(3, 100, 600)));

    private long unusedSeconds() {
        assertThat(scenario.store.unused)
                .allMatch(charge -> "demo".equals(charge.account().queue()));
        return scenario.store.unused.stream()
                        .mapToLong(charge -> charge.within(0, Micros.NEVER).reserved())
                        .sum()
                / Micros.SECOND;
    }

    @Test
    void itIsTheWindowLessWhatTheQueueUsed() {
        scenario.after(200)
                .submit(job("own", 2).queue("demo"), job("other", 1))
                .after(50)
                .restart()
                .after(50)
                .finish("own")
                .after(1000);
        assertThat(unusedSeconds()).isEqualTo(3 * 600 - 2 * 100);
    }

    @Test
    void aCancellationEndsIt() {
        scenario.after(150)
                .then(scheduler -> scheduler.reservations().cancel("r"))
                .after(1000);
        assertThat(unusedSeconds()).isEqualTo(3 * 50);
    }

    @Test
    void workersThatVanishedDuringAnOutageAreNotChargedForIt() {
        scenario.after(150).then(scheduler -> {}).at(5000).restart();
        assertThat(unusedSeconds()).isEqualTo(3 * 50);
    }

    @Test
    void aLossThatIsDatedBackTakesBackOnlyThatWorkersTime() {
        scenario.submit(job("other", 1))
                .after(300)
                .then(scheduler -> scheduler.workerGone("w-4", "gone", 200 * Micros.SECOND))
                .after(1000);
        assertThat(unusedSeconds()).isEqualTo(2 * 600 + 100);
    }
}
