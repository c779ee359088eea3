package io.muster.archive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.api.files.Digests;
import io.muster.api.files.Manifest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Unpacks archives that Muster did not write. */
class UnpackerTest {
    @TempDir
    Path outside;

    private Path folder;

    @BeforeEach
    void createFolder() throws IOException {
        folder = Files.createDirectory(outside.resolve("folder"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ../x                       | the path '../x' leads out of the folder
            a/../../x                  | leads out of the folder
            OUTSIDE/x                  | leads out of the folder
            l>..                       | the link 'l' may lead out of the folder, to '..'
            l>OUTSIDE                  | may lead out of the folder
            ./l>..                     | may lead out of the folder
            a/up>.. l>a/up/..          | the link 'l' may lead out
            l>later/.. later>.         | the link 'l' may lead out
            here>. here/l>..           | 'here' must be a folder, and is a link or a file
            a/ l>a l/x                 | 'l' must be a folder, and is a link or a file
            l>x l                      | l exists already
            x hard=x                   | 'hard' is not an ordinary file, a folder or a symbolic link
            """)
    void nothingIsWrittenOrLinkedOutsideTheFolder(String entries, String problem) throws IOException {
        byte[] tar = tarOf(entries.replace("OUTSIDE", outside.toString()).split(" "));

        assertThatThrownBy(() -> unpack(tar, 9))
                .isInstanceOfSatisfying(
                        IOException.class,
                        e -> assertThat(ArchiveException.describe(e)).contains(problem));
        assertThat(outside.toFile().list()).containsExactly("folder");
    }

    @Test
    void anArchiveOfTheTarProgramIsReadAndLosesItsSpecialBits() throws IOException {
        unpack(tarOf("./", "./a/", "./a/x"), 2);

        assertThat((Integer) Files.getAttribute(folder.resolve("a/x"), "unix:mode") & 07777)
                .isEqualTo(0755);
    }

    @Test
    void whatIsNotAWholeArchiveIsRefused() throws IOException {
        byte[] tar = tarOf("x", "y");

        assertThatThrownBy(() -> unpack("not a tar".getBytes(), 1)).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> unpack(Arrays.copyOf(tar, 513), 2)).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> unpack(tarOf("a", "b"), 1)).hasMessageContaining("more files than its manifest");
    }

    private void unpack(byte[] tar, int files) throws IOException {
        Manifest manifest = new Manifest(List.of(new Manifest.Part(Digests.of(tar), tar.length)), 0, files);
        Unpacker.unpack(manifest, part -> tar, folder);
    }

    /** "a/" is a folder, "a>b" a link, "a=b" a hard link, and anything else a file. */
    private static byte[] tarOf(String... entries) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes)) {
            for (String text : entries) {
                String[] names = text.split("[>=]");
                TarArchiveEntry entry = names.length == 1
                        ? new TarArchiveEntry(text, true)
                        : new TarArchiveEntry(
                                names[0], text.contains(">") ? TarConstants.LF_SYMLINK : TarConstants.LF_LINK, true);
                byte[] content = new byte[names.length == 1 && !text.endsWith("/") ? 3 : 0];
                entry.setLinkName(names.length == 1 ? "" : names[1]);
                entry.setMode(04755);
                entry.setSize(content.length);
                tar.putArchiveEntry(entry);
                tar.write(content);
                tar.closeArchiveEntry();
            }
        }
        return bytes.toByteArray();
    }
}
