package io.muster.dispatcher.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobFile;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.kafka.KafkaClients;
import io.muster.dispatcher.kafka.TestBroker;
import io.muster.dispatcher.loop.EventQueue;
import io.muster.dispatcher.loop.SchedulerHarness;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.CommittedJob;
import io.muster.dispatcher.state.CommittedState;
import io.muster.protocol.TaskResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputReaderTest {
    private final SchedulerHarness service =
            new SchedulerHarness("{pools: {default: {maxWorkers: 2}}, limits: {finishedJobAge: 1m}}", 1);
    private final CommittedState committed = new CommittedState(CommittedState.Timeouts.SYSTEM);

    @Test
    void aSlowFollowerGetsAllTheOutputOfAnElementThatIsForgottenMeanwhile(@TempDir Path folder) throws IOException {
        try (TestBroker broker = new TestBroker(folder, Map.of());
                KafkaClients clients = new KafkaClients(broker.settings("").kafka(), broker.bootstrap());
                OutputTopic topic = new OutputTopic(clients, new EventQueue())) {
            KafkaClients.resultOf(clients.admin()
                    .createTopics(List.of(new NewTopic(clients.settings().outputTopic(), 1, (short) 1)))
                    .all());
            startSweep();
            topic.loaded(service.state());
            String task = new AssignedTask(element().record(), 0).key();
            topic.append(task, 0, "first\n".getBytes(UTF_8)).join();
            ByteArrayOutputStream slowClient = new ByteArrayOutputStream() {
                @Override
                public void flush() {
                    topic.append(task, 6, "last\n".getBytes(UTF_8)).join();
                    endAndForgetElement();
                }
            };

            new OutputReader(topic, committed)
                    .copy(
                            new OutputReader.Query("sweep_0", null, null, true, false, LineSelection.ALL),
                            slowClient,
                            () -> false);

            assertThat(element().outputs()).isEmpty();
            assertThat(slowClient.toString(UTF_8)).isEqualTo("first\nlast\n");
        }
    }

    private void startSweep() {
        JobSpec sweep = JobFile.read("{id: sweep, array: 0-1, command: x}".getBytes(UTF_8))
                .jobs()
                .get(0);
        service.step(batch ->
                batch.submit(List.of(new Admission(service.settings).admit(sweep, () -> "", "vision")), "ada"));
        service.connectWorkers();
        committed.publish(service.state(), List.of());
    }

    private void endAndForgetElement() {
        service.step(batch -> batch.updateScheduler(
                scheduler -> scheduler.taskEnded("sweep_0", 1, 0, TaskResult.exited(0, service.now))));
        service.now += Micros.of(Duration.ofMinutes(2));
        service.step(batch -> {});
        committed.publish(service.state(), List.of());
    }

    private CommittedJob element() {
        return service.state().jobs().get("sweep_0");
    }
}
