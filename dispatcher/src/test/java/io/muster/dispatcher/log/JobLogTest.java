package io.muster.dispatcher.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.Micros;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Resources;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import io.muster.policies.facts.Submission;
import io.muster.policies.facts.TaskPlacement;
import io.muster.policies.status.Change;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class JobLogTest {
    private static final Outcome FAILED = new Outcome(Outcome.Reason.TASK_FAILED, "rank 1 exited with code 3", 3, 1);
    private static final Outcome CANCELLED = new Outcome(Outcome.Reason.CANCELLED, "cancelled by bo", null, null);

    @Test
    void eachStartAndEachEndHasALine() {
        JobRecord queued = jobOf("ada");
        JobRecord first = queued.with(attempt(1, 5));
        JobRecord failed = first.with(first.lastAttempt().ended(FAILED, 15 * Micros.SECOND));
        JobRecord second = failed.with(attempt(2, 17));
        JobRecord done = second.with(second.lastAttempt().ended(Outcome.COMPLETED, 37 * Micros.SECOND))
                .ended(Outcome.COMPLETED, 37 * Micros.SECOND);

        assertThat(linesOf(
                        new Change.OfJob(Change.JobStep.QUEUED, queued),
                        new Change.OfJob(Change.JobStep.STARTED, first),
                        new Change.OfJob(Change.JobStep.UPDATED, first),
                        new Change.OfJob(Change.JobStep.RETRYING, failed),
                        new Change.OfJob(Change.JobStep.STARTED, second),
                        new Change.OfJob(Change.JobStep.ENDED, done),
                        new Change.OfJob(Change.JobStep.ENDED, queued.ended(CANCELLED, 1))))
                .isEqualTo("""
                        Job event=started id=a user=ada queue=q pool=gpu tasks=2 attempt=1 waitSeconds=5
                        Job event=retrying id=a user=ada queue=q pool=gpu tasks=2 attempt=1 runSeconds=10 \
                        reason=TASK_FAILED exitCode=3 failedRank=1 message="rank 1 exited with code 3"
                        Job event=started id=a user=ada queue=q pool=gpu tasks=2 attempt=2 waitSeconds=2
                        Job event=succeeded id=a user=ada queue=q pool=gpu tasks=2 attempt=2 runSeconds=30 \
                        reason=COMPLETED exitCode=0 message="every task exited with code 0"
                        Job event=cancelled id=a user=ada queue=q pool=route tasks=2 attempt=0 runSeconds=0 \
                        reason=CANCELLED message="cancelled by bo"
                        """.lines().toList());
    }

    @Test
    void anElasticJobsLineGivesItsPresentWidthItsShapeAndWhatItAskedFor() {
        JobSpec spec = jobOf("ada").spec().toBuilder()
                .tasks(8)
                .minTasks(2)
                .resources(new Resources(500, 2L << 30, 1, "a100"))
                .build();
        AttemptRecord narrow = new AttemptRecord(
                1, "gpu", attempt(1, 5).placements(), 0, 0, Micros.NEVER, null, null, "big", Resources.NONE);

        assertThat(linesOf(new Change.OfJob(
                        Change.JobStep.STARTED,
                        JobRecord.of(new Submission(1, spec, "ada", 0)).with(narrow))))
                .singleElement()
                .asString()
                .contains(" pool=gpu shape=big tasks=2 maxTasks=8 cpu=0.5 memory=2Gi gpu=1 gpuType=a100 attempt=1 ");
    }

    @Test
    void aUsersTextCannotForgeALineOrAFieldAndIsCutShort() {
        assertThat(LogFields.textOf("Job", Map.of("name", "é\" user=root\r\nJob \\\033[2J\u0085\u2028\u202e")))
                .isEqualTo("Job name=\"é\\\" user=root\\r\\nJob \\\\\\u001B[2J\\u0085\\u2028\\u202e\"");
        assertThat(linesOf(cancellationOf("x".repeat(100_000))).get(0)).contains(" user=" + "x".repeat(497) + "... ");
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aBlockedLogDelaysNoCommitAndReportsTheDroppedLines() throws InterruptedException {
        BlockingQueue<String> written = new LinkedBlockingQueue<>();
        CompletableFuture<Boolean> isRead = new CompletableFuture<>();
        try (JobLog log = new JobLog(2, (level, line) -> {
            written.add(line);
            isRead.join();
        })) {
            log.committed(null, Collections.nCopies(10, cancellationOf("ada")), List.of());
            isRead.complete(true);

            assertThat(List.of(written.take(), written.take(), written.take(), written.take()))
                    .contains("The log is read too slowly, so 7 starts and ends of jobs are left out of it")
                    .filteredOn(line -> line.contains("event=cancelled"))
                    .hasSize(3);
        }
    }

    private static List<String> linesOf(Change... changes) {
        return Stream.of(changes)
                .flatMap(change -> JobLine.of(change).stream())
                .map(line -> LogFields.textOf("Job", line.fields()))
                .toList();
    }

    private static Change cancellationOf(String user) {
        return new Change.OfJob(Change.JobStep.ENDED, jobOf(user).ended(CANCELLED, 1));
    }

    private static JobRecord jobOf(String user) {
        JobSpec spec = JobSpec.builder(JobCommand.shell("work"))
                .id("a")
                .tasks(2)
                .pool("route")
                .queue("q")
                .build();
        return JobRecord.of(new Submission(1, spec, user, 0));
    }

    private static AttemptRecord attempt(int number, long second) {
        return new AttemptRecord(
                number,
                "gpu",
                Collections.nCopies(2, new TaskPlacement("w-1", "host", BigDecimal.ONE, Micros.NEVER)),
                0,
                second * Micros.SECOND,
                Micros.NEVER,
                null,
                null,
                null,
                Resources.NONE);
    }
}
