package io.muster.dispatcher.exec;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Refusal;
import io.muster.api.exec.ExecEnd;
import io.muster.api.exec.ExecFrame;
import io.muster.api.exec.ExecPosition;
import io.muster.api.exec.ExecView;
import io.muster.dispatcher.log.ExecLog;
import io.muster.protocol.ExecOrder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One command inside a task, with its input and its output.
 *
 * <p>The agent hears of it only when the client first reads the output. So a request to open a session that is sent
 * twice never runs the command twice.
 */
public final class ExecSession {
    private static final Duration MAX_WAIT = Duration.ofSeconds(5);
    private static final Set<Byte> INPUT_KINDS = Set.of(ExecFrame.STDIN, ExecFrame.STDIN_END, ExecFrame.RESIZE);
    private static final Set<Byte> OUTPUT_KINDS = Set.of(ExecFrame.STDOUT, ExecFrame.STDERR);

    private enum Phase {
        OPENED,
        STARTED,
        ENDED
    }

    final ExecView view;
    final ExecOrder order;
    final String user;
    final AtomicInteger ticksWithoutClient = new AtomicInteger();
    final AtomicInteger ticksWithoutTask = new AtomicInteger();

    private final ExecLog log;
    private final Runnable wakeAgent;
    private final FrameBuffer input = new FrameBuffer(MAX_WAIT);
    private final FrameBuffer output = new FrameBuffer(MAX_WAIT);
    private volatile Phase phase = Phase.OPENED;

    ExecSession(ExecView view, ExecOrder order, String user, ExecLog log, Runnable wakeAgent) {
        this.view = view;
        this.order = order;
        this.user = user;
        this.log = log;
        this.wakeAgent = wakeAgent;
    }

    public CompletableFuture<ExecPosition> writeInput(long position, byte[] frames) {
        requireNotEnded();
        return input.write(position, checked(frames, INPUT_KINDS)).thenApply(ExecPosition::new);
    }

    /** The output that a session had when it ended can still be read. */
    public CompletableFuture<byte[]> readOutput(long position) {
        if (output.isDrained(position)) {
            requireNotEnded();
        }
        CompletableFuture<byte[]> frames = output.read(position);
        start();
        return frames;
    }

    public CompletableFuture<byte[]> readInput(long position) {
        requireNotEnded();
        return input.read(position);
    }

    public CompletableFuture<ExecPosition> writeOutput(long position, byte[] frames) {
        requireNotEnded();
        return output.write(position, checked(frames, OUTPUT_KINDS)).thenApply(ExecPosition::new);
    }

    /** Only the first end counts. */
    public synchronized void end(ExecEnd end) {
        Phase before = phase;
        if (before == Phase.ENDED) {
            return;
        }
        phase = Phase.ENDED;
        if (before == Phase.STARTED) {
            log.ended(end);
        }
        byte[] json = Json.write(end);
        output.close(ExecFrame.encode(ExecFrame.END, json, json.length));
        input.close(new byte[0]);
        wakeAgent.run();
    }

    boolean isRunning() {
        return phase == Phase.STARTED;
    }

    boolean hasEnded() {
        return phase == Phase.ENDED;
    }

    private synchronized void start() {
        if (phase == Phase.OPENED) {
            log.started();
            phase = Phase.STARTED;
            wakeAgent.run();
        }
    }

    private void requireNotEnded() {
        if (hasEnded()) {
            throw new InvalidInputException(Refusal.SESSION_ENDED, "the session has ended");
        }
    }

    private static byte[] checked(byte[] frames, Set<Byte> kinds) {
        if (frames.length > ExecFrame.MAX_BYTES) {
            throw new InvalidInputException(
                    Refusal.REQUEST_TOO_LARGE, "one write takes at most " + ExecFrame.MAX_BYTES + " bytes");
        }
        try {
            for (ExecFrame frame : ExecFrame.readAll(new ByteArrayInputStream(frames))) {
                if (!kinds.contains(frame.kind())) {
                    throw new InvalidInputException(
                            Refusal.MALFORMED, "a frame of kind " + frame.kind() + " does not belong here");
                }
            }
            return frames;
        } catch (IOException e) {
            throw new InvalidInputException(Refusal.MALFORMED, "the body must be whole frames of valid lengths");
        }
    }
}
