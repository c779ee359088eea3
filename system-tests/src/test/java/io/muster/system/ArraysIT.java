package io.muster.system;

import static io.muster.system.CommandAssertions.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.muster.api.job.ArrayView;
import io.muster.api.job.AttemptView;
import io.muster.api.job.JobPage;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.harness.Await;
import io.muster.harness.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Runs arrays on real agents, as a user of the command or of Kafka does. */
class ArraysIT extends SharedService {
    @Override
    String settings() {
        return "pools: {default: {policy: backfill, minWorkers: 4, maxWorkers: 4, pricePerHour: 3600}}";
    }

    @Test
    void aSweepIsRunRetriedAndDownloaded() throws IOException {
        Files.writeString(Files.createDirectory(home("project")).resolve("train.sh"), """
                mkdir results && echo "attempt $MUSTER_ATTEMPT" >results/log
                echo "training $MUSTER_ARRAY_INDEX of $MUSTER_ARRAY_ID"
                case $MUSTER_ARRAY_INDEX/$MUSTER_ATTEMPT in 3/1 | 7/1) exit $MUSTER_ARRAY_INDEX ;; esac
                echo $((MUSTER_ARRAY_INDEX * 10)) >results/score
                """);
        String[] sweep = "run --upload project --outputs results/ --array 0-11%4 --id sweep -- sh train.sh".split(" ");

        ChildProcess run = muster.run(sweep);

        assertThat(run.exitCode()).as(run.toString()).isEqualTo(7);
        assertThat(run.out().lines())
                .containsExactlyElementsOf(IntStream.range(0, 12)
                        .mapToObj(index -> "sweep_" + index + ": training " + index + " of sweep")
                        .toList());
        assertThat(run.err()).contains("2 of 12 elements failed: 3,7");
        assertThat(api.job("sweep").array()).isEqualTo(new ArrayView(12, 0, 0, 10, 2, 0, "3,7"));
        assertThat(succeed("jobs").out()).contains("10/12 (2 failed)").doesNotContain("sweep_");
        assertThat(succeed("jobs", "--array=sweep", "--state=failed")
                        .out()
                        .lines()
                        .skip(1))
                .map(line -> line.split(" ")[0])
                .containsExactly("sweep_3", "sweep_7");
        assertThat(api.run(
                                "{id: best, after: sweep, inputs: sweep, command: 'cat inputs/sweep/*/results/score | wc -l'}")
                        .reason())
                .isEqualTo("DEPENDENCY_FAILED");

        assertThat(succeed("retry", "sweep").err()).contains("also retried 1 dependant: best");
        assertThat(succeed("wait", "sweep", "best").out()).contains("all 12 elements succeeded");
        succeed("download", "sweep", "--to", "out/");

        for (int index = 0; index < 12; index++) {
            assertThat(home("out/" + index + "/results/score")).hasContent(Integer.toString(10 * index));
            assertThat(home("out/" + index + "/results/log"))
                    .hasContent(index == 3 || index == 7 ? "attempt 2" : "attempt 1");
        }
        assertThat(api.logs("best", "").strip()).isEqualTo("12");
        assertThat(succeed(sweep).err()).contains("already exists");
        assertRefused(muster.run("retry", "sweep"), 2, "no element of array sweep has failed");
        assertThat(api.job("sweep").busyCost().doubleValue())
                .isPositive()
                .isCloseTo(
                        elements("sweep").stream()
                                .mapToDouble(element -> element.busyCost().doubleValue())
                                .sum(),
                        within(1e-6));
    }

    @Test
    void aStragglersCopyWinsAndOnlyItsResultsAreTheElements() {
        String script = "mkdir out; echo \"$MUSTER_JOB_ID copy ${MUSTER_COPY:-none}\" | tee out/who;"
                + " if [ $MUSTER_ARRAY_INDEX/$MUSTER_COPY = 3/ ]; then sleep 600; else sleep 0.5; fi";

        ChildProcess run = succeed(
                "run", "--id=race", "--array=0-3", "--speculate=100%", "--outputs=out", "--", "sh", "-c", script);

        JobView slow = api.job("race_3");
        assertThat(slow.attempts()).map(AttemptView::reason).containsExactly("SUPERSEDED", "COMPLETED");
        assertThat(slow.attempts()).map(AttemptView::workers).doesNotHaveDuplicates();
        assertThat(run.out()).endsWith("race_3: race_3 copy 1\n");
        assertThat(api.logs("race_3", "")).isEqualTo("race_3 copy 1\n");
        assertThat(succeed("logs", "race_3").out()).isEqualTo("race_3 copy 1\n");
        assertThat(succeed("status", "race_3").out()).contains("2 (copy, won)");
        succeed("download", "race", "--to", "raced/");
        assertThat(home("raced/3/out/who")).hasContent("race_3 copy 1");
        assertThat(api.job("race").array()).isEqualTo(new ArrayView(4, 0, 0, 4, 0, 0, null));
        assertThat(api.job("race").busySeconds())
                .isCloseTo(
                        elements("race").stream()
                                .mapToDouble(JobView::busySeconds)
                                .sum(),
                        within(1e-3));
    }

    @Test
    void indexesComeFromRangesStepsAndListsAndParametersBecomeVariables() {
        api.run("{id: gangs, tasks: 2, array: '100,1-2,10-35:10%1', command: 'echo $MUSTER_ARRAY_INDEX/$RANK'}");

        List<JobView> gangs = elements("gangs");
        assertThat(gangs)
                .map(JobView::id)
                .containsExactly("gangs_1", "gangs_2", "gangs_10", "gangs_20", "gangs_30", "gangs_100");
        for (int i = 1; i < gangs.size(); i++) {
            assertThat(gangs.get(i).startedAt())
                    .isAfterOrEqualTo(gangs.get(i - 1).endedAt());
        }
        assertThat(api.logs("gangs_20", "").lines()).containsExactlyInAnyOrder("[0] 20/0", "[1] 20/1");
        assertThat(succeed(
                                "run",
                                "--id=grid",
                                "--parameter=LR=0.10,1e-3",
                                "--parameter=NET=a b,c",
                                "--",
                                "sh",
                                "-c",
                                "echo $LR $NET")
                        .out()
                        .lines())
                .containsExactly("grid_0: 0.10 a b", "grid_1: 0.10 c", "grid_2: 1e-3 a b", "grid_3: 1e-3 c");
        assertRefused(muster.run("run", "--array=0-9,5", "true"), 2, "--array", "overlap");
        assertRefused(muster.run("run", "--array=0-4000000", "true"), 2, "limit of 4,000,000");
        assertThat(api.post("jobs", "{id: grid_2, command: 'true'}").expect(409).body())
                .contains("belongs to an element of array grid");
        assertThat(succeed("status", "grid_1").out()).containsPattern("Parameters +LR=0.10 NET=c");
        assertThat(succeed("jobs", "--array=grid").out()).containsPattern("grid_2 .* LR=1e-3 NET=a b ");
    }

    @Test
    void anElementIsAJobToEveryCommandEvenBeforeItIsCreated() throws IOException {
        api.submit("""
                id: each
                array: 7-10%1
                command: echo "at $MUSTER_ARRAY_INDEX"; until [ -e ~/each-may-end ]; do sleep 0.05; done
                """);
        api.submit("{id: after-9, after: each_9, command: 'true'}");
        api.submit("{id: after-10, after: each_10, command: 'true'}");
        api.submit("{id: after-all, afterAny: each, command: 'echo $MUSTER_AFTER_ANY_0_STATE'}");
        api.awaitLines("each_7", 1);

        assertThat(succeed("status", "each").out()).contains("7-10, at most 1 at once", "1 running, 3 queued");
        assertThat(succeed("status", "each_9").out()).contains("index 9 of array each", "QUEUED");
        assertThat(succeed("logs", "each_7").out()).isEqualTo("at 7\n");
        assertThat(succeed("exec", "each_7", "--", "printenv", "MUSTER_ARRAY_INDEX")
                        .out())
                .isEqualTo("7\n");
        assertRefused(muster.run("exec", "each", "--", "true"), 2, "is an array", "each_7");
        assertRefused(muster.run("status", "each_11"), 2, "no job with the id 'each_11'");
        succeed("cancel", "each_10");
        assertThat(api.awaitEnd("after-10").reason()).isEqualTo("DEPENDENCY_FAILED");
        ChildProcess wait = muster.start("wait", "each_9", "after-9");
        Files.createFile(home("each-may-end"));

        assertThat(wait.awaitExit().exitCode()).as(wait.toString()).isZero();
        assertThat(api.job("after-9").startedAt())
                .isAfterOrEqualTo(api.job("each_9").endedAt());
        assertThat(api.awaitEnd("each").message()).isEqualTo("1 of 4 elements was cancelled: 10");
        api.awaitEnd("after-all");
        assertThat(api.logs("after-all", "")).isEqualTo("CANCELLED\n");
        assertThat(succeed("logs", "each").out().lines())
                .containsExactly("each_7: at 7", "each_8: at 8", "each_9: at 9");
    }

    @Test
    void anArrayIsHeldUpdatedAndCancelledAsOneJob() {
        String job = "{id: whole, array: 0-99%1, hold: true, command: 'sleep 600'}";
        api.submit(job);
        api.submit("{id: next, after: whole, command: 'true'}");
        Await.until(() -> api.job("whole").reason(), "HELD"::equals);

        succeed("release", "whole");
        awaitRunning("whole", 1);
        succeed("update", "whole", "--array-limit=3", "--time-limit=1h");
        awaitRunning("whole", 3);
        assertThat(List.of("whole_0", "whole_2", "whole_99"))
                .allSatisfy(id -> assertThat(api.job(id).spec().timeLimit()).hasHours(1));
        api.post("jobs", job).expect(200);
        assertThat(api.post("updates", "{ids: [whole], arrayLimit: 0}")
                        .expect(400)
                        .body())
                .contains("at least 1");
        assertRefused(muster.run("update", "whole_0", "--array-limit=2"), 2, "whole_0 is not an array");

        // A lower limit and a hold both let running elements go on, and keep the next from starting.
        api.post("updates", "{ids: [whole], arrayLimit: 2}").expect(200);
        api.post("jobs/whole_0/cancel", "").expect(200);
        api.awaitEnd("whole_0");
        api.post("jobs/whole/hold", "").expect(200);
        api.post("updates", "{ids: [whole], arrayLimit: none}").expect(200);
        api.run("{tasks: 2, command: 'true'}");
        assertThat(api.job("whole").array()).isEqualTo(new ArrayView(100, 97, 2, 0, 0, 1, null));
        api.post("jobs/whole/release", "").expect(200);
        awaitRunning("whole", 4);

        succeed("cancel", "whole");
        assertThat(api.awaitEnd("whole").array()).isEqualTo(new ArrayView(100, 0, 0, 0, 0, 100, null));
        assertThat(api.awaitEnd("next").reason()).isEqualTo("DEPENDENCY_FAILED");
        assertThat(elements("whole"))
                .filteredOn(element -> !element.attempts().isEmpty())
                .hasSize(5);
    }

    @Test
    void anArrayIsSentAndRetriedOverKafkaAndItsElementsHaveEventsOfTheirOwn() {
        kafka.send("""
                {"id": "sent", "array": {"parameters": [{"CODE": 0}, {"CODE": 5}], "limit": 1},
                 "command": "exit $((CODE * (2 - MUSTER_ATTEMPT)))"}""");
        assertThat(api.awaitEnd("sent").exitCode()).isEqualTo(5);
        kafka.send("{\"retry\": \"sent\", \"arrayLimit\": 2}");
        Await.until(() -> api.job("sent").state(), JobState.SUCCEEDED::equals);

        assertThat(kafka.eventTypes("sent"))
                .containsExactly("queued", "started", "failed", "retried", "started", "succeeded");
        assertThat(kafka.events("sent").get(2).at("/data/array/failedIndexes").asText())
                .isEqualTo("1");
        assertThat(kafka.events("sent").get(5).at("/data/spec/array").toString())
                .isEqualTo("{\"parameters\":[{\"CODE\":\"\"},{\"CODE\":\"\"}],\"limit\":2}");
        assertThat(kafka.events("sent_0"))
                .map(event -> event.path("type").asText())
                .containsExactly("muster.element.queued", "muster.element.started", "muster.element.succeeded");
        assertThat(kafka.eventTypes("sent_1"))
                .containsExactly("queued", "started", "failed", "retried", "started", "succeeded");
        assertThat(kafka.awaitRejection("muster.jobs", kafka.send("{\"array\": \"9-1\", \"command\": \"true\"}"))
                        .message())
                .contains("ends before it starts");
    }

    @Test
    void aRecordedArrayIsReplayedByTheReportAndTheSimulator() throws IOException {
        api.run("{id: recorded, queue: replayed, array: 1-6%2, command: 'sleep 0.1'}");
        Files.writeString(
                home("history.json"),
                succeed("jobs", "--queue=replayed", "--elements", "--json").out());

        assertThat(succeed("simulate", "--trace=history.json", "--max-workers=4")
                        .err())
                .contains("read 6 jobs")
                .doesNotContain("skipped");
        assertThat(succeed("report", "--compare").out()).contains("backfill", "afcfs");
    }

    private void awaitRunning(String array, int count) {
        Await.until(() -> api.job(array).array(), tally -> tally.running() == count);
    }

    private List<JobView> elements(String array) {
        return api.get("jobs/" + array + "/elements")
                .expect(200)
                .as(JobPage.class)
                .items();
    }

    private Path home(String path) {
        return muster.home().resolve(path);
    }
}
