package io.muster.archive;

import java.io.IOException;

/** Chooses which entries of a folder go into a {@link Snapshot}. */
public interface Selection {
    Selection ALL = (path, isFolder) -> Choice.TAKE;

    /** What to do with an entry. */
    enum Choice {
        /** Leave it out, with all that is in it. */
        SKIP,
        /** Leave it out, but ask about what is in it. */
        SEARCH,
        /** Take it, and ask about what is in it. */
        TAKE
    }

    /** The path is relative to the folder. A link to a folder is not a folder. */
    Choice choose(String path, boolean isFolder) throws IOException;
}
