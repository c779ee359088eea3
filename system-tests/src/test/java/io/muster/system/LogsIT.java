package io.muster.system;

import static io.muster.system.CommandAssertions.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.muster.api.job.OutputEnd;
import io.muster.harness.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Choosing lines of output, and reading several jobs at once. */
class LogsIT extends SharedService {
    private static final String AWAIT = "until [ -e ~/%s ]; do sleep 0.05; done";

    @Override
    String settings() {
        return "pools: {default: {maxWorkers: 3, policy: backfill}}";
    }

    @Test
    void theServiceSendsOnlyTheTail() {
        api.run("{id: long, command: 'seq 300000; printf open'}");
        api.run("{id: gang, tasks: 2, command: 'seq 5'}");

        assertThat(api.logs("long", "tail=3")).isEqualTo("299999\n300000\nopen");
        assertThat(api.logs("long", "tail=0")).isEmpty();
        assertThat(api.logs("gang", "tail=99")).isEqualTo(api.logs("gang", ""));
        assertThat(api.logs("gang", "tail=2&rank=1")).isEqualTo("4\n5\n");
        assertThat(muster.run("logs", "--tail=1", "long", "gang").out()).matches("long: open\ngang: \\[[01]] 5\n");
        assertThat(api.get("jobs/long/logs?tail=-1").expect(400).body()).contains("tail must not be negative");
        assertThat(api.get("jobs/long/logs?since=noon").expect(400).body()).contains("since: 'noon' is neither");
        assertRefused(muster.run("logs", "long", "--since=10:55:00"), 2, "may be a time of day");
        assertRefused(muster.run("logs", "long", "nobody"), 2, "nobody");
    }

    @Test
    void linesAreChosenAndMarkedByTheTimeAtWhichTheyWereStored() throws IOException {
        api.submit("{id: timed, command: 'echo one; echo two; " + AWAIT.formatted("later") + "; echo three'}");
        api.awaitLines("timed", 2);
        OutputEnd mark = api.get("jobs/timed/logs/end").expect(200).as(OutputEnd.class);
        Files.createFile(muster.home().resolve("later"));
        api.awaitEnd("timed");
        Instant afterEnd = api.get("jobs/timed/logs/end").as(OutputEnd.class).time();

        JsonNode line = muster.run(
                        "logs",
                        "timed",
                        "--json",
                        "--timestamps",
                        "--since=" + mark.time().plusMillis(1))
                .awaitJson(JsonNode.class);

        assertThat(line.path("text").asText()).isEqualTo("three");
        assertThat(Instant.parse(line.path("time").asText())).isBetween(mark.time(), afterEnd);
        assertThat(api.logs("timed", "since=1h&tail=1&timestamps"))
                .isEqualTo(line.path("time").asText() + " three\n");
        assertThat(api.logs("timed", "since=0s")).isEmpty();
        assertThat(api.logs("timed", "follow&tail=1&tailAt=" + mark.position()))
                .as("what a follower gets when it resumes")
                .isEqualTo("two\nthree\n");
    }

    @Test
    void theOutputOfAnEarlierRunIsNamedAsSuchWhileARetryWaits() {
        api.run("{id: again, command: 'echo first; false'}");
        api.post("pools/default/drain", "").expect(200);
        api.post("jobs/again/retry", "").expect(200);

        ChildProcess logs = muster.run("logs", "again");
        api.post("pools/default/resume", "").expect(200);

        assertThat(logs.out()).isEqualTo("first\n");
        assertThat(logs.err()).contains("has not started again; this is the output of attempt 1");
    }

    @Test
    void severalJobsAreFollowedAtOnceFromTheirTails() throws IOException {
        String command = "command: 'echo old; echo recent; " + AWAIT.formatted("go-$MUSTER_JOB_ID") + "; echo new'}";
        api.submit("{id: a, " + command);
        api.submit("{id: b, " + command);
        Stream.of("a", "b").forEach(id -> api.awaitLines(id, 2));

        try (ChildProcess logs = muster.start("logs", "-f", "--tail=1", "a", "b")) {
            logs.awaitText("a: recent").awaitText("b: recent");
            Files.createFile(muster.home().resolve("go-b"));
            logs.awaitText("b: new");
            Files.createFile(muster.home().resolve("go-a"));

            assertThat(logs.awaitExit().exitCode()).as(logs.toString()).isZero();
            assertThat(logs.out().lines()).hasSize(4).endsWith("b: new", "a: new");
        }
    }
}
