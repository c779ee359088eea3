package io.muster.cli.files;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.archive.ArchiveException;
import io.muster.archive.FolderScanner;
import io.muster.archive.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What an upload takes from a folder, and what it leaves out. */
record UploadFolder(Snapshot snapshot, IgnoreRules rules) {
    private static final int NAMED = 3;

    static UploadFolder scan(Path folder, long maxFiles) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new InvalidInputException("cannot upload " + Text.quote(folder.toString()) + ": "
                    + (Files.exists(folder) ? "it is a file; give the folder that holds it" : "no such folder"));
        }
        IgnoreRules rules = new IgnoreRules(folder.toRealPath());
        Snapshot snapshot = FolderScanner.scan(folder, rules, maxFiles);
        snapshot.checkLinks();
        return new UploadFolder(snapshot, rules);
    }

    static InvalidInputException refusal(Path folder, IOException cause) {
        return new InvalidInputException("cannot upload " + Text.quote(folder.toString()) + ": "
                + ArchiveException.describe(cause) + "; a line in .musterignore leaves a path out");
    }

    List<String> warnings() throws IOException {
        List<String> warnings = new ArrayList<>(snapshot.warnings());
        if (!rules.downloads().isEmpty()) {
            warnings.add("what 'muster download' made is left out: " + Text.list(rules.downloads(), NAMED)
                    + "; to send such a folder, delete its " + IgnoreRules.DOWNLOAD_MARK);
        }
        if (snapshot.fileCount() == 0) {
            warnings.add(rules.ignored().isEmpty() ? "the folder has no files" : "all its files are ignored");
        }
        return warnings;
    }
}
