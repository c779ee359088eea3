package io.muster.dispatcher.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Json;
import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobView;
import io.muster.api.job.Resources;
import io.muster.api.pool.VolumeView;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.dispatcher.state.ProviderFailures;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.TaskPlacement;
import io.muster.settings.PoolSettings;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;

class HostsAndVolumesTest {
    private final SchedulerHarness harness = new SchedulerHarness("""
            queues: {default: {}, vision: {}}
            kubernetes: {namespace: muster, server: 'http://muster:8080', agentImage: agent}
            pools:
              default: {}
              pods:
                provider: kubernetes
                image: worker
                pricePerHour: 1
                volumes:
                  home: {mountPath: /home/, persistentVolumeClaim: {claimName: home}}
                  images: {mountPath: /data/images, queues: [vision], persistentVolumeClaim: {claimName: images}}
            """, 1);
    private final Views views = new Views(harness.state(), harness.now, harness.settings.pools());

    @Test
    void answersHaveTheHostsInRankOrderAndEventsHaveNone() {
        JobSpec spec = JobSpec.builder(JobCommand.shell("work"))
                .id("a")
                .tasks(2)
                .pool("default")
                .queue("default")
                .build();
        List<TaskPlacement> placements = List.of(
                new TaskPlacement("w1", "10.0.0.9", BigDecimal.ONE, Micros.NEVER),
                new TaskPlacement("w2", "10.0.0.1", BigDecimal.ONE, Micros.NEVER));
        JobRecord job = JobRecord.of(new Submission(1, spec, "ada", 0))
                .with(new AttemptRecord(
                        1, "default", placements, 1, 0, Micros.NEVER, null, null, null, Resources.NONE));

        assertThat(List.of(views.job(job), views.jobInDetail(job, false, null)))
                .allSatisfy(view -> assertThat(view.attempts().get(0).hosts()).containsExactly("10.0.0.9", "10.0.0.1"));
        byte[] event = Json.write(views.jobInEvent(job));
        assertThat(new String(event, UTF_8)).doesNotContain("hosts");
        assertThat(Json.read(event, JobView.class).attempts().get(0).hosts()).isEmpty();
    }

    @Test
    void aQueueSeesOnlyTheVolumesThatItMayMount() {
        VolumeView home = new VolumeView("home", "/home");

        assertThat(volumesOf("pods", "vision")).containsExactly(home, new VolumeView("images", "/data/images"));
        assertThat(volumesOf("pods", "default")).containsExactly(home);
        assertThat(volumesOf("default", "vision")).isEmpty();
    }

    private List<VolumeView> volumesOf(String name, String queue) {
        PoolSettings pool = harness.settings.pools().get(name);
        return new PoolViews(views.state())
                .pool(pool, new ProviderFailures(), queue)
                .volumes();
    }
}
