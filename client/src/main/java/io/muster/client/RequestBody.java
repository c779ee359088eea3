package io.muster.client;

import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;

/**
 * The body of a request, with its method.
 *
 * @param isStreamed whether it is sent as it is written, and not first collected in memory
 */
public record RequestBody(String method, String contentType, boolean isStreamed, Writer writer) {
    static final RequestBody DELETE = new RequestBody("DELETE", "application/json", false, out -> {});

    private static final int CHUNK_BYTES = 64 << 10;

    /** Writes the body's bytes. */
    public interface Writer {
        void writeTo(OutputStream out) throws IOException;
    }

    public static RequestBody streamed(String contentType, Writer writer) {
        return new RequestBody("POST", contentType, true, writer);
    }

    static RequestBody json(byte[] json) {
        return new RequestBody("POST", "application/json", false, out -> out.write(json));
    }

    static RequestBody put(byte[] content) {
        return new RequestBody("PUT", "application/octet-stream", false, out -> out.write(content));
    }

    void sendOn(HttpURLConnection connection) throws IOException {
        connection.setRequestMethod(method);
        connection.setRequestProperty("Content-Type", contentType);
        connection.setDoOutput(true);
        if (isStreamed) {
            connection.setChunkedStreamingMode(CHUNK_BYTES);
        }
        try (OutputStream out = connection.getOutputStream()) {
            writer.writeTo(out);
        }
    }
}
