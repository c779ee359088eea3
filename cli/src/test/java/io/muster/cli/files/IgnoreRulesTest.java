package io.muster.cli.files;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.archive.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IgnoreRulesTest {
    @TempDir
    Path folder;

    @Test
    void theDeepestRuleDecides() throws IOException {
        write(".gitignore", "*.log\n!keep.log\n/top\nbuild/\n");
        write("sub/.gitignore", "!own.log\n/here\n");
        create("a.log", "keep.log", "top", "build/x", ".git/config", ".muster/token");
        create("sub/own.log", "sub/b.log", "sub/top", "sub/here", "sub/deep/here", "sub/build", "sub/.git");

        assertThat(sent(folder)).containsExactly("keep.log", "sub/build", "sub/deep/here", "sub/own.log", "sub/top");
    }

    @Test
    void musterignoreOverrulesEveryGitignore() throws IOException {
        write(".musterignore", "!data/\nnotes.md\n");
        write("sub/.gitignore", "data/\n!notes.md\n");
        create("sub/data/train.csv", "sub/notes.md");

        assertThat(sent(folder)).containsExactly("sub/data/train.csv");
    }

    @Test
    void theRulesAboveAFolderCountOnlyWithinItsRepository() throws IOException {
        write(".gitignore", ".env\n/src/cache\nsrc/\n");
        create("src/.env", "src/cache", "src/local", "src/main.py");
        assertThat(sent(folder.resolve("src"))).containsExactly(".env", "cache", "local", "main.py");

        write(".git/info/exclude", "local\n");
        assertThat(sent(folder.resolve("src"))).containsExactly("main.py");
    }

    @Test
    void filesFromWindowsAreRead() throws IOException {
        write(".gitignore", "\uFEFFa\r\nb  \r\n");
        Files.writeString(folder.resolve(".musterignore"), "c\r\n# note\r\n[\r\n", UTF_16);
        create("a", "b", "c", "d");

        assertThat(sent(folder)).containsExactly("d");
    }

    @Test
    void anEarlierDownloadIsLeftOutUnlessItIsAskedFor() throws IOException {
        create("out/" + IgnoreRules.DOWNLOAD_MARK, "out/loss", "train.py");

        assertThat(sent(folder)).containsExactly("train.py");
        assertThat(UploadFolder.scan(folder, 9).warnings())
                .singleElement()
                .asString()
                .contains("left out: out/");
        assertThat(sent(folder.resolve("out"))).containsExactly("loss");
        write(".musterignore", "!out/\n");
        assertThat(sent(folder)).containsExactly("out/loss", "train.py");
    }

    private static List<String> sent(Path root) throws IOException {
        return UploadFolder.scan(root, 100).snapshot().entries().stream()
                .filter(entry ->
                        entry.kind() == Entry.Kind.FILE && !entry.path().endsWith("ignore"))
                .map(Entry::path)
                .toList();
    }

    private void create(String... paths) throws IOException {
        for (String path : paths) {
            write(path, "");
        }
    }

    private void write(String path, String text) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        Files.writeString(folder.resolve(path), text);
    }
}
