package io.muster.cli.backup;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.api.backup.BackupReader;
import io.muster.api.backup.BackupSummary;
import io.muster.client.CommandFailure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** A backup that is written under a temporary name, and gets its own only once it is whole and on the disk. */
final class BackupFile implements AutoCloseable {
    private static final int BUFFER_BYTES = 256 << 10;

    private final Path target;
    private final Path temporary;
    private final FileChannel channel;

    BackupFile(Path file) {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new InvalidInputException(file + " is not a regular file");
        }
        try {
            checkHoldsNothingElse(file);
            target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
            // Only its owner can read a temporary file, which protects the jobs' variables and output.
            temporary = Files.createTempFile(target.getParent(), ".muster-", ".partial");
            temporary.toFile().deleteOnExit();
            channel = FileChannel.open(temporary, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new InvalidInputException("cannot write " + file + ": "
                    + (e instanceof NoSuchFileException ? "its folder does not exist" : causeOf(e)));
        }
    }

    /** Reads a whole backup from the disk, and refuses one that is truncated or damaged. */
    static BackupSummary verify(Path file) {
        if (!Files.isRegularFile(file)) {
            throw new InvalidInputException(file + (Files.exists(file) ? " is not a regular file" : " does not exist"));
        }
        try (InputStream in = Files.newInputStream(file)) {
            return BackupReader.verify(in);
        } catch (IOException e) {
            throw new InvalidInputException("cannot read " + file + ": " + causeOf(e));
        }
    }

    /** Replaces what an earlier try has written. An {@link IOException} is always that of the source. */
    long copyFrom(InputStream source) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        long size = 0;
        for (int length = source.read(buffer); length >= 0; length = source.read(buffer)) {
            writeAt(size, ByteBuffer.wrap(buffer, 0, length));
            size += length;
        }
        return size;
    }

    /** Checks the first {@code size} bytes, and makes them the file. */
    BackupSummary commit(long size) {
        try {
            channel.truncate(size).force(true);
            BackupSummary summary = verify(temporary);
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
            return summary;
        } catch (InvalidInputException e) {
            throw new CommandFailure("what the service sent is not kept, because " + e.getMessage());
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
        Files.deleteIfExists(temporary);
    }

    /** A mistyped name must not cost the user a file. */
    private static void checkHoldsNothingElse(Path file) throws IOException {
        if (Files.exists(file) && Files.size(file) > 0) {
            try (InputStream in = Files.newInputStream(file)) {
                new BackupReader(in).close();
            } catch (InvalidInputException e) {
                throw new InvalidInputException(
                        file + " is not replaced, because " + e.getMessage() + "; remove it, or choose another name");
            }
        }
    }

    private void writeAt(long position, ByteBuffer bytes) {
        try {
            while (bytes.hasRemaining()) {
                channel.write(bytes, position + bytes.position());
            }
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    private CommandFailure cannotWrite(IOException e) {
        return new CommandFailure("cannot write " + target + ": " + causeOf(e));
    }

    private static String causeOf(IOException e) {
        return e instanceof AccessDeniedException ? "permission denied" : Text.rootCauseMessage(e);
    }
}
