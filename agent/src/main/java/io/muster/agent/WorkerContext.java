package io.muster.agent;

import io.muster.agent.pod.Pod;
import io.muster.protocol.AgentProtocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * The parts of a worker that all its tasks share.
 *
 * @param environment the environment of the user or image that started the worker. Tasks inherit it without the
 *     {@code MUSTER_} variables
 */
record WorkerContext(
        String worker, Path folder, Map<String, String> environment, TaskStarter starter, Pod pod, ApiAccess api) {
    Path pipe() {
        return folder.resolve("output.pipe");
    }

    void touchHeartbeatFile() {
        try {
            Files.writeString(folder.resolve(AgentProtocol.ALIVE_FILE), "");
        } catch (IOException e) {
            System.err.println("cannot write to its folder: " + e);
        }
    }
}
