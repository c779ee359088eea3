package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.pool.WorkerState;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Tally;
import io.muster.protocol.TaskResult;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replicas on machines that are broken, slow or lost, or that never stop. */
class FaultyMachinesTest extends ReplicaFixture {
    private static final TaskResult STOPPED = new TaskResult(TaskResult.Ending.STOPPED, 143, 0, null);

    @Test
    void aSecondAnswerOfOneMachineDoesNotCount() {
        join("a", "b").submit(replicated("j", 2, 2));
        answer("j", "a", "x");
        answer("j", "b", "x");
        JobRecord job = pool.jobs.get("j");
        JobRecord twice =
                job.with(job.attempts().get(1).with(job.attempts().get(0).replica()));
        assertThat(Tally.of(twice).answered()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {127, 126, 74})
    void twoMachinesThatFailAlikeDoNotFailTheJobAndRestUnlessATransferFailed(int code) {
        join("c", "d").submit(job("busy", 2));
        join("a", "b").submit(replicated("j", 2, 2));
        end("j", "a", TaskResult.exited(code, 0));
        end("j", "b", TaskResult.exited(code, 0));
        pool.restart().expectWaiting("j").finish("busy");
        answer("j", "c", "x");
        answer("j", "d", "x");
        String verdict = code == 127 ? "OUTVOTED" : "DIFFERED";
        assertThat(verdicts("j")).containsExactly("a " + verdict, "b " + verdict, "c AGREED", "d AGREED");
        assertThat(reputation("a").isResting(0)).isEqualTo(code == 127);
    }

    @Test
    void aJobThatFailsEverywhereEndsOnceNoQuorumCanSucceed() {
        join("a", "b", "c", "d", "e").submit(replicated("j", 2, 2).maxReplicas(4));
        for (int answer = 0; answer < 3; answer++) {
            end("j", pool.jobs.get("j").lastAttempt().replica().machine(), TaskResult.exited(3, 0));
        }
        end("j", machineOf("j"), STOPPED);
        pool.expectEnd("j", Outcome.Reason.TASK_FAILED, 3, 0, 4);
        assertThat(pool.jobs.get("j").outcome().message()).startsWith("3 of 3 replicas failed alike");
    }

    @Test
    void aFailedJobStandsForAReplicaOfItsQuorum() {
        join("a", "b").submit(replicated("j", 3, 2));
        join("c");
        answer("j", "c", "x");
        end("j", "a", TaskResult.exited(3, 0));
        end("j", "b", TaskResult.exited(3, 0));
        assertThat(pool.jobs.get("j").lastAttempt().outcome().exitCode()).isEqualTo(3);
    }

    @Test
    void lossesDoNotStopTheReplicasThatCanStillMakeAQuorum() {
        join("a", "b", "c", "d").submit(replicated("j", 4, 2).maxAttempts(2));
        pool.lose("w-1").lose("w-2");
        answer("j", "c", "x");
        answer("j", "d", "x");
        assertThat(pool.jobs.get("j").state()).isEqualTo(JobState.SUCCEEDED);
    }

    @Test
    void aMachineThatIgnoresAStopIsGivenUp() {
        join("a", "b", "c").submit(replicated("j", 3, 2).gracePeriod(Duration.ofSeconds(10)));
        answer("j", "a", "x");
        answer("j", "b", "x");
        pool.restart().after(309).expectRunning("j").after(1).expectEnd("j", Outcome.Reason.COMPLETED, 0, null, 3);
        assertThat(pool.in(WorkerState.RELEASING)).containsExactly("w-3");
    }

    @Test
    void aMachineThatIgnoresTheTimeLimitLosesItsReplicaToAnother() {
        join("a", "b")
                .submit(replicated("j", 2, 2).timeLimit(Duration.ofSeconds(100)).gracePeriod(Duration.ofSeconds(10)));
        answer("j", "a", "x");
        join("c").after(100 + 3600 + 309);
        assertThat(machineOf("j")).isEqualTo("b");
        pool.after(1);
        assertThat(machineOf("j")).isEqualTo("c");
    }

    @Test
    void aCancellationAfterTheQuorumChangesNothing() {
        join("a", "b", "liar", "slow").submit(replicated("j", 4, 2));
        answer("j", "liar", "wrong");
        answer("j", "a", "x");
        answer("j", "b", "x");
        pool.cancel("j");
        end("j", "slow", STOPPED);
        assertThat(pool.jobs.get("j").state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(reputation("liar").outvoted()).isEqualTo(1);
    }

    @Test
    void aFastMachineRunsAheadOfASlowOneOnlyAsFarAsADecisionSearches() {
        join("slow").submit(job("long", 1));
        join("fast")
                .submit(IntStream.range(0, 250)
                        .mapToObj(index -> replicated("j" + index, 2, 2))
                        .toArray(JobSpec.Builder[]::new));
        IntStream.range(0, 200).forEach(index -> answer("j" + index, "fast", "x"));
        pool.expectRunning("long").finish("long");
        answer("j0", "slow", "x");
        assertThat(machineOf("j200")).isEqualTo("fast");
    }
}
