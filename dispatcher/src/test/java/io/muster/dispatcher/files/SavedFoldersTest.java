package io.muster.dispatcher.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.muster.api.files.SavedFolder;
import io.muster.api.files.SavedFolderPage;
import io.muster.dispatcher.files.SavedFolders.Cursor;
import io.muster.dispatcher.state.FileRecord.Kind;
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
