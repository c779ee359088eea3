package io.muster.dispatcher.loop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.Names;
import io.muster.api.job.ChangeRequest;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobFile;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.job.JobUpdate;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.protocol.TaskResult;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Retries that meet jobs and elements which are forgotten. */
class RetryTest {
    private final SchedulerHarness harness = new SchedulerHarness("limits: {finishedJobs: 1}", 1);

    @Test
    void aJobThatNeverStartedIsNotRetriedOnceItsDependencyIsForgotten() {
        submit("{id: first, command: work}, {id: second, after: first, command: work}");
        harness.step(batch -> Stream.of("first", "second").forEach(id -> batch.cancel(batch.get(id), "ada")));

        assertThat(retry("second").refused().get("second")).hasMessageContaining("job first, which is forgotten");
    }

    @Test
    void aJobThatHasRunIsRetriedAlthoughItsDependencyIsForgotten() {
        submit("{id: first, command: work}, {id: second, after: first, command: work}");
        finish("first");
        finish("second");

        assertThat(retry("second").refused()).isEmpty();
        assertThat(harness.state().jobs().find("first")).isEmpty();
        assertThat(harness.jobs.get("second").state()).isEqualTo(JobState.RUNNING);
    }

    @Test
    void eachRunOfAForgottenElementHasItsOwnKeyEvenIfTheClockIsSetBack() {
        submit("{id: sweep, array: '0', command: work}");
        harness.now -= Micros.HOUR;
        List<String> keys = new ArrayList<>();

        for (int run = 0; run < 3; run++) {
            keys.add(finish("sweep_0"));
            assertThat(harness.jobs.get("sweep").state()).isEqualTo(JobState.SUCCEEDED);
            assertThat(harness.jobs.get("sweep_0").attempts()).hasSize(1);
            assertThat(retry("sweep_0").refused()).isEmpty();
        }

        assertThat(keys).doesNotHaveDuplicates();
    }

    private void submit(String jobs) {
        List<JobSpec> admitted = JobFile.read(("[" + jobs + "]").getBytes(UTF_8)).jobs().stream()
                .map(job -> new Admission(harness.settings).admit(job, Names::newJobId, Names.DEFAULT))
                .toList();
        harness.step(batch -> batch.submit(admitted, "ada"));
    }

    /** Returns the key of the job's one task. */
    private String finish(String id) {
        harness.connectWorkers();
        String key = new AssignedTask(harness.jobs.get(id), 0).key();
        harness.step(batch ->
                batch.updateScheduler(scheduler -> scheduler.taskEnded(id, 1, 0, TaskResult.exited(0, harness.now))));
        return key;
    }

    private BulkChange.Result retry(String id) {
        ChangeRequest request = ChangeRequest.of(List.of(id), JobUpdate.NOTHING, null);
        BulkChange change = new BulkChange(JobAction.RETRY, request, "ada", job -> {}, new Admission(harness.settings));
        List<BulkChange.Result> results = new ArrayList<>();
        harness.step(batch -> results.add(change.applyTo(batch)));
        return results.get(0);
    }
}
