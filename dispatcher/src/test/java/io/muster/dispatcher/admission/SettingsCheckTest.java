package io.muster.dispatcher.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.job.Resources;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.policies.facts.AgentContact;
import io.muster.policies.facts.WorkerRecord;
import io.muster.protocol.JoinRequest;
import io.muster.settings.PolicyName;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SettingsCheckTest {
    private static final Resources ONE_GPU = new Resources(0, 0, 1, null);

    private static JobSpec.Builder job(String id) {
        return JobSpec.builder(JobCommand.shell("work")).id(id).pool("default").queue("default");
    }

    @ParameterizedTest
    @EnumSource(PolicyName.class)
    void aWaitingJobThatNoLongerFitsTheMachineStopsNeitherTheServiceNorOtherJobs(PolicyName policy) {
        SchedulerHarness harness = new SchedulerHarness("pools: {default: {policy: " + policy + "}}", 1);
        harness.step(batch -> batch.submit(List.of(job("gpu").resources(ONE_GPU).build()), "ada"));
        harness.state()
                .workers()
                .leased()
                .forEach(worker -> harness.step(batch -> batch.updateScheduler(
                        scheduler -> scheduler.workerRefused(worker.id(), "the service stopped"))));

        harness.settings = harness.settings.onLocalMachine(new Resources(4000, 1L << 30, 0, null));
        harness.restart();
        harness.step(batch -> batch.submit(List.of(job("plain").build()), "ada"));
        for (WorkerRecord worker : harness.state().workers().leased()) {
            assertThat(worker.resources().gpus()).isZero();
            harness.step(batch -> batch.updateScheduler(
                    scheduler -> scheduler.workerUp(worker.id(), new AgentContact("first", "host", 20_000))));
        }

        assertThat(harness.jobs.get("gpu").state()).isEqualTo(JobState.QUEUED);
        assertThat(harness.jobs.get("plain").state()).isEqualTo(JobState.RUNNING);
    }

    @Test
    void aShapeCannotBeRemovedWhileAWaitingJobNeedsIt() {
        SchedulerHarness harness =
                new SchedulerHarness("pools: {default: {shapes: {cpu: {cpu: 1}, gpu: {gpu: 1}}}}", 1);
        harness.step(batch -> batch.submit(List.of(job("a").resources(ONE_GPU).build()), "ada"));

        assertThatThrownBy(() -> harness.restartWith("pools: {default: {shapes: {cpu: {cpu: 1}}}}"))
                .hasMessageContaining("job a still waits, and each task needs 1 GPU");
    }

    @Test
    void aStartUnderAnotherPolicyIsRefusedWhileAReplicatedJobRuns() {
        SchedulerHarness harness = new SchedulerHarness("pools: {default: {provider: external, policy: backfill}}", 1);
        harness.step(batch -> batch.join("default", new JoinRequest("a", null)));
        harness.step(batch -> batch.submit(
                List.of(job("j").replicas(2).outputs(List.of("out")).build()), "ada"));
        harness.connectWorkers();
        assertThatThrownBy(() -> harness.restartWith("pools: {default: {provider: external, policy: afcfs}}"))
                .hasMessageContaining("job j still runs, and");
    }
}
