package io.muster.archive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.muster.api.files.Manifest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackingTest {
    private final MemoryStore store = new MemoryStore();

    @TempDir
    Path source;

    @TempDir
    Path copy;

    @Test
    void aCopyHasTheSameFilesModesFoldersAndLinks() throws IOException {
        String longPath = "d".repeat(200) + "/" + "f".repeat(255);
        write(longPath, "long");
        write("a b\nc", "odd");
        setMode(write("bin/run", "#!/bin/sh"), "rwxr-x---");
        setMode(write("locked/key", "k"), "r--------");
        setMode(source.resolve("locked"), "r-x------");
        Files.createDirectory(source.resolve("empty"));
        link("bin/long", "../" + longPath);
        link("dangling", "nowhere");

        Unpacker.unpack(store.put(source), store, copy);

        assertThat(copy.resolve("bin/long")).isSymbolicLink().hasContent("long");
        assertThat(copy.resolve("empty")).isEmptyDirectory();
        assertThat(Files.getPosixFilePermissions(copy.resolve("bin/run")))
                .isEqualTo(PosixFilePermissions.fromString("rwxr-x---"));
        assertThat(MemoryStore.pack(copy).manifest()).isEqualTo(store.put(source));
    }

    @Test
    void namesThatAreNotAsciiAreKept() throws IOException {
        assumeTrue(System.getProperty("sun.jnu.encoding").equals("UTF-8"));
        String name = "données/" + "模型".repeat(40);
        write(name, "é");
        link("lien", name);

        Unpacker.unpack(store.put(source), store, copy);

        assertThat(Files.readString(copy.resolve("lien"))).isEqualTo("é");
    }

    @Test
    void theDigestDependsOnContentAndModesButNotOnTimes() throws IOException {
        Path file = write("f".repeat(120), "one");
        setMode(file, "rw-r--r--");
        String digest = store.put(source).digest();

        Files.setLastModifiedTime(file, FileTime.fromMillis(12_345));
        assertThat(store.put(source).digest()).isEqualTo(digest);
        assertThat(store.lastSent).isZero();
        setMode(file, "rwxr-xr-x");
        assertThat(store.put(source).digest()).isNotEqualTo(digest);
    }

    @Test
    void anEditThatMovesAllLaterBytesResendsAtMostTwoParts() throws IOException {
        write("a.py", "print(1)");
        byte[] data = new byte[30 << 20];
        new Random(7).nextBytes(data);
        Files.write(source.resolve("data.bin"), data);
        Manifest first = store.put(source);

        write("a.py", "print(2)\n".repeat(500));
        Manifest second = store.put(source);

        assertThat(first.parts()).hasSizeGreaterThan(8).allMatch(part -> part.bytes() <= Manifest.MAX_PART_BYTES);
        assertThat(store.lastSent).isBetween(1, 2);
        Unpacker.unpack(second, store, copy);
        assertThat(Files.mismatch(copy.resolve("data.bin"), source.resolve("data.bin")))
                .isNegative();
    }

    @Test
    void equalPartsAreSentOnce() throws IOException {
        Files.write(source.resolve("zeros"), new byte[20 << 20]);

        Manifest manifest = store.put(source);

        assertThat(store.lastSent).isLessThan(manifest.parts().size());
        Unpacker.unpack(manifest, store, copy);
        assertThat(copy.resolve("zeros")).hasSize(20 << 20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ten", "three more"})
    void aFileThatChangesBeforeItIsSentIsNoticed(String later) throws IOException {
        write("log", "one");
        PackedFolder packed = MemoryStore.pack(source);
        write("log", later);

        assertThatThrownBy(() -> packed.send(packed.digests(), store.parts::put))
                .isInstanceOf(ArchiveException.FileChanged.class)
                .hasMessage("'log' changed while it was being read");
        assertThat(store.parts).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/", "../..", "../../x", "up/..", "up/../x"})
    void aLinkThatLeavesTheFolderIsLeftOutAndReported(String target) throws IOException {
        link("sub/up", "..");
        link("sub/out", target);

        Snapshot snapshot = FolderScanner.scan(source, Selection.ALL, 10);

        assertThat(snapshot.entries()).extracting(Entry::path).doesNotContain("sub/out");
        assertThatThrownBy(snapshot::checkLinks)
                .hasMessage("the link 'sub/out' leads out of the folder, to '" + target + "'");
    }

    @Test
    void anAbsoluteLinkIntoTheFolderBecomesRelative() throws IOException {
        link("runs/latest", write("runs/3/model", "m").getParent().toString());

        Unpacker.unpack(store.put(source), store, copy);

        assertThat(Files.readSymbolicLink(copy.resolve("runs/latest"))).hasToString("3");
    }

    @Test
    void limitsAreCheckedBeforeAnyFileIsRead() throws IOException {
        write("small", "s");
        write("data/large", "l".repeat(3072));
        Snapshot snapshot = FolderScanner.scan(source, Selection.ALL, 3);
        Files.delete(source.resolve("small"));

        assertThatThrownBy(() -> PackedFolder.of(snapshot, 2048, bytes -> {}))
                .hasMessage("the files take 3 KiB, past the limit of 2 KiB; the largest: 'data/large' (3 KiB),"
                        + " 'small' (1 B)");
        assertThatThrownBy(() -> FolderScanner.scan(source, Selection.ALL, 1))
                .hasMessageContaining("than the limit of 1, which was reached in 'data/'");
    }

    @Test
    void aLinkToWhatIsLeftOutGetsAWarning() throws IOException {
        write("checkpoints/3", "m");
        link("results/best", "../checkpoints/3");

        Snapshot snapshot = FolderScanner.scan(source, new OutputPatterns(List.of("results")), 10);

        assertThat(snapshot.warnings()).containsExactly("these links lead to files that are left out: 'results/best'");
    }

    private Path write(String path, String text) throws IOException {
        Files.createDirectories(source.resolve(path).getParent());
        return Files.writeString(source.resolve(path), text);
    }

    private void link(String path, String target) throws IOException {
        Files.createDirectories(source.resolve(path).getParent());
        Files.createSymbolicLink(source.resolve(path), Path.of(target));
    }

    private static void setMode(Path path, String mode) throws IOException {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    }
}
