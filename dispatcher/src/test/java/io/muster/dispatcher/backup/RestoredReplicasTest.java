package io.muster.dispatcher.backup;

import static io.muster.dispatcher.backup.RestoreFixture.backUp;
import static io.muster.dispatcher.backup.RestoreFixture.job;
import static io.muster.dispatcher.backup.RestoreFixture.release;
import static io.muster.dispatcher.backup.RestoreFixture.restore;
import static io.muster.dispatcher.backup.RestoreFixture.submit;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.policies.JoinResult;
import io.muster.protocol.JoinRequest;
import io.muster.protocol.TaskResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RestoredReplicasTest {
    private static final String SETTINGS = "pools: {default: {provider: external, policy: backfill, maxWorkers: 3}}";

    private final SchedulerHarness source = new SchedulerHarness(SETTINGS, 1);
    private final SchedulerHarness target = new SchedulerHarness(SETTINGS, 2);

    @BeforeEach
    void startReplicas() {
        Stream.of("a", "b", "c").forEach(name -> join(source, name));
        submit(source, "id: j, replicas: 3, maxAttempts: 3, outputs: out");
    }

    @Test
    void interruptedReplicasAreNotCountedAsLost() throws IOException {
        restore(backUp(source), target);
        Stream.of("a", "b", "c").forEach(name -> join(target, name));
        release(target, "j");
        assertThat(job(target, "j").runningAttempts()).hasSize(3);
    }

    @Test
    void reputationsAndRestsAreRestored() throws IOException {
        answer(1, "wrong");
        answer(2, "right");
        answer(3, "right");
        String liar = job(source, "j").attempts().get(0).replica().machine();

        restore(backUp(source), target);

        assertThat(target.state().workers().reputations())
                .hasSize(3)
                .containsExactlyInAnyOrderElementsOf(source.state().workers().reputations());
        assertThat(join(target, liar).message()).contains("rests until");
    }

    private void answer(int attempt, String digest) {
        source.step(batch -> batch.updateScheduler(scheduler -> {
            scheduler.replicas().outputsSaved("j", attempt, digest, 0);
            scheduler.taskEnded("j", attempt, 0, TaskResult.exited(0, source.now));
        }));
    }

    private static JoinResult join(SchedulerHarness service, String machine) {
        List<JoinResult> results = new ArrayList<>();
        service.step(batch -> results.add(batch.join("default", new JoinRequest(machine, null))));
        return results.get(0);
    }
}
