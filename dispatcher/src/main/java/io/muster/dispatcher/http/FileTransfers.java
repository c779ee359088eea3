package io.muster.dispatcher.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.files.DigestList;
import io.muster.api.files.Manifest;
import io.muster.dispatcher.files.FileStore;
import io.muster.dispatcher.state.FileRecord;
import io.netty.buffer.Unpooled;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Reads and writes the bodies of the routes for files, for users and agents alike. A transfer holds a thread and its
 * whole body, so both are limited. The rest are refused with 429, and their clients repeat them.
 */
@Singleton
final class FileTransfers {
    private static final int MAX_THREADS = 64;
    private static final Duration MEMORY_WAIT = Duration.ofSeconds(5);
    private static final Duration WRITE_TIMEOUT = Duration.ofMinutes(2);

    /** A manifest with the most parts fits, even if it is indented. */
    private static final int MAX_BODY_BYTES = Manifest.MAX_PART_BYTES;

    private final FileStore store;
    private final Semaphore threads = new Semaphore(MAX_THREADS);

    /** This counts each body once, though parsing it or sending it on makes about one more copy. */
    private final Semaphore bodyBytes = new Semaphore(
            (int) Math.max(2L * MAX_BODY_BYTES, Math.min(Runtime.getRuntime().maxMemory() / 24, 128 << 20)), true);

    private final ObjectMapper strictJson = Json.newMapper()
            .enable(
                    DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                    DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                    DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
                    DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                    DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT);

    private interface Transfer<T> {
        T run() throws IOException, InterruptedException;
    }

    FileTransfers(FileStore store) {
        this.store = store;
    }

    DigestList missing(String queue, InputStream body, RoutingContext context)
            throws IOException, InterruptedException {
        return missing(digests -> store.missing(queue, digests), body, context);
    }

    DigestList missing(UnaryOperator<List<String>> lacking, InputStream body, RoutingContext context)
            throws IOException, InterruptedException {
        return receive(body, context, json -> {
            DigestList asked = parse(json, DigestList.class, "{\"digests\": [...]}");
            return new DigestList(lacking.apply(asked.digests()));
        });
    }

    Response putPart(String queue, String digest, InputStream body, RoutingContext context)
            throws IOException, InterruptedException {
        return receive(body, context, content -> {
            store.putPart(queue, digest, content);
            return Response.noContent().build();
        });
    }

    <T> T withManifest(InputStream body, RoutingContext context, Function<Manifest, T> action)
            throws IOException, InterruptedException {
        String form = "{\"parts\": [{\"digest\": ..., \"bytes\": ...}], \"unpackedBytes\": ..., \"files\": ...}";
        return receive(body, context, json -> action.apply(parse(json, Manifest.class, form)));
    }

    void sendPart(String queue, String digest, RoutingContext context, AsyncResponse route)
            throws IOException, InterruptedException {
        FileRecord.Part part = store.findPart(queue, digest);
        send(part.content().bytes(), () -> store.read(part), MediaType.APPLICATION_OCTET_STREAM, context, route);
    }

    void sendManifest(String queue, String digest, RoutingContext context, AsyncResponse route)
            throws IOException, InterruptedException {
        Manifest manifest = store.manifest(queue, digest);
        int bytes = Manifest.JSON_BYTES_PER_PART * manifest.parts().size();
        send(bytes, () -> Json.write(manifest), MediaType.APPLICATION_JSON, context, route);
    }

    private <T> T receive(InputStream body, RoutingContext context, Function<byte[], T> action)
            throws IOException, InterruptedException {
        long announced = Long.parseLong(
                requireNonNullElse(context.request().getHeader("Content-Length"), Integer.toString(MAX_BODY_BYTES)));
        checkSize(announced);
        return withRoom((int) announced, () -> {
            byte[] content = body.readNBytes((int) announced + 1);
            checkSize(content.length);
            return action.apply(content);
        });
    }

    /** It writes the response itself, to hold the memory for just as long as the client takes to read. */
    @SuppressWarnings("deprecation") // Vert.x has no other way to send an array without copying it.
    private void send(int bytes, Supplier<byte[]> content, String type, RoutingContext context, AsyncResponse route)
            throws IOException, InterruptedException {
        boolean wasSent = withRoom(bytes, () -> {
            Buffer body = Buffer.buffer(Unpooled.wrappedBuffer(content.get()));
            try {
                context.response()
                        .putHeader("Content-Type", type)
                        .end(body)
                        .toCompletionStage()
                        .toCompletableFuture()
                        .get(WRITE_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
                return true;
            } catch (ExecutionException | TimeoutException e) {
                return false;
            }
        });
        if (wasSent) {
            route.resume(Response.noContent().build());
        } else {
            ResponseStream.abort(context.request())
                    .onComplete(closed -> route.resume(Response.noContent().build()));
        }
    }

    private <T> T withRoom(int bytes, Transfer<T> transfer) throws IOException, InterruptedException {
        if (!threads.tryAcquire()) {
            throw busy();
        }
        try {
            if (!bodyBytes.tryAcquire(bytes, MEMORY_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                throw busy();
            }
            try {
                return transfer.run();
            } finally {
                bodyBytes.release(bytes);
            }
        } finally {
            threads.release();
        }
    }

    private <T> T parse(byte[] json, Class<T> type, String form) {
        try {
            T value = strictJson.readValue(json, type);
            if (value != null) {
                return value;
            }
        } catch (UnrecognizedPropertyException e) {
            throw new InvalidInputException(
                    Refusal.UNKNOWN_FIELD, "unknown field " + Text.quote(e.getPropertyName()) + "; send " + form);
        } catch (IOException e) {
            // The parser's own message names Java's classes, which tell a client nothing.
        }
        throw new InvalidInputException(Refusal.MALFORMED, "the body must be JSON of the form " + form);
    }

    private static void checkSize(long bytes) {
        if (bytes > MAX_BODY_BYTES) {
            throw new InvalidInputException(Refusal.REQUEST_TOO_LARGE, "the body is past the limit of 4 MiB");
        }
    }

    private static InvalidInputException busy() {
        return new InvalidInputException(Refusal.FULL, "the service is at its limit of transfers at once; try again");
    }
}
