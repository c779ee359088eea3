package io.muster.dispatcher.backup;

import static io.muster.dispatcher.backup.RestoreFixture.backUp;
import static io.muster.dispatcher.backup.RestoreFixture.restore;
import static io.muster.dispatcher.loop.ReservationFixture.MINUTE;
import static io.muster.dispatcher.loop.ReservationFixture.SETTINGS;
import static io.muster.dispatcher.loop.ReservationFixture.pass;
import static io.muster.dispatcher.loop.ReservationFixture.reserve;
import static io.muster.dispatcher.loop.ReservationFixture.view;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.Micros;
import io.muster.api.pool.ReservationView;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.policies.ledger.Ledger;
import io.muster.policies.ledger.Slice;
import io.muster.policies.ledger.Usage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RestoredReservationsTest {
    private final SchedulerHarness source = new SchedulerHarness(SETTINGS, 1);
    private final SchedulerHarness target = new SchedulerHarness(SETTINGS, 2);

    @Test
    void aWindowGoesOnAfterARestoreAndTheTimeBetweenIsNotCharged() throws IOException {
        reserve(source, "id: demo, workers: 2, from: 30m, for: 3h");
        pass(source, 90 * MINUTE);
        target.now = source.now + 60 * MINUTE;

        assertThat(restore(backUp(source), target)).singleElement().asString().contains("reservations", "demo");

        target.connectWorkers();
        assertThat(view(target, "demo").readyWorkers()).isEqualTo(2);
        pass(target, 90 * MINUTE);
        assertThat(view(target, "demo").state()).isEqualTo(ReservationView.State.ENDED);
        assertThat(target.state()
                        .ledger()
                        .between(0, Micros.NEVER)
                        .mapToLong(bucket -> bucket.usage().reserved())
                        .sum())
                .isEqualTo(2 * 120 * MINUTE);
    }

    @Test
    void theUnusedTimeThatWasOpenAtTheBackupIsInThePartsOfAnHour() throws IOException {
        reserve(source, "id: demo, workers: 2, from: 30m, for: 3h");
        pass(source, 50 * MINUTE);
        target.now = source.now;

        restore(backUp(source), target);

        Ledger ledger = target.state().ledger();
        List<Usage> minutes = new ArrayList<>();
        ledger.slices(Slice.Resolution.MINUTE, 0, target.now + Micros.HOUR)
                .forEach(slice -> ledger.visit(slice, (account, usage) -> minutes.add(usage)));
        assertThat(minutes.stream().mapToLong(Usage::reserved).sum()).isEqualTo(2 * 20 * MINUTE);
    }

    @Test
    void aServiceWithAReservationOfItsOwnTakesNoBackup() {
        reserve(source, "workers: 4, from: 1h, for: 1h");
        reserve(target, "workers: 4, from: 1h, for: 1h");

        assertThatThrownBy(() -> restore(backUp(source), target)).hasMessageContaining("cancel them first");
    }
}
