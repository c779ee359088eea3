package io.muster.archive;

import io.muster.api.files.SavedFolder;
import java.nio.file.Path;

/** Says where one task's outputs go among those of its job, in a download and in another job's inputs alike. */
public final class OutputLayout {
    private OutputLayout() {}

    /**
     * Returns a relative path such as {@code 7/rank-2}, which is empty if the id can mean only one task.
     *
     * @param id what was asked for: a job, an array, or one of its elements
     * @param byRank whether several ranks may have outputs
     */
    public static Path folderOf(SavedFolder saved, String id, boolean byRank) {
        Path folder = Path.of(saved.index() != null && saved.job().equals(id) ? String.valueOf(saved.index()) : "");
        return byRank ? folder.resolve("rank-" + saved.rank()) : folder;
    }
}
