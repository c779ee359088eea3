package io.muster.agent;

import io.muster.agent.files.FileTransport;
import io.muster.protocol.AgentStatus;
import io.muster.protocol.DesiredState;
import java.io.IOException;
import java.util.Optional;

/** The calls that an agent makes to the dispatcher. An {@link IOException} means that the call should be retried. */
interface DispatcherClient extends FileTransport {
    /** Returns nothing once this worker is no longer leased. */
    Optional<DesiredState> sync(AgentStatus status) throws IOException;

    /** Returns false if the dispatcher will never accept this chunk. */
    boolean upload(String task, long revision, long position, byte[] chunk) throws IOException;
}
