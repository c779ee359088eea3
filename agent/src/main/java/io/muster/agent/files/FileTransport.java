package io.muster.agent.files;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Sends one request to the dispatcher. An {@link IOException} means that there was no answer. */
public interface FileTransport {
    /** An answer of any status. */
    @SuppressWarnings("ArrayRecordComponent") // Answers are never compared.
    record Response(int status, byte[] body) {}

    /** The path, with its query, lies under the worker's own. */
    Response send(String method, String path, String type, byte @Nullable [] body) throws IOException;
}
