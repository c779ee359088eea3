package io.muster.system;

import static io.muster.system.CommandAssertions.assertRefused;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.api.job.ChangeResult;
import io.muster.api.job.JobPage;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.harness.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Acting on jobs by their name, labels, queue, user and state. */
class SelectionsIT extends SharedService {
    @Override
    String settings() {
        return "pools: {default: {maxWorkers: 1, policy: backfill}}";
    }

    @Test
    void aJobMustMeetEveryCondition() {
        submitHeld("a", "name: list, queue: vision, labels: {study: 'x=1&y', size: big}");
        submitHeld("b", "name: list, queue: speech, labels: {study: 'x=1&y'}");
        submitHeld("c", "name: listing, array: 0-3, labels: {size: big}");

        assertThat(listed("--name=list")).containsExactly("b", "a");
        assertThat(listed("--label=size=big")).containsExactly("c", "a");
        assertThat(listed("--label=size=big", "--label=study=x=1&y")).containsExactly("a");
        assertThat(listed("--name=list", "--queue=speech", "--state=queued,running"))
                .containsExactly("b");
        assertThat(listed("--name=list", "--user=nobody")).isEmpty();
        assertThat(listed("--name=list", "--state=failed")).isEmpty();
    }

    @Test
    void aCancellationStartsNoneOfItsJobs() {
        api.post("jobs", jobs("sweep", 6, "command: 'echo up; sleep 600'")).expect(201);
        submitHeld("bystander", "name: other");
        api.awaitLines("sweep0", 1);

        ChildProcess preview = muster.run("cancel", "--name=sweep", "--state=queued", "--dry-run");
        assertThat(preview.out()).contains("sweep1", "sweep5").doesNotContain("sweep0", "bystander");
        assertThat(preview.err()).contains("would cancel 5 jobs");
        assertThat(api.job("sweep1").state()).isEqualTo(JobState.QUEUED);

        assertThat(idsOf("cancel", "--name=sweep")).hasSize(6);

        ChildProcess waiting = muster.run("wait", "--name=sweep");
        assertThat(waiting.exitCode()).isEqualTo(1);
        assertThat(waiting.out().lines()).hasSize(6).allMatch(line -> line.contains("CANCELLED"));
        assertThat(IntStream.range(1, 6))
                .allMatch(i -> api.job("sweep" + i).attempts().isEmpty());
        assertThat(api.job("bystander").state()).isEqualTo(JobState.QUEUED);
    }

    @Test
    void eachActionTakesTheJobsThatItAppliesTo() {
        api.run("{id: good, name: mixed, command: 'true'}");
        api.run("{id: bad, name: mixed, command: 'test -e ~/mended || { touch ~/mended; false; }'}");
        api.run("{id: next, after: bad, command: 'true'}");
        api.submit("{id: later, name: mixed, startAfter: 1h, command: 'true'}");

        assertThat(idsOf("hold", "--name=mixed", "--dry-run")).containsExactly("later");
        assertRefused(muster.run("release", "--name=mixed"), 2, "no held job has the name 'mixed'");
        assertThat(idsOf("hold", "--name=mixed")).containsExactly("later");
        assertThat(idsOf("update", "--name=mixed", "--priority=7")).containsExactly("later");
        assertThat(idsOf("release", "--name=mixed")).containsExactly("later");
        assertThat(api.job("later").spec().priority()).isEqualTo(7);

        assertThat(muster.run("retry", "--name=mixed", "--dry-run").err())
                .contains("would retry 1 job", "would also retry up to 1 dependant: next");
        assertThat(api.job("bad").state()).isEqualTo(JobState.FAILED);
        assertThat(idsOf("retry", "--name=mixed")).containsExactly("bad");
        assertThat(api.awaitEnd("next").state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(api.job("good").attempts()).hasSize(1);
        assertThat(idsOf("retry", "--name=mixed", "--state=succeeded")).containsExactly("good", "bad");
        assertThat(idsOf("cancel", "--name=mixed", "--dry-run", "--state=queued"))
                .contains("later");
    }

    @Test
    void aRetryTakesAnArrayOnlyWhileItHasFailedElements() throws IOException {
        api.submit("""
                id: grid
                name: grid
                array: 0-1%1
                command: '[ $MUSTER_ARRAY_INDEX = 0 ] || { echo up; until [ -e ~/go ]; do sleep 0.05; done; }; [ -e ~/go ]'
                """);
        api.awaitLines("grid_1", 1);

        assertThat(idsOf("retry", "--name=grid")).containsExactly("grid");
        Files.createFile(muster.home().resolve("go"));

        assertThat(api.awaitEnd("grid").state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(muster.run("retry", "grid", "--dry-run").err())
                .contains("would retry 0 jobs", "no element of array grid has failed");
    }

    @Test
    void aRepeatedRequestFindsTheJobsThatItHasChanged() {
        submitHeld("once", "name: repeated, startAfter: 1h");
        String request = "{select: {name: repeated}, requestId: same}";

        for (int copy = 0; copy < 2; copy++) {
            assertThat(api.post("releases", request)
                            .expect(200)
                            .as(ChangeResult.class)
                            .items())
                    .extracting(JobView::id)
                    .containsExactly("once");
        }
        assertThat(api.job("once").changes()).hasSize(1);
    }

    @Test
    void anEmptyOrMisspeltSelectionChangesNothing() {
        submitHeld("safe", "name: safe");

        assertRefused(muster.run("cancel"), 2, "no job is named");
        assertRefused(muster.run("cancel", "--name="), 2, "--name is empty");
        assertRefused(muster.run("jobs", "--user="), 2, "--user is empty");
        assertRefused(muster.run("cancel", "--label=study"), 2, "KEY=VALUE");
        assertRefused(muster.run("cancel", "--state=waiting"), 2, "--state", "'waiting'");
        assertRefused(muster.run("jobs", "--state=held"), 2, "a held job is QUEUED");
        assertRefused(muster.run("update", "--name=safe", "--deadline=18:00:00"), 2, "may be a time of day");
        assertRefused(muster.run("cancel", "--name=sfae"), 2, "no queued or running job has the name 'sfae'");
        assertRefused(muster.run("cancel", "safe", "--name=safe"), 2, "not both");
        assertRefused(muster.run("wait", "--queue=visoin"), 2, "no job has the queue 'visoin'");
        for (String select : List.of("{}", "null", "{name: ''}", "{labels: {}}", "{state: []}", "{nmae: safe}")) {
            api.post("cancellations", "select: " + select).expect(400);
            api.post("releases", "select: " + select).expect(400);
        }
        api.post("cancellations", "{select: {name: safe}, dryrun: true}").expect(400);
        api.get("jobs?name=").expect(400);
        api.get("jobs?label=").expect(400);

        assertThat(api.job("safe").reason()).isEqualTo("HELD");
    }

    @Test
    void aSelectionPastTheLimitChangesNothing() {
        api.post("jobs", jobs("many", 10_000, "command: 'true', hold: true")).expect(201);
        submitHeld("one-more", "name: many");

        assertThat(api.post("cancellations", "select: {name: many}").expect(413).body())
                .contains("past the limit of 10,000");
        assertThat(api.job("many0").state()).isEqualTo(JobState.QUEUED);

        api.post("jobs/one-more/cancel", "").expect(200);
        api.post("cancellations", "select: {name: many}").expect(200);
        assertThat(listed("--name=many", "--state=queued")).isEmpty();
    }

    private void submitHeld(String id, String fields) {
        api.submit("{id: " + id + ", hold: true, command: 'true', " + fields + "}");
    }

    private static String jobs(String name, int count, String fields) {
        return IntStream.range(0, count)
                .mapToObj(i -> "- {id: " + name + i + ", name: " + name + ", " + fields + "}\n")
                .collect(joining());
    }

    private List<String> listed(String... flags) {
        return run("jobs", flags).awaitJson(JobPage.class).items().stream()
                .map(JobView::id)
                .toList();
    }

    private List<String> idsOf(String command, String... flags) {
        return Stream.of(run(command, flags).awaitJson(JobView[].class))
                .map(JobView::id)
                .toList();
    }

    private ChildProcess run(String command, String... flags) {
        return muster.run(
                Stream.concat(Stream.of(command, "--json"), Stream.of(flags)).toArray(String[]::new));
    }
}
