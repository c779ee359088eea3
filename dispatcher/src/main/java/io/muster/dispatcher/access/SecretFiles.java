package io.muster.dispatcher.access;

import static java.util.Objects.requireNonNull;

import io.muster.api.InvalidInputException;
import io.muster.api.document.TextFiles;
import io.muster.settings.Settings;
import java.nio.file.Path;

/** Reads the files of {@code secretsFolder}. No error quotes a file's contents. */
public record SecretFiles(Path folder) {
    private static final int MAX_BYTES = 64 << 10;

    public static SecretFiles of(Settings settings) {
        return new SecretFiles(Path.of(requireNonNull(settings.secretsFolder())));
    }

    public String read(String name) {
        byte[] bytes = TextFiles.read(folder.resolve(name), file -> file.readNBytes(MAX_BYTES + 1));
        InvalidInputException.check(bytes.length <= MAX_BYTES, "it", "is larger than the limit of 64 KiB");
        String value = TextFiles.decode(bytes);
        InvalidInputException.check(!value.contains("\0"), "it", "holds a NUL character, which no variable can");
        // Editors and echo end a file with a line break that is no part of the secret.
        return value.replaceFirst("\r?\n\\z", "");
    }
}
