package io.muster.agent.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;

/**
 * Carries a task's output to its spool through a named pipe, which successive tasks reuse.
 *
 * <p>The JDK's own pipe will not do. The JDK closes it when the command exits, which would kill children that write
 * during their grace period.
 */
public final class OutputPipe {
    private final Path file;
    private final RandomAccessFile placeholder;
    private final FileChannel reader;

    public OutputPipe(Path file) throws IOException, InterruptedException {
        if (!Files.exists(file)
                || !Files.readAttributes(file, BasicFileAttributes.class).isOther()) {
            renew(file);
        }
        this.file = file;
        // Opening one end of a named pipe blocks until the other is open, unless something holds both ends.
        placeholder = new RandomAccessFile(file.toFile(), "rw");
        reader = FileChannel.open(file, StandardOpenOption.READ);
    }

    /** Creates a new pipe. That runs mkfifo, so the agent does it before its first task arrives. */
    public static void renew(Path file) throws IOException, InterruptedException {
        Files.deleteIfExists(file);
        Process mkfifo = new ProcessBuilder("/bin/sh", "-c", "command -p mkfifo -m 600 \"$0\"", file.toString())
                .redirectErrorStream(true)
                .start();
        String error = new String(mkfifo.getInputStream().readAllBytes(), UTF_8).strip();
        if (mkfifo.waitFor() != 0) {
            throw new IOException("cannot make a pipe for the output of tasks: " + error);
        }
    }

    /** Starts a process that writes to the named pipe. */
    public interface Writer<T> {
        T start(Path pipe) throws IOException;
    }

    /** If the writer cannot be started, the pipe is closed. */
    public <T> T start(Writer<T> writer) throws IOException {
        try (placeholder) {
            return writer.start(file);
        } catch (IOException e) {
            reader.close();
            throw e;
        }
    }

    /** Copies until every process has closed its end, or until {@link #cutOff} is called. */
    public void drainInto(OutputSpool spool) {
        ByteBuffer buffer = ByteBuffer.allocate(16 << 10);
        try (reader) {
            while (reader.read(buffer.clear()) >= 0) {
                spool.append(buffer.array(), buffer.position());
            }
        } catch (ClosedChannelException cutOff) {
            // The output that was read so far is kept.
        } catch (IOException e) {
            System.err.println("cannot read a task's output: " + e);
        }
    }

    /** Stops reading and deletes the pipe, because an escaped process still holds it. The next task gets a new pipe. */
    public void cutOff() throws IOException {
        reader.close();
        Files.deleteIfExists(file);
    }
}
