package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static io.muster.policies.Fixtures.pool;
import static io.muster.policies.SchedulerScenario.given;
import static io.muster.settings.PolicyName.BACKFILL;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** A job that lacks two limits of its quota, of which a later job that waits in the pool has a part of one. */
class QuotaRecallTest {
    private static SchedulerScenario withAnUrgentJob(boolean gpuJobIsPreemptible) {
        return given(pool(BACKFILL).with("maxWorkers", 4))
                .sharing("queues: {default: {maxCpus: 4, maxGpus: 1}}")
                .submit(job("gpu", 1, "cpu: 1, gpu: 1").preemptible(gpuJobIsPreemptible))
                .allUp()
                .submit(job("later", 1, "cpu: 3"))
                .submit(job("urgent", 1, "cpu: 2, gpu: 1").priority(5));
    }

    @Test
    void theLaterJobIsNotRecalledAndAdmittedAgainInEveryDecision() {
        withAnUrgentJob(false)
                .then(scheduler -> assertThat(scheduler.decide().changes()).isEmpty());
    }

    @Test
    void theUrgentJobPreemptsForOneLimitAndTakesTheOtherFromTheLaterJob() {
        withAnUrgentJob(true).expectStopping("gpu").stop("gpu").allUp().expectRunning("urgent");
    }
}
