package io.muster.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;

/** A child process whose standard output and standard error are collected in memory. */
public final class ChildProcess implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    private final Process process;
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final List<Thread> collectors;

    ChildProcess(ProcessBuilder builder) {
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        collectors = List.of(collect(process.getInputStream(), out), collect(process.getErrorStream(), err));
    }

    public static void signal(long pid, String signal) {
        new ChildProcess(new ProcessBuilder("/bin/sh", "-c", "kill -" + signal + " " + pid)).awaitExit();
    }

    public String out() {
        return out.toString(UTF_8);
    }

    public String err() {
        return err.toString(UTF_8);
    }

    public int exitCode() {
        return process.exitValue();
    }

    /** Waits for exit code 0, and parses the standard output. */
    public <T> T awaitJson(Class<T> type) {
        if (awaitExit().exitCode() != 0) {
            throw new IllegalStateException("failed: " + this);
        }
        return Json.read(out.toByteArray(), type);
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    public ChildProcess writeInput(String text) {
        try (OutputStream in = process.getOutputStream()) {
            in.write(text.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    /** Writes to the standard input, and leaves it open. */
    public void type(String text) {
        try {
            process.getOutputStream().write(text.getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public ChildProcess signal(String signal) {
        signal(process.pid(), signal);
        return this;
    }

    /** Waits until standard output or standard error contains the text. */
    public ChildProcess awaitText(String text) {
        Await.until(() -> "'" + text + "' in " + this, TIMEOUT, () -> {
            boolean over = collectors.stream().noneMatch(Thread::isAlive);
            boolean found = out().contains(text) || err().contains(text);
            if (over && !found) {
                throw new IllegalStateException("ended without saying '" + text + "': " + this);
            }
            return found;
        });
        return this;
    }

    public ChildProcess awaitExit() {
        Await.until(
                () -> "the end of " + this,
                TIMEOUT,
                () -> !process.isAlive() && collectors.stream().noneMatch(Thread::isAlive));
        return this;
    }

    @Override
    public void close() {
        handle().destroy();
        awaitExit();
    }

    @Override
    public String toString() {
        return "process " + process.pid() + ", which printed:\n" + out() + err();
    }

    private static Thread collect(InputStream from, OutputStream to) {
        Thread collector = new Thread(() -> {
            try (from) {
                from.transferTo(to);
            } catch (IOException closedAtExit) {
                // The JDK closes the stream when the process exits, after its output has been read.
            }
        });
        collector.setDaemon(true);
        collector.start();
        return collector;
    }
}
