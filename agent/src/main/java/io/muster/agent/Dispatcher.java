package io.muster.agent;

import io.muster.api.agent.AgentStatus;
import io.muster.api.agent.Orders;
import java.io.IOException;
import java.util.Optional;

/** The dispatcher as an agent sees it. An {@link IOException} means that the call is worth repeating. */
interface Dispatcher {
    /** Empty once this worker is no longer leased. */
    Optional<Orders> sync(AgentStatus status) throws IOException;

    void upload(String task, long revision, long position, byte[] chunk) throws IOException;
}
