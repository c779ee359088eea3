package io.muster.dispatcher.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.muster.api.Micros;
import io.muster.api.job.Resources;
import io.muster.api.pool.PoolView;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.dispatcher.state.ProviderFailures;
import io.muster.protocol.JoinRequest;
import io.muster.settings.PoolSettings;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MachineViewsTest {
    private static final Resources SLOT = new Resources(4000, 8L << 30, 1, "Tesla T4");

    @Test
    void aMachineShowsItsSlotsTogetherAndCountsTheirTimeOnce() {
        SchedulerHarness harness = new SchedulerHarness("pools: {default: {provider: external, leaseTimeout: 2h}}", 1);
        harness.step(batch ->
                IntStream.range(0, 3).forEach(slot -> batch.join("default", new JoinRequest("desk", null, SLOT))));
        harness.now += Micros.HOUR;
        harness.connectWorkers();
        harness.now += 2 * Micros.HOUR;
        harness.step(batch ->
                batch.updateScheduler(scheduler -> scheduler.workerGone("w-1", "it was stopped", harness.now)));
        harness.now += Micros.HOUR;
        Views views = new Views(harness.state(), harness.now, harness.settings.pools());

        assertThat(views.machines()).singleElement().satisfies(machine -> {
            assertThat(machine.workers()).containsExactly("w-2", "w-3");
            assertThat(machine.hardware()).isEqualTo(new Resources(8000, 16L << 30, 2, "Tesla T4"));
            assertThat(machine.availability()).isEqualTo(0.75);
        });
        assertThat(views.worker(harness.workers.get("w-2")).resources()).isEqualTo(SLOT);
    }

    @Test
    void onlyALocalPoolWithoutShapesShowsItsMachine() {
        SchedulerHarness harness = new SchedulerHarness("pools: {default: {}, shaped: {shapes: {small: {cpu: 1}}}}", 1);
        Map<String, PoolSettings> pools = harness.settings.onLocalMachine(SLOT).pools();
        PoolViews views = new PoolViews(harness.state());

        assertThat(pools.values().stream().map(pool -> views.pool(pool, new ProviderFailures())))
                .extracting(PoolView::machine, pool -> pool.shapes().size())
                .containsExactly(tuple(SLOT, 0), tuple(null, 1));
    }
}
