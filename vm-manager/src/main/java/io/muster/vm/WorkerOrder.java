package io.muster.vm;

import io.muster.api.agent.AgentProtocol;
import java.util.Map;
import java.util.TreeMap;

/**
 * A worker to make.
 *
 * @param credential what its agent calls in with
 * @param trusted the certificates by which it knows the dispatcher, in PEM; empty without TLS
 */
public record WorkerOrder(String id, String pool, String credential, String trusted) {
    /** What the agent must find in its environment, but for its own address. */
    public Map<String, String> variables(String server) {
        return new TreeMap<>(Map.of(
                AgentProtocol.SERVER_VARIABLE, server,
                AgentProtocol.WORKER_VARIABLE, id,
                AgentProtocol.CREDENTIAL_VARIABLE, credential,
                AgentProtocol.TRUSTED_VARIABLE, trusted));
    }

    @Override
    public String toString() {
        return id;
    }
}
