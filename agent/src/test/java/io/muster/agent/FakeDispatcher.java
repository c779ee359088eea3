package io.muster.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.protocol.AgentStatus;
import io.muster.protocol.DesiredState;
import io.muster.protocol.TaskResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Answers with the desired state that a test sets, and records what the agent sends. */
final class FakeDispatcher implements DispatcherClient {
    final FakeFileStore files = new FakeFileStore();

    private final Map<String, ByteArrayOutputStream> outputs = new HashMap<>();
    private final Map<String, TaskResult> results = new HashMap<>();
    private DesiredState desired = new DesiredState(0, null, false, null);
    private AgentStatus latest;
    private boolean reachable = true;
    private boolean takesOutput = true;
    private int timeouts;

    synchronized void setDesired(DesiredState next) {
        desired = next;
        notifyAll();
    }

    synchronized void setReachable(boolean value) {
        reachable = value;
        notifyAll();
    }

    synchronized void refuseOutput() {
        takesOutput = false;
    }

    synchronized String output(String task) {
        return outputs.getOrDefault(task, new ByteArrayOutputStream()).toString(UTF_8);
    }

    synchronized TaskResult result(String task) {
        return results.get(task);
    }

    synchronized AgentStatus latest() {
        return latest;
    }

    /** Answers the waiting call, as its timeout would. Returns the latest status. */
    synchronized AgentStatus endLongPoll() {
        timeouts++;
        notifyAll();
        return latest;
    }

    @Override
    public synchronized Optional<DesiredState> sync(AgentStatus status) throws IOException {
        checkReachable();
        latest = status;
        if (status.result() != null) {
            results.put(status.task(), status.result());
        }
        int timeoutsBefore = timeouts;
        while (status.hold()
                && timeouts == timeoutsBefore
                && desired != null
                && Objects.equals(desired.task(), status.task())
                && desired.stop() == status.stopping()) {
            try {
                wait();
            } catch (InterruptedException e) {
                throw new IOException(e);
            }
            checkReachable();
        }
        return Optional.ofNullable(desired);
    }

    @Override
    public synchronized boolean upload(String task, long revision, long position, byte[] chunk) throws IOException {
        checkReachable();
        ByteArrayOutputStream output = outputs.computeIfAbsent(task, key -> new ByteArrayOutputStream());
        assertThat(position).isEqualTo(output.size());
        output.writeBytes(chunk);
        return takesOutput;
    }

    @Override
    public Response send(String method, String path, String type, byte[] body) throws IOException {
        return files.send(method, path, type, body);
    }

    private void checkReachable() throws IOException {
        if (!reachable) {
            throw new IOException("down");
        }
    }
}
