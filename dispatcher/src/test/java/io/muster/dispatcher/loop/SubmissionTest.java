package io.muster.dispatcher.loop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.InvalidInputException;
import io.muster.api.Names;
import io.muster.api.Refusal;
import io.muster.api.job.JobFile;
import io.muster.api.job.JobSpec;
import io.muster.dispatcher.admission.Admission;
import io.muster.dispatcher.view.Views;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubmissionTest {
    private static final String SETTINGS = """
            pools: {default: {policy: backfill, maxWorkers: 4}, classic: {}}
            routes: {both: {pools: [classic, default]}, thrifty: {pools: [classic, default], rule: cheapest}}
            queues: {default: {}, small: {maxWorkers: 2, maxPriority: 5, whenLate: refuse}}
            """;

    private final SchedulerHarness harness = new SchedulerHarness(SETTINGS, 1);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {after: nobody} | UNKNOWN_DEPENDENCY | waits for 'nobody', but there is no job with that id
            {id: a, afterAny: a} | DEPENDENCY_CYCLE | a -> a
            {id: x, after: a}, {id: a, after: b}, {id: b, afterAny: a} | DEPENDENCY_CYCLE | cycle: a -> b -> a
            {pool: classic, priority: 1} | UNSUPPORTED | priority needs policy backfill, but pool classic has afcfs
            {pool: classic, preemptible: true} | UNSUPPORTED | preemptible needs
            {pool: classic, deadline: 1h} | UNSUPPORTED | deadline needs
            {preemptible: true, maxAttempts: 1} | INVALID | needs maxAttempts of at least 2
            {deadline: 2027-01-04 18:00} | INVALID | neither a time with its offset
            {image: other} | UNSUPPORTED | does not allow the image other; it allows none but its own
            {image: 'two words'} | INVALID | image must be a reference
            {pool: both, tasks: 5, priority: 1} | TOO_WIDE | maxWorkers of pool default is 4
            {pool: bath} | UNKNOWN_POOL | the pools are default, classic, both
            {queue: small, tasks: 3} | TOO_WIDE | maxWorkers of queue small is 2
            {queue: small, priority: 6} | FORBIDDEN | maxPriority of queue small is 5
            {queue: small, deadline: 1h} | DEADLINE | needs an estimate or a timeLimit
            {id: a}, {queue: small, deadline: 1h, estimate: 2h} | DEADLINE | cannot meet its deadline
            {pool: both, queue: small, deadline: 1h, estimate: 1m} | UNSUPPORTED | or a route with the rule cheapest
            {pool: thrifty, queue: small, deadline: 1h, estimate: 2h} | DEADLINE | soonest pool of route thrifty
            """)
    void aRefusalNamesItsCauseAndTakesNoneOfTheJobs(String jobs, Refusal refusal, String message) {
        harness.step(batch -> assertThatThrownBy(() -> batch.submit(admit(jobs), "ada"))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        InvalidInputException.class,
                        e -> assertThat(e.refusal()).isEqualTo(refusal)));

        assertThat(harness.jobs).isEmpty();
    }

    @Test
    void jobsOfOneRequestMayNameEachOtherInAnyOrderAndARepeatChangesNothing() {
        List<JobSpec> jobs =
                admit("{id: c, after: [b, a], deadline: '2027-02-01T10:00:00.1234+02:00'}, {id: b, after: a}, {id: a}");
        harness.step(batch -> batch.submit(jobs, "ada"));
        harness.restart();

        harness.step(batch -> assertThat(batch.submit(jobs, "ada")).isZero());

        assertThat(harness.state().jobs().oldestFirst())
                .extracting(job -> new Views(harness.state(), harness.now, harness.settings.pools())
                        .job(job)
                        .reason())
                .containsExactly("WAITING_FOR_WORKERS", "DEPENDENCY", "DEPENDENCY");
    }

    @Test
    void aPolicyCannotBeChangedWhileAWaitingJobNeedsIt() {
        harness.step(batch -> batch.submit(admit("{id: a, priority: 1}"), "ada"));

        assertThatThrownBy(() -> harness.restartWith("{}"))
                .hasMessageContaining("job a still waits, and priority needs policy backfill");
    }

    private List<JobSpec> admit(String jobs) {
        return JobFile.read(("[" + jobs.replace("{", "{command: work, ") + "]").getBytes(UTF_8)).jobs().stream()
                .map(job -> new Admission(harness.settings).admit(job, Names::newJobId, Names.DEFAULT))
                .toList();
    }
}
