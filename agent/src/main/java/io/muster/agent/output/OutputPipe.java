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
 * Carries a task's output to its spool through a named pipe, which one task after another uses.
 *
 * <p>The JDK closes a pipe of its own when the command exits, which would kill children that write during their grace
 * period.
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
        // Opening one end waits for the other, unless something holds both.
        placeholder = new RandomAccessFile(file.toFile(), "rw");
        reader = FileChannel.open(file, StandardOpenOption.READ);
    }

    /** Makes a new pipe. That starts a program, so an agent does it before its first task. */
    public static void renew(Path file) throws IOException, InterruptedException {
        Files.deleteIfExists(file);
        Process mkfifo = new ProcessBuilder("/bin/sh", "-c", "command -p mkfifo -m 600 \"$0\"", file.toString())
                .redirectErrorStream(true)
                .start();
        String complaint = new String(mkfifo.getInputStream().readAllBytes(), UTF_8).strip();
        if (mkfifo.waitFor() != 0) {
            throw new IOException("cannot make a pipe for the output of tasks: " + complaint);
        }
    }

    /** Starts the command with both its output streams in the pipe, or else closes the pipe. */
    public Process start(ProcessBuilder command) throws IOException {
        try (placeholder) {
            return command.redirectErrorStream(true)
                    .redirectOutput(file.toFile())
                    .start();
        } catch (IOException e) {
            reader.close();
            throw e;
        }
    }

    /** Copies until every process has closed its end, or until the pipe is cut off. */
    public void drainInto(OutputSpool spool) {
        ByteBuffer buffer = ByteBuffer.allocate(16 << 10);
        try (reader) {
            while (reader.read(buffer.clear()) >= 0) {
                spool.append(buffer.array(), buffer.position());
            }
        } catch (ClosedChannelException cutOff) {
            // What came before is kept.
        } catch (IOException e) {
            System.err.println("cannot read a task's output: " + e);
        }
    }

    /** Leaves the pipe to a process that has escaped with it, so that the next task gets a new one. */
    public void cutOff() throws IOException {
        reader.close();
        Files.deleteIfExists(file);
    }
}
