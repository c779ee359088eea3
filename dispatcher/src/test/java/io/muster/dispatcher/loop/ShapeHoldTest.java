package io.muster.dispatcher.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.feature.FeatureLevel;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.pool.PoolView;
import io.muster.dispatcher.state.ProviderFailures;
import io.muster.dispatcher.view.PoolViews;
import io.muster.dispatcher.view.Views;
import io.muster.policies.facts.WorkerRecord;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShapeHoldTest {
    private static final String SETTINGS = "pools: {default: {}, shaped: {shapes: {small: {cpu: 1}}}}";

    private final SchedulerHarness harness = new SchedulerHarness(SETTINGS, 1);

    @Test
    void theLevelRisesOnlyWithTheFirstWorkerThatHasAShapeAndIsStoredBeforeIt() {
        submit("default");
        assertThat(harness.workers).hasSize(1);
        assertThat(harness.state().featureLevel()).isEqualTo(FeatureLevel.FIRST);

        submit("shaped");
        assertThat(harness.state().featureLevel()).isEqualTo(FeatureLevel.SECOND);
        assertThat(harness.journal.records.stream()
                        .takeWhile(record -> !record.value().contains("\"shape\"")))
                .hasSizeLessThan(harness.journal.records.size())
                .anyMatch(record -> record.key().equals("level"));
    }

    @Test
    void aJobWaitsAndSaysWhyUntilTheOlderDispatcherHasGone() {
        harness.oldestLevel = FeatureLevel.FIRST;
        submit("shaped");
        submit("default");
        harness.step(batch -> batch.setDrained("shaped", true));
        harness.step(batch -> batch.setDrained("shaped", false));

        assertThat(harness.workers.values()).extracting(WorkerRecord::pool).containsExactly("default");
        assertThat(harness.state().featureLevel()).isEqualTo(FeatureLevel.FIRST);
        assertThat(views().job(harness.jobs.get("shaped")).message())
                .contains("runs an older release; upgrade or stop it");
        assertThat(shapedPool().drained()).isFalse();
        assertThat(shapedPool().leaseFailure()).contains("older release");

        harness.oldestLevel = FeatureLevel.SECOND;
        assertThat(harness.wakeAt()).isLessThanOrEqualTo(harness.now + Micros.SECOND);
        harness.step(batch -> {});
        harness.connectWorkers();

        assertThat(harness.jobs.get("shaped").state()).isEqualTo(JobState.RUNNING);
        assertThat(harness.state().featureLevel()).isEqualTo(FeatureLevel.SECOND);
        assertThat(shapedPool().leaseFailure()).isNull();
    }

    @Test
    void aPoolThatAnAdminHasDrainedStaysDrainedWhenTheHoldEnds() {
        harness.oldestLevel = FeatureLevel.FIRST;
        submit("shaped");
        harness.step(batch -> batch.setDrained("shaped", true));
        harness.oldestLevel = FeatureLevel.SECOND;
        harness.step(batch -> {});

        assertThat(shapedPool().drained()).isTrue();
        assertThat(harness.workers).isEmpty();
    }

    private void submit(String pool) {
        JobSpec job = JobSpec.builder(JobCommand.shell("work"))
                .id(pool)
                .pool(pool)
                .queue("q")
                .build();
        harness.step(batch -> batch.submit(List.of(job), "ada"));
    }

    private Views views() {
        return new Views(harness.state(), harness.now, harness.settings.pools());
    }

    private PoolView shapedPool() {
        return new PoolViews(harness.state()).pool(harness.settings.pools().get("shaped"), new ProviderFailures());
    }
}
