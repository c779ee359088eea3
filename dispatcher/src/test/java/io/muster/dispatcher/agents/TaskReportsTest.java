package io.muster.dispatcher.agents;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Json;
import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.job.ResourceUsage;
import io.muster.api.job.Resources;
import io.muster.dispatcher.state.Entry;
import io.muster.dispatcher.state.LiveUsage;
import io.muster.dispatcher.state.OutputRange;
import io.muster.dispatcher.state.State;
import io.muster.dispatcher.stored.EntryFormat;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.TaskPlacement;
import io.muster.protocol.ReportedUsage;
import io.muster.protocol.TaskResult;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the dispatcher makes of the agents' reports on running tasks. */
class TaskReportsTest {
    private static final ResourceUsage USED = new ResourceUsage(1.5, 1 << 20, null, null);

    private final SilenceMonitor silences = new SilenceMonitor();
    private final State running = attempt(1, 2, null)
            .applyTo(new Entry.Job(new Submission(
                            1,
                            JobSpec.builder(JobCommand.shell("work"))
                                    .id("a")
                                    .pool("default")
                                    .queue("default")
                                    .tasks(2)
                                    .silenceLimit(Duration.ofSeconds(60))
                                    .build(),
                            "ada",
                            0))
                    .applyTo(State.EMPTY));
    private final JobRecord job = running.jobs().get("a").record();

    /** An attempt that has usage has ended. */
    private static Entry attempt(int number, int width, ResourceUsage usage) {
        List<TaskPlacement> placements = IntStream.range(0, width)
                .mapToObj(rank -> new TaskPlacement("w-" + rank, "host", BigDecimal.ONE, Micros.NEVER, usage))
                .toList();
        AttemptRecord started =
                new AttemptRecord(number, "default", placements, 1, 0, Micros.NEVER, null, null, null, Resources.NONE);
        return new Entry.Attempt(
                1, usage == null ? started : started.ended(Outcome.COMPLETED, 1), OutputRange.startingAt(0));
    }

    private void report(int rank, long at, long silentSeconds) {
        silences.record("w-" + rank, "1.1." + rank, silentSeconds * Micros.SECOND, at * Micros.SECOND);
    }

    @Test
    void aGangIsSilentOnlyOnceAllItsRanksAreKnownToHaveBeenSilentTogether() {
        report(0, 100, 100);
        assertThat(silences.hasReachedLimit(job, job.lastAttempt()))
                .as("rank 1 has not reported")
                .isFalse();

        report(1, 110, 60);
        assertThat(silences.hasReachedLimit(job, job.lastAttempt()))
                .as("rank 0 may have printed since")
                .isFalse();

        report(0, 110, 110);
        assertThat(silences.hasReachedLimit(job, job.lastAttempt())).isTrue();
    }

    @Test
    void anEarlierAttemptsReportsDoNotCount() {
        LiveUsage live = new LiveUsage();
        live.record("w-0", "1.1.0", USED);
        report(0, 100, 100);
        report(1, 100, 100);

        JobRecord retried = attempt(2, 2, null).applyTo(running).jobs().get("a").record();

        assertThat(silences.hasReachedLimit(retried, retried.lastAttempt())).isFalse();
        assertThat(live.of(retried, retried.lastAttempt(), 0)).isNull();
    }

    @Test
    void liveUsageIsKeptUntilItsAttemptEnds() {
        LiveUsage live = new LiveUsage();
        live.record("w-1", "1.1.1", USED);

        live.retainRunning(running.jobs());
        assertThat(live.of(job, job.lastAttempt(), 1)).isEqualTo(USED);

        live.retainRunning(attempt(1, 2, USED).applyTo(running).jobs());
        assertThat(live.of(job, job.lastAttempt(), 1)).isNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"cpuSeconds\": -1",
                "\"cpuSeconds\": \"NaN\"",
                "\"peakMemoryBytes\": 9223372036854775807",
                "\"gpuSeconds\": 1e300",
                "\"peakGpuMemoryBytes\": -1"
            })
    void impossibleUsageIsDroppedAndTheResultKept(String figure) {
        String json = "{\"ending\": \"EXITED\", \"exitCode\": 3, \"usage\": {" + figure + "}}";

        TaskResult result = Json.read(json.getBytes(UTF_8), TaskResult.class);

        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(result.usage()).isNull();
    }

    @Test
    void usageCountsTowardsTheHeapOnceEvenIfItsCommitIsAppliedAgain() {
        Entry ended = attempt(1, 2, USED);

        long after = ended.applyTo(ended.applyTo(running)).jobs().get("a").heapBytes();

        assertThat(after - running.jobs().get("a").heapBytes()).isEqualTo(2 * 88);
    }

    @Test
    void theWidestAttemptWithTheLongestFiguresSurvivesStorageInOneKafkaRecord() {
        double seconds = ReportedUsage.MAX_SECONDS - 0.5;
        ResourceUsage most = new ResourceUsage(seconds, ReportedUsage.MAX_BYTES, seconds, ReportedUsage.MAX_BYTES);
        List<TaskPlacement> placements = IntStream.range(0, 20_000)
                .mapToObj(rank -> new TaskPlacement(
                        "w-" + (1_000_000 + rank),
                        "h".repeat(253),
                        new BigDecimal("12.3456"),
                        Micros.NEVER,
                        rank == 0 ? USED : most))
                .toList();
        Entry entry = new Entry.Attempt(
                1,
                new AttemptRecord(1, "default", placements, 1, 0, 1, Outcome.COMPLETED, null, null, Resources.NONE),
                OutputRange.startingAt(0));
        Map<String, byte[]> records = new HashMap<>();

        EntryFormat.write(List.of(entry), records::put);

        assertThat(records.get("attempt/1/1").length).isLessThan(8 << 20);
        assertThat(EntryFormat.read("attempt/1/1", records.get("attempt/1/1"))).contains(entry);
    }
}
