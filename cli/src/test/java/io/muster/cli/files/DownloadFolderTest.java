package io.muster.cli.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.archive.FolderScanner;
import io.muster.archive.PackedFolder;
import io.muster.archive.Selection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DownloadFolderTest {
    private final Map<String, byte[]> parts = new HashMap<>();
    private PackedFolder outputs;

    @TempDir
    Path source;

    @TempDir
    Path target;

    @BeforeEach
    void pack() throws IOException {
        Files.writeString(Files.createDirectory(source.resolve("results")).resolve("loss"), "0.1");
        Files.writeString(source.resolve("model"), "m");
        outputs = PackedFolder.of(FolderScanner.scan(source, Selection.ALL, 9), 1 << 20, bytes -> {});
        outputs.send(outputs.digests(), parts::put);
    }

    @Test
    void aFileThatDiffersIsReplacedOnlyWhenAsked() throws IOException {
        assertThat(download(false)).isEmpty();
        assertThat(download(false)).as("the same files again").isEmpty();
        Path edited = Files.writeString(target.resolve("7/results/loss"), "0.2");
        Files.delete(target.resolve("7/model"));

        assertThat(download(false)).containsExactly(edited);
        assertThat(edited).hasContent("0.2");
        assertThat(target.resolve("7/model")).doesNotExist();
        assertThat(download(true)).isEmpty();
        assertThat(edited).hasContent("0.1");
        assertThat(target.toFile().list()).containsExactly("7");
    }

    @Test
    void aLinkInTheFolderIsNotFollowed(@TempDir Path elsewhere) throws IOException {
        Path link = Files.createSymbolicLink(target.resolve("7"), elsewhere);

        assertThat(download(false)).containsExactly(link);
        assertThat(download(true)).isEmpty();
        assertThat(elsewhere).isEmptyDirectory();
        assertThat(target.resolve("7/model")).hasContent("m");
    }

    @Test
    void aFolderIsNeverReplaced() throws IOException {
        Path folder = Files.createDirectories(target.resolve("7/model"));

        assertThat(download(true)).containsExactly(folder);
    }

    @Test
    void aDownloadThatFailsLeavesNothing() {
        parts.replaceAll((digest, content) -> Arrays.copyOf(content, 513));

        assertThatThrownBy(() -> download(false)).isInstanceOf(IOException.class);
        assertThat(target).isEmptyDirectory();
    }

    private List<Path> download(boolean overwrite) throws IOException {
        return new DownloadFolder(target, overwrite)
                .add(Path.of("7"), outputs.manifest(), part -> parts.get(part.digest()));
    }
}
