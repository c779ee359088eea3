package io.muster.agent.files;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import io.muster.api.files.DigestList;
import io.muster.api.files.FileRoutes;
import io.muster.api.files.Manifest;
import io.muster.api.files.SavedFolder;
import io.muster.api.files.SavedFolderPage;
import io.muster.archive.PackedFolder;
import io.muster.archive.PartSource;
import io.muster.archive.Snapshot;
import io.muster.protocol.AgentFileRoutes;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and saves folders through the {@link AgentFileRoutes}. */
record FileClient(FileRequests requests) implements PartSource {
    private static final JSON WIRE = JSON.std;
    private static final String JSON_TYPE = "application/json";
    private static final int TRIES = 3;

    /** Receives the items of a list, page by page. */
    interface Visitor {
        void visit(SavedFolder saved) throws IOException;
    }

    @Override
    public byte[] get(Manifest.Part part) throws IOException {
        return PartSource.verified(part, read(FileRoutes.PARTS + "/" + part.digest()));
    }

    Manifest manifest(String digest) throws IOException {
        return PartSource.verified(digest, WIRE.beanFrom(Manifest.class, read(FileRoutes.MANIFESTS + "/" + digest)));
    }

    void forEachCheckpoint(Visitor visitor) throws IOException {
        forEach(AgentFileRoutes.CHECKPOINTS, visitor);
    }

    void forEachOutputOf(String job, Visitor visitor) throws IOException {
        forEach(AgentFileRoutes.INPUTS + "?job=" + job, visitor);
    }

    PackedFolder pack(Snapshot snapshot, long maxBytes) throws IOException {
        return PackedFolder.of(snapshot, maxBytes, bytes -> requests.checkInterrupted());
    }

    /** {@code route} is that of the outputs or of the checkpoints. */
    void save(String route, PackedFolder folder) throws IOException {
        for (int tries = 1; ; tries++) {
            folder.send(
                    missing(folder.digests()),
                    (digest, content) ->
                            requests.send("PUT", FileRoutes.PARTS + "/" + digest, "application/octet-stream", content));
            try {
                post(route, folder.manifest());
                return;
            } catch (FileRequests.Refused e) {
                // A part that was there a moment ago may have expired.
                if (e.status != HTTP_CONFLICT || tries == TRIES) {
                    throw e;
                }
            }
        }
    }

    void saveNothing(String route) throws IOException {
        post(route, new Manifest(List.of(), 0, 0));
    }

    private List<String> missing(List<String> digests) throws IOException {
        return digests.isEmpty()
                ? digests
                : WIRE.beanFrom(DigestList.class, post(FileRoutes.MISSING, new DigestList(digests)))
                        .digests();
    }

    private void forEach(String route, Visitor visitor) throws IOException {
        String cursor = null;
        do {
            SavedFolderPage page = WIRE.beanFrom(SavedFolderPage.class, read(withCursor(route, cursor)));
            for (SavedFolder saved : page.items()) {
                visitor.visit(saved);
            }
            cursor = page.next();
        } while (cursor != null);
    }

    private static String withCursor(String route, @Nullable String cursor) {
        return cursor == null
                ? route
                : route + (route.contains("?") ? "&" : "?") + "cursor=" + URLEncoder.encode(cursor, UTF_8);
    }

    private byte[] read(String route) throws IOException {
        return requests.send("GET", route, JSON_TYPE, null);
    }

    private byte[] post(String route, Object message) throws IOException {
        return requests.send("POST", route, JSON_TYPE, WIRE.asBytes(message));
    }
}
