package io.muster.policies;

import static io.muster.policies.Fixtures.job;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobState;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Reputation;
import io.muster.policies.status.PoolStatus;
import io.muster.protocol.TaskResult;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Replication with a quorum, and the reputation of machines. */
class ReplicasTest extends ReplicaFixture {
    @Test
    void theFirstQuorumWinsAndTheOtherReplicasAreStopped() {
        join("a", "b", "c").submit(replicated("j", 3, 2));
        answer("j", "a", "x");
        answer("j", "b", "x");
        assertThat(running("j", "c").outcome().reason()).isEqualTo(Outcome.Reason.SUPERSEDED);

        pool.restart();
        end("j", "c", new TaskResult(TaskResult.Ending.STOPPED, 143, 0, null));

        assertThat(pool.jobs.get("j").outcome().message()).isEqualTo("2 of 2 replicas agreed on its outputs");
        assertThat(verdicts("j")).containsExactly("a AGREED", "b AGREED", "c null");
        assertThat(reputation("a").agreed()).isEqualTo(1);
    }

    @Test
    void aMachineAnswersOnceWhateverItsSlotsAndHoldsUpNoOtherJob() {
        join("a", "a", "a").submit(replicated("j", 2, 2), replicated("k", 2, 2), job("plain", 1));
        pool.expectRunning("j", "k", "plain");
        answer("j", "a", "x");
        pool.expectWait("j", PoolStatus.Reason.TOO_FEW_MACHINES, "other than a").restart();
        pool.lose("w-1");
        join("a").expectWait("j", PoolStatus.Reason.TOO_FEW_MACHINES, "other than a");

        join("b");
        answer("j", "b", "x");

        assertThat(pool.jobs.get("j").state()).isEqualTo(JobState.SUCCEEDED);
    }

    @Test
    void aJobThatHasUsedEveryMachineSaysThatItsReplicasDiffer() {
        join("a", "b").submit(replicated("j", 2, 2));
        answer("j", "a", "x");
        answer("j", "b", "y");

        pool.expectWait("j", PoolStatus.Reason.TOO_FEW_MACHINES, "2 replicas gave 2 different answers");
    }

    @Test
    void aReplicaKeepsItsTurnForTheOneMachineThatItMayUse() {
        join("b").submit(job("first", 1));
        join("a").submit(replicated("j", 2, 2), job("later", 1), job("last", 1));
        answer("j", "a", "x");
        pool.expectRunning("first", "later");

        pool.finish("first").expectRunning("j", "later");
    }

    @Test
    void aCheckDoesNotGoBehindJobsThatWereSubmittedWithItsJob() {
        join("a", "b")
                .submit(adaptive("j"), job("second", 1), job("third", 1), job("spare", 1))
                .after(60);
        int attempt = running("j", "a").number();

        pool.then(scheduler -> {
            scheduler.taskEnded("second", 1, 0, TaskResult.exited(0, 60 * Micros.SECOND));
            scheduler.replicas().outputsSaved("j", attempt, "x", CHECKED);
            scheduler.taskEnded("j", attempt, 0, TaskResult.exited(0, 60 * Micros.SECOND));
        });

        pool.expectRunning("j", "third").expectWaiting("spare");
    }

    @Test
    void anUrgentReplicaPreemptsOnlyOnAMachineThatItMayUse() {
        join("b").submit(job("far", 1).preemptible(true));
        join("a", "a").after(1).submit(job("near", 1).preemptible(true));

        pool.submit(replicated("urgent", 2, 2).priority(100)).expectStopping("far");
    }

    @Test
    void anOutvotedMachineRestsForTimesThatDouble() {
        join("a", "b", "liar");
        outvoteLiar("j");
        assertThat(verdicts("j")).containsExactlyInAnyOrder("a AGREED", "b AGREED", "liar OUTVOTED");
        assertThat(refusalOf("liar")).contains("outvoted, and rests until 1970-01-01T00:10:00Z");
        pool.restart().after(599);
        assertThat(refusalOf("liar")).contains("rests until");

        pool.after(1);
        join("liar");
        outvoteLiar("k");

        assertThat(reputation("liar").restsUntil()).isEqualTo(1800 * Micros.SECOND);
        pool.then(scheduler -> scheduler.replicas().resumeMachine("default", "liar"));
        join("liar").restart().expectWorkers(3, 0);
    }

    @Test
    void aBusySlotOfAnOutvotedMachineTakesNoFurtherTaskEvenUnderANewLeader() {
        join("liar").submit(job("long", 1));
        join("a", "b", "liar");
        outvoteLiar("j");

        pool.restart().submit(job("one", 1), job("two", 1), job("three", 1)).finish("long");

        pool.expectRunning("one", "two").expectWorkers(2, 0);
    }

    @Test
    void oneFailureIsOutvotedAndAQuorumOfThemFailsTheJobWithoutBlame() {
        join("a", "b", "c").submit(replicated("bad", 3, 2));
        answer("bad", "a", "x");
        end("bad", "b", TaskResult.exited(3, 0));
        end("bad", "c", TaskResult.exited(3, 0));
        pool.expectEnd("bad", Outcome.Reason.TASK_FAILED, 3, 0, 3);
        assertThat(verdicts("bad")).containsExactlyInAnyOrder("a DIFFERED", "b AGREED", "c AGREED");
        assertThat(Stream.of("a", "b", "c"))
                .allMatch(name -> reputation(name).equals(Reputation.none("default", name)));

        pool.submit(replicated("good", 3, 2));
        end("good", "a", TaskResult.exited(3, 0));
        answer("good", "b", "x");
        answer("good", "c", "x");

        assertThat(verdicts("good")).containsExactlyInAnyOrder("a OUTVOTED", "b AGREED", "c AGREED");
    }

    @Test
    void aSlowMachineIsNotBlamedAndSuccessWithoutOutputsIsNoAgreement() {
        join("a", "b", "c").submit(replicated("j", 3, 2));
        end("j", "a", new TaskResult(TaskResult.Ending.TIMED_OUT, 124, 0, null));
        answer("j", "b", "x");
        answer("j", "c", "x");
        assertThat(verdicts("j")).contains("a DIFFERED");

        pool.submit(replicated("empty", 3, 3));
        Stream.of("a", "b", "c").forEach(machine -> end("empty", machine, TaskResult.exited(0, 0)));

        assertThat(pool.jobs.get("empty").outcome().message()).endsWith("failed alike: they saved no outputs");
        assertThat(pool.jobs.get("empty").state()).isEqualTo(JobState.FAILED);
    }

    @Test
    void replicasAreAddedUntilTheLimitAndTheFailureListsTheAnswers() {
        join("a", "b").submit(replicated("j", 2, 2).maxReplicas(3));
        answer("j", "a", "x");
        end("j", "b", TaskResult.exited(1, 0));
        join("c", "d");
        answer("j", "c", "y");

        pool.expectEnd("j", Outcome.Reason.NO_QUORUM, null, null, 3);
        assertThat(pool.jobs.get("j").outcome().message()).endsWith("a gave x, b gave exit code 1, c gave y");
    }

    @Test
    void oneMachineThatKeepsDroppingItsReplicaCannotFailTheJob() {
        join("a").submit(replicated("j", 2, 2).maxAttempts(2));
        for (int drop = 0; drop < 3; drop++) {
            end("j", "a", new TaskResult(TaskResult.Ending.STOPPED, 143, 0, null));
        }
        pool.expectWait("j", PoolStatus.Reason.TOO_FEW_MACHINES, "other than a");

        join("b").lose("w-2").expectEnd("j", Outcome.Reason.WORKER_LOST, null, null, 4);
    }

    @Test
    void aProvenMachineRunsAloneAndEarnsNothingUnlessItIsChecked() {
        join("a", "b");
        for (int round = 0; round < Reputation.STREAK_TO_PROVE; round++) {
            String id = "j" + round;
            pool.submit(adaptive(id));
            answer(id, machineOf(id), "x", NOT_CHECKED);
            answer(id, machineOf(id), "x", NOT_CHECKED);
        }
        pool.restart().submit(adaptive("alone"));
        answer("alone", machineOf("alone"), "x", NOT_CHECKED);
        assertThat(pool.jobs.get("alone").outcome().message()).endsWith("and was not checked");
        assertThat(Stream.of("a", "b")).allMatch(name -> reputation(name).agreed() == Reputation.STREAK_TO_PROVE);

        pool.submit(adaptive("drawn"));
        answer("drawn", machineOf("drawn"), "x", CHECKED);
        pool.restart().expectRunning("drawn");
        answer("drawn", machineOf("drawn"), "x", NOT_CHECKED);
        assertThat(verdicts("drawn")).containsExactlyInAnyOrder("a AGREED", "b AGREED");

        pool.submit(adaptive("fails"));
        save("fails", machineOf("fails"), "x", NOT_CHECKED, TaskResult.exited(1, 0));
        pool.expectRunning("fails");
    }

    @Test
    void eachElementOfAnArrayHasItsOwnQuorum() {
        join("a", "b").submit(replicated("sweep", 2, 2).array(JobArray.parse("0-2")));
        for (String element : List.of("sweep_0", "sweep_1", "sweep_2")) {
            answer(element, "a", element);
            answer(element, "b", element);
        }

        assertThat(pool.jobs.get("sweep").state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(reputation("a").streak()).isEqualTo(3);
    }

    @Test
    void aHeldArrayStartsNoFurtherReplicaOfARunningElement() {
        join("a").submit(replicated("sweep", 2, 2).array(JobArray.parse("0")));
        change("sweep", JobAction.HOLD);
        join("b");
        assertThat(pool.jobs.get("sweep_0").attempts()).hasSize(1);

        change("sweep", JobAction.RELEASE);

        assertThat(pool.jobs.get("sweep_0").runningAttempts()).hasSize(2);
    }

    @Test
    void aRestIsNotLengthenedWhileItLastsAndALongStreakIsForgiven() {
        Reputation caught =
                Reputation.none("p", "m").afterOutvoted(0).afterOutvoted(1).afterAgreeing(2);
        assertThat(caught).isEqualTo(new Reputation("p", "m", 1, 2, 0, 1, 600 * Micros.SECOND, 2));

        Reputation reformed = Stream.iterate(caught, each -> each.afterAgreeing(Micros.HOUR))
                .skip(100)
                .findFirst()
                .orElseThrow();

        assertThat(reformed.checkRate()).isEqualTo(0.05);
        assertThat(reformed.afterOutvoted(Micros.HOUR).restsUntil()).isEqualTo(Micros.HOUR + 600 * Micros.SECOND);
    }
}
