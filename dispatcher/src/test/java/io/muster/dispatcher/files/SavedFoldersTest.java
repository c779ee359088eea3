package io.muster.dispatcher.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.muster.api.files.SavedFolder;
import io.muster.api.files.SavedFolderPage;
import io.muster.dispatcher.files.SavedFolders.Cursor;
import io.muster.dispatcher.state.FileRecord.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SavedFoldersTest extends FileFixture {
    @Test
    void outputsComeFromOneAttemptAndNeverFromAMixture() {
        submit("id: train, tasks: 2, retries: 2, outputs: out");
        save("train", 0, Kind.OUTPUTS, "a");
        save("train", 1, Kind.OUTPUTS, "b");
        exit("train", 1);
        save("train", 1, Kind.OUTPUTS, "c");
        exit("train", 1);

        assertThat(outputsInPagesOfOne("train", null))
                .extracting(SavedFolder::attempt, SavedFolder::rank, SavedFolder::width, SavedFolder::digest)
                .containsExactly(tuple(2, 1, 2, manifestOf("c").digest()));
        assertThat(outputsInPagesOfOne("train", 1))
                .extracting(SavedFolder::rank)
                .containsExactly(0, 1);
        assertThat(outputsInPagesOfOne("train", 3)).isEmpty();
    }

    @Test
    void theCheckpointsToRestoreDoNotChangeDuringAnAttempt() {
        submit("id: train, tasks: 2, retries: 2, checkpoint: true");
        save("train", 0, Kind.CHECKPOINT, "a");
        save("train", 1, Kind.CHECKPOINT, "b");
        assertThat(checkpointsOf("train")).isEmpty();
        exit("train", 1);

        save("train", 0, Kind.CHECKPOINT, "c");
        assertThat(checkpointsOf("train")).containsExactly(digestOfFolder("a"), digestOfFolder("b"));

        exit("train", 1);
        assertThat(checkpointsOf("train")).containsExactly(digestOfFolder("c"), digestOfFolder("b"));
    }

    @Test
    void anArrayKeepsTheFilesOfItsForgottenElements() {
        submit("id: sweep, array: 0-2, outputs: out, checkpoint: true");
        submit("id: one, afterAny: [sweep_1, sweep_2], inputs: sweep_1");
        save("sweep_0", 0, Kind.CHECKPOINT, "finished");
        save("sweep_0", 0, Kind.OUTPUTS, "zero");
        exit("sweep_0", 0);
        save("sweep_1", 0, Kind.CHECKPOINT, "halfway");
        save("sweep_1", 0, Kind.OUTPUTS, "one");
        exit("sweep_1", 1);

        sweepAfter(Duration.ofDays(3));
        exit("sweep_2", 1);

        assertThat(job("sweep_1").attempts()).isEmpty();
        assertThat(held()).containsExactlyInAnyOrder("zero", "halfway", "one");
        assertThat(outputsInPagesOfOne("sweep", null))
                .extracting(SavedFolder::job, SavedFolder::index, SavedFolder::digest)
                .containsExactly(tuple("sweep", 0, digestOfFolder("zero")), tuple("sweep", 1, digestOfFolder("one")));
        assertThat(outputsOf("sweep_1")).containsExactly(digestOfFolder("one"));
        assertThat(inputsOf("one", "sweep_1")).containsExactly(digestOfFolder("one"));

        retry("sweep");

        assertThat(checkpointsOf("sweep_1")).containsExactly(digestOfFolder("halfway"));
        assertThat(checkpointsOf("sweep_2")).isEmpty();
        assertThat(outputsOf("sweep")).containsExactly(digestOfFolder("zero"));
    }

    @Test
    void theOutputsOfAnEarlierRunDoNotPassForThoseOfARetry() {
        submit("id: train, outputs: out");
        save("train", 0, Kind.OUTPUTS, "old");
        exit("train", 0);
        retry("train");
        exit("train", 126);
        submit("id: report, afterAny: train, inputs: train");

        assertThat(outputsOf("train")).isEmpty();
        assertThat(inputsOf("report", "train")).isEmpty();
        assertThat(outputsInPagesOfOne("train", 1)).hasSize(1);
    }

    @Test
    void aDependantThatHasStartedGetsNoInputsFromAnUnfinishedOrFailedRetry() {
        submit("id: prepare, tasks: 2, outputs: out");
        save("prepare", 0, Kind.OUTPUTS, "a");
        save("prepare", 1, Kind.OUTPUTS, "b");
        exit("prepare", 0);
        submit("id: train, after: prepare, inputs: prepare");
        submit("id: report, afterAny: prepare, inputs: prepare");
        retry("prepare");
        save("prepare", 1, Kind.OUTPUTS, "half");

        assertThat(inputsOf("train", "prepare")).containsExactly(digestOfFolder("a"), digestOfFolder("b"));
        assertThat(inputsOf("report", "prepare")).containsExactly(digestOfFolder("a"), digestOfFolder("b"));

        exit("prepare", 1);

        assertThat(inputsOf("train", "prepare")).containsExactly(digestOfFolder("a"), digestOfFolder("b"));
        assertThat(inputsOf("report", "prepare")).containsExactly(digestOfFolder("half"));
    }

    @Test
    void aRetryResumesAFailureAndBeginsAfreshAfterASuccess() {
        submit("id: train, checkpoint: true");
        save("train", 0, Kind.CHECKPOINT, "halfway");
        exit("train", 1);
        retry("train");
        assertThat(checkpointsOf("train")).containsExactly(digestOfFolder("halfway"));

        save("train", 0, Kind.CHECKPOINT, "nearly done");
        exit("train", 0);
        retry("train");
        assertThat(checkpointsOf("train")).isEmpty();

        sweepAfter(Duration.ZERO);
        assertThat(held()).isEmpty();
    }

    private List<String> outputsOf(String id) {
        return outputsInPagesOfOne(id, null).stream().map(SavedFolder::digest).toList();
    }

    private List<String> inputsOf(String reader, String id) {
        return new SavedFolders(latest())
                .inputsOf(task(reader, 0), id, Cursor.START).items().stream()
                        .map(SavedFolder::digest)
                        .toList();
    }

    private static String digestOfFolder(String part) {
        return manifestOf(part).digest();
    }

    private List<String> checkpointsOf(String id) {
        return new SavedFolders(latest())
                .checkpointsOf(task(id, 0), Cursor.START).items().stream()
                        .map(SavedFolder::digest)
                        .toList();
    }

    private List<SavedFolder> outputsInPagesOfOne(String id, Integer attempt) {
        List<SavedFolder> all = new ArrayList<>();
        Cursor from = Cursor.START;
        while (from != null) {
            SavedFolderPage page = new SavedFolders(latest()).outputsOf(job(id), attempt, from, 1);
            assertThat(page.items()).hasSizeLessThan(2);
            all.addAll(page.items());
            from = page.next() == null ? null : Cursor.parse(page.next());
        }
        return all;
    }
}
