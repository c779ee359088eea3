package io.muster.api.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads users' files as text: UTF-8, or UTF-16 after a byte order mark. */
public final class TextFiles {
    private TextFiles() {}

    public static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (NoSuchFileException e) {
            throw new InvalidInputException("no such file");
        } catch (AccessDeniedException e) {
            throw new InvalidInputException("permission denied");
        } catch (IOException e) {
            throw new InvalidInputException("cannot be read: " + Text.cause(e));
        }
    }

    public static String decode(byte[] bytes) {
        int mark = bytes.length < 2 ? 0 : ByteBuffer.wrap(bytes).getChar();
        Charset charset = mark == 0xFEFF || mark == 0xFFFE ? StandardCharsets.UTF_16 : UTF_8;
        CharBuffer decoded = CharBuffer.allocate(bytes.length);
        boolean failed = charset.newDecoder()
                .decode(ByteBuffer.wrap(bytes), decoded, true)
                .isError();
        String text = decoded.flip().toString();
        if (failed) {
            long line = 1 + text.chars().filter(character -> character == '\n').count();
            throw new InvalidInputException(Refusal.MALFORMED, "not " + charset + " text; save it as UTF-8")
                    .at("line " + line);
        }
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }
}
