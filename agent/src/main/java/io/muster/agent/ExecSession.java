package io.muster.agent;

import com.fasterxml.jackson.jr.ob.JSON;
import io.muster.agent.files.FileTransport;
import io.muster.api.Text;
import io.muster.api.exec.ExecEnd;
import io.muster.api.exec.ExecFrame;
import io.muster.api.exec.ExecPosition;
import io.muster.protocol.ExecOrder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ReadableByteChannel;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Runs the command of one session of {@code muster exec}, and carries its input and output.
 *
 * <p>Each stream has a thread that handles one piece at a time, so a slow reader holds up the writer and nothing piles
 * up. A failure ends the session and never the agent.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each thread reports its failure through cutShort.
final class ExecSession {
    private static final Duration MAX_TIME_WITHOUT_DISPATCHER = Duration.ofSeconds(30);
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(2);
    private static final long RETRY_MILLIS = 250;

    private final ExecOrder order;
    private final @Nullable TaskCommands task;
    private final DispatcherClient dispatcher;

    /** Completes with the reason if the command must end before it exits by itself. */
    private final CompletableFuture<String> cutShort = new CompletableFuture<>();

    private volatile boolean abandoned;
    private long written;

    private interface Step {
        void run() throws IOException, InterruptedException;
    }

    /** The task is null if the agent no longer has it. */
    ExecSession(ExecOrder order, @Nullable TaskCommands task, DispatcherClient dispatcher) {
        this.order = order;
        this.task = task;
        this.dispatcher = dispatcher;
    }

    void start() {
        inThread(() -> call(ExecOrder.END, JSON.std.asBytes(run())));
    }

    /** Ends the command, and makes no more calls. */
    void abandon() {
        abandoned = true;
        cutShort.complete("the dispatcher has ended the session");
    }

    private ExecEnd run() throws InterruptedException {
        if (task == null) {
            return ExecEnd.TASK_ENDED;
        }
        CompletableFuture.anyOf(task.ready(), cutShort).join();
        try {
            TaskCommand command = cutShort.isDone()
                    ? null
                    : task.start(
                            order.id(),
                            order.request().command(),
                            order.request().terminal());
            return command == null ? ExecEnd.TASK_ENDED : supervise(command);
        } catch (CannotStartException e) {
            return new ExecEnd(e.exitCode, e.getMessage());
        } catch (IOException | RuntimeException e) {
            return new ExecEnd(CannotStartException.CANNOT_RUN, "cannot run the command: " + Text.rootCauseMessage(e));
        }
    }

    private ExecEnd supervise(TaskCommand command) throws IOException, InterruptedException {
        try (ReadableByteChannel stdout = command.stdout();
                ReadableByteChannel stderr = command.stderr()) {
            cutShort.thenRun(() -> inThread(command::terminate));
            inThread(() -> copyInput(command.stdin()));
            CompletableFuture<?> copied = CompletableFuture.allOf(
                    inThread(() -> copyOutput(stdout, ExecFrame.STDOUT)),
                    inThread(() -> copyOutput(stderr, ExecFrame.STDERR)));
            int code = command.awaitExit();
            awaitOutput(copied);
            if (cutShort.isDone()) {
                return ExecEnd.cutShort(cutShort.join());
            }
            return command.wasKilledWithTask() ? ExecEnd.TASK_ENDED : new ExecEnd(code, null);
        }
    }

    /** Waits however slow the client is, but not for a process that has escaped and only holds a pipe open. */
    private void awaitOutput(CompletableFuture<?> copied) throws InterruptedException {
        for (long before = -1; before != written(); ) {
            before = written();
            try {
                copied.get(DRAIN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
                return;
            } catch (TimeoutException | ExecutionException stillCopying) {
                // The loop goes on if any output has moved.
            }
        }
    }

    private void copyInput(OutputStream stdin) throws IOException, InterruptedException {
        long position = 0;
        while (true) {
            byte[] frames = call(ExecOrder.INPUT + "?position=" + position, new byte[0]);
            if (frames == null || !deliver(frames, stdin)) {
                return;
            }
            position += frames.length;
        }
    }

    /** Returns false if the command takes no more input. */
    private boolean deliver(byte[] frames, OutputStream stdin) {
        try {
            if (order.request().terminal() != null) {
                // The program that holds the terminal reads the frames itself.
                stdin.write(frames);
                stdin.flush();
                return true;
            }
            for (ExecFrame frame : ExecFrame.readAll(new ByteArrayInputStream(frames))) {
                if (frame.kind() == ExecFrame.STDIN) {
                    stdin.write(frame.payload());
                    stdin.flush();
                } else if (frame.kind() == ExecFrame.STDIN_END) {
                    stdin.close();
                }
            }
            return true;
        } catch (IOException closedByCommand) {
            return false;
        }
    }

    private void copyOutput(ReadableByteChannel pipe, byte kind) throws IOException, InterruptedException {
        ByteBuffer buffer = ByteBuffer.allocate(ExecFrame.MAX_PAYLOAD_BYTES);
        try {
            while (pipe.read(buffer.clear()) >= 0) {
                write(ExecFrame.encode(kind, buffer.array(), buffer.position()));
            }
        } catch (ClosedChannelException sessionEnded) {
            // Only a process that has escaped could still write.
        }
    }

    /** Returns when the dispatcher has taken the frame, or has ended the session. */
    private synchronized void write(byte[] frame) throws IOException, InterruptedException {
        long position = written;
        while (written == position) {
            byte[] answer = call(ExecOrder.OUTPUT + "?position=" + position, frame);
            if (answer == null) {
                return;
            }
            written = JSON.std.beanFrom(ExecPosition.class, answer).position();
        }
    }

    /** Waits for a write that is under way. */
    private synchronized long written() {
        return written;
    }

    /** Repeats a call until it is answered. Returns null once the dispatcher has ended the session. */
    private byte @Nullable [] call(String call, byte[] body) throws InterruptedException {
        long began = System.nanoTime();
        while (!abandoned) {
            try {
                FileTransport.Response response = dispatcher.send(
                        "POST", ExecOrder.PATH + order.id() + "/" + call, "application/octet-stream", body);
                if (response.status() == HttpURLConnection.HTTP_OK) {
                    return response.body();
                }
                if (response.status() != HttpURLConnection.HTTP_GONE) {
                    throw new IOException("the dispatcher answered " + response.status());
                }
                abandon();
            } catch (IOException e) {
                if (System.nanoTime() - began > MAX_TIME_WITHOUT_DISPATCHER.toNanos()) {
                    cutShort.complete("the worker could not reach the service: " + e.getMessage());
                }
                Thread.sleep(RETRY_MILLIS);
            }
        }
        return null;
    }

    private CompletableFuture<Boolean> inThread(Step step) {
        return SharedThreads.start(() -> {
            try {
                step.run();
            } catch (IOException | InterruptedException | RuntimeException e) {
                cutShort.complete("the session failed on the worker: " + Text.rootCauseMessage(e));
            }
        });
    }
}
