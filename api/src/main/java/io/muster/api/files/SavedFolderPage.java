package io.muster.api.files;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of at most {@link #MAX_ITEMS} saved folders, by job, index and rank.
 *
 * @param queue the queue whose routes give the manifests and parts
 * @param next the {@code cursor} of the following page, if there is one
 */
public record SavedFolderPage(
        String queue, List<SavedFolder> items, @Nullable String next) {
    public static final int MAX_ITEMS = 1000;
}
