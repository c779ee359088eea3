package io.muster.cli.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.document.TextFiles;
import io.muster.archive.Selection;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.eclipse.jgit.ignore.IgnoreNode;

/**
 * Selects what an upload takes. As in Git, the deepest file with a rule for a path decides, and the files of the folders
 * above the upload count up to the top of its repository. Any {@code .musterignore} overrules every {@code .gitignore}.
 */
final class IgnoreRules implements Selection {
    /** {@code muster download} leaves this file in a folder that it creates. */
    static final String DOWNLOAD_MARK = ".muster-download";

    /** Muster's own data folder holds tokens. */
    private static final Set<String> NEVER_SENT = Set.of(".git", ".muster", DOWNLOAD_MARK);

    private final Path root;
    private final Path top;
    private final Map<Path, Optional<IgnoreNode>> files = new HashMap<>();
    private final List<String> ignored = new ArrayList<>();
    private final List<String> downloads = new ArrayList<>();

    /** {@code root} is a real path. */
    IgnoreRules(Path root) {
        this.root = root;
        Path repository = root;
        while (repository != null && !Files.exists(repository.resolve(".git"))) {
            repository = repository.getParent();
        }
        top = repository == null ? root : repository;
    }

    @Override
    public Choice choose(String path, boolean isFolder) throws IOException {
        if (NEVER_SENT.contains(path.substring(path.lastIndexOf('/') + 1))) {
            return Choice.SKIP;
        }
        Optional<Boolean> verdict = verdictOf(".musterignore", path, isFolder);
        if (verdict.isEmpty() && isFolder && Files.exists(root.resolve(path).resolve(DOWNLOAD_MARK))) {
            downloads.add(path + "/");
            return Choice.SKIP;
        }
        if (verdict.isEmpty()) {
            verdict = verdictOf(".gitignore", path, isFolder);
        }
        if (verdict.isEmpty()) {
            verdict = verdictIn(top, ".git/info/exclude", pathFromTop(path), isFolder);
        }
        if (verdict.orElse(false)) {
            ignored.add(isFolder ? path + "/" : path);
        }
        return verdict.orElse(false) ? Choice.SKIP : Choice.TAKE;
    }

    /** Returns what a rule has left out so far. */
    List<String> ignored() {
        return ignored.stream().sorted().toList();
    }

    /** Returns the folders of earlier downloads that have been left out so far. */
    List<String> downloads() {
        return downloads.stream().sorted().toList();
    }

    /** Returns whether the path is ignored, or nothing if no file of this name has a rule for it. */
    private Optional<Boolean> verdictOf(String fileName, String path, boolean isFolder) throws IOException {
        String fromTop = pathFromTop(path);
        int slash = fromTop.length();
        do {
            slash = fromTop.lastIndexOf('/', slash - 1);
            Path folder = top.resolve(fromTop.substring(0, slash + 1));
            Optional<Boolean> verdict = verdictIn(folder, fileName, fromTop.substring(slash + 1), isFolder);
            if (verdict.isPresent()) {
                return verdict;
            }
        } while (slash >= 0);
        return Optional.empty();
    }

    private Optional<Boolean> verdictIn(Path folder, String fileName, String path, boolean isFolder)
            throws IOException {
        Path file = folder.resolve(fileName);
        Optional<IgnoreNode> rules = files.get(file);
        if (rules == null) {
            rules = Files.isRegularFile(file) ? Optional.of(read(file)) : Optional.empty();
            files.put(file, rules);
        }
        return rules.isEmpty()
                ? Optional.empty()
                : Optional.ofNullable(rules.get().checkIgnored(path, isFolder));
    }

    private String pathFromTop(String path) {
        return top.equals(root) ? path : top.relativize(root) + "/" + path;
    }

    /** A file from Windows may be in UTF-16 or start with a byte order mark, which would void a rule. */
    private static IgnoreNode read(Path file) throws IOException {
        try (BufferedReader text = TextFiles.lenientReader(new ByteArrayInputStream(Files.readAllBytes(file)))) {
            IgnoreNode rules = new IgnoreNode();
            rules.parse(new ByteArrayInputStream(
                    text.lines().collect(Collectors.joining("\n")).getBytes(UTF_8)));
            return rules;
        }
    }
}
