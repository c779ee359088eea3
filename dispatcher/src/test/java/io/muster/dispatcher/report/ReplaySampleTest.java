package io.muster.dispatcher.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Replication;
import io.muster.dispatcher.history.JobHistory;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.protocol.JoinRequest;
import io.muster.protocol.TaskResult;
import io.muster.settings.FairShareSettings;
import io.muster.settings.PolicyName;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReplaySampleTest {
    @Test
    void aReplicatedJobIsReplayedOnceInAPoolThatIsNoLongerExternal() {
        SchedulerHarness service = new SchedulerHarness("pools: {default: {provider: external, policy: backfill}}", 1);
        JobSpec job = JobSpec.builder(JobCommand.shell("work"))
                .id("j")
                .pool("default")
                .queue("default")
                .replicas(2)
                .outputs(List.of("out"))
                .build();
        service.step(batch -> Stream.of("a", "b").forEach(name -> batch.join("default", new JoinRequest(name, null))));
        service.step(batch -> batch.submit(List.of(job), "ada"));
        service.connectWorkers();
        service.now += Micros.HOUR;
        service.step(batch -> batch.updateScheduler(scheduler -> Stream.of(1, 2).forEach(attempt -> {
            scheduler.replicas().outputsSaved("j", attempt, "x", 0);
            scheduler.taskEnded("j", attempt, 0, TaskResult.exited(0, service.now));
        })));
        service.step(batch -> batch.updateScheduler(
                scheduler -> Stream.of("w-1", "w-2").forEach(id -> scheduler.workerGone(id, "", service.now))));
        service.restartWith("pools: {default: {policy: backfill}}");

        ReplaySample sample = ReplaySample.of(
                JobHistory.ofRetainedJobs(),
                service.state(),
                service.settings.pools().get("default"),
                new Period(0, Micros.NEVER));

        FairShareSettings sharing = service.settings.scheduler().sharing();
        assertThat(sample.replay(sharing)).hasSameSizeAs(PolicyName.values());
        assertThat(sample.workload(sharing)).singleElement().matches(each -> !Replication.isAskedBy(each.spec()));
    }
}
