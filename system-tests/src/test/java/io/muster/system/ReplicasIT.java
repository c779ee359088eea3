package io.muster.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.muster.api.job.AttemptView;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.api.job.ReplicaView;
import io.muster.api.pool.WorkerView;
import io.muster.harness.Await;
import io.muster.harness.ChildProcess;
import io.muster.settings.AccessSettings;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Replicas on machines that join, of which one gives another answer. */
class ReplicasIT extends SharedService {
    private static final String ADAS_TOKEN = "muster_of_ada";

    @Override
    String settings() {
        return """
                access: {tokens: {ada: {sha256: '%s', role: machine, pools: [lab], machines: [ada]}}}
                pools:
                  lab: {provider: external, policy: backfill}
                  private: {provider: external, policy: afcfs}
                  cloud: {maxWorkers: 2}
                routes:
                  burst: {pools: [lab, cloud]}
                """.formatted(AccessSettings.hashOf(ADAS_TOKEN));
    }

    @Test
    void aQuorumOutvotesAMachineWhichThenRestsUntilAnAdminResumesIt() {
        try (ChildProcess liar = join("liar", "41", "022");
                ChildProcess ada = join("ada", "42", "022")) {
            String script = "umask $MASK; mkdir out; echo $ANSWER >out/sum";
            succeed("run", "-d", "--id=sum", "--pool=lab", "--quorum=2", "--outputs=out", "--", "sh", "-c", script);
            JobView split =
                    Await.until(() -> api.job("sum"), job -> job.reason().equals("TOO_FEW_MACHINES"));
            assertThat(split.message()).as(ada.toString()).contains("ada, liar");

            try (ChildProcess bob = join("bob", "42", "077")) {
                JobView job = api.awaitEnd("sum");

                assertThat(job.state()).as(bob.toString()).isEqualTo(JobState.SUCCEEDED);
                assertThat(job.attempts())
                        .map(AttemptView::replica)
                        .extracting(ReplicaView::machine, ReplicaView::verdict)
                        .containsExactlyInAnyOrder(
                                tuple("liar", "OUTVOTED"), tuple("ada", "AGREED"), tuple("bob", "AGREED"));
                assertThat(api.run("{pool: lab, quorum: 2, outputs: out, command: mkdir out}")
                                .message())
                        .contains("2 of 2 replicas failed alike", "its outputs match no file");
            }
            succeed("download", "sum");
            assertThat(muster.home().resolve("sum/out/sum")).hasContent("42");
            assertThat(succeed("status", "sum").out()).containsPattern("liar +sha256:\\w{12} +OUTVOTED");
            assertThat(api.get("/q/metrics").body())
                    .containsPattern("muster_replicas_total\\{.*pool=\"lab\",verdict=\"OUTVOTED\".* 1.0")
                    .containsPattern("muster_resting_machines\\{.*pool=\"lab\".* 1.0");
            restsUntilResumed(liar);
        }
    }

    private void restsUntilResumed(ChildProcess liar) {
        Await.until(liar::err, text -> text.contains("gave a result that a quorum outvoted, and rests until"));
        assertThat(succeed("machines").out()).containsPattern("liar +lab .* 0 +0 +1 +100% +\\d");

        succeed("resume", "lab", "--machine=liar");

        Await.until(() -> api.workers("lab").stream().map(WorkerView::machine).toList(), all -> all.contains("liar"));
    }

    @Test
    void jobsWhoseReplicasCannotBeComparedAreRefused() {
        List<List<String>> cases = List.of(
                List.of("pool: lab", "the job needs outputs"),
                List.of("pool: lab, outputs: a, tasks: 2", "must have one task"),
                List.of("pool: lab, outputs: a, checkpoint: true", "cannot have a checkpoint"),
                List.of("pool: lab, outputs: a, apiToken: true", "cannot have apiToken"),
                List.of("pool: lab, outputs: a, workdir: /tmp", "cannot have an absolute workdir"),
                List.of("pool: lab, outputs: a, quorum: 4", "must not be more than replicas"),
                List.of("pool: lab, outputs: a, maxReplicas: 2", "must be from 3"),
                List.of("pool: cloud, outputs: a", "name a pool with provider external"),
                List.of("pool: burst, outputs: a", "burst is a route"),
                List.of("pool: private, outputs: a", "needs policy backfill"));
        for (List<String> refused : cases) {
            assertThat(api.post("jobs", "{command: x, replicas: 3, " + refused.get(0) + "}")
                            .expect(400)
                            .body())
                    .contains(refused.get(1));
        }
    }

    @Test
    void aTokenThatListsNamesJoinsUnderNoOther() {
        assertThat(api.withToken(ADAS_TOKEN)
                        .post("pools/lab/join?machine=bob", "")
                        .expect(403)
                        .body())
                .contains("'ada' may not join as 'bob', only as ada");
    }

    private ChildProcess join(String name, String answer, String umask) {
        return (name.equals("ada") ? muster.withVariable("MUSTER_TOKEN", ADAS_TOKEN) : muster)
                .withVariable("ANSWER", answer)
                .withVariable("MASK", umask)
                .start("join", "--pool=lab", "--name=" + name);
    }
}
