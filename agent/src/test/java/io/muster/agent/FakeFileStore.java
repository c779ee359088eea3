package io.muster.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import io.muster.agent.files.FileTransport;
import io.muster.api.files.DigestList;
import io.muster.api.files.Manifest;
import io.muster.api.files.SavedFolder;
import io.muster.api.files.SavedFolderPage;
import io.muster.archive.FolderScanner;
import io.muster.archive.PackedFolder;
import io.muster.archive.Selection;
import io.muster.archive.Unpacker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** Answers an agent's requests for files from memory, and records them. */
final class FakeFileStore implements FileTransport {
    final Map<String, byte[]> parts = new ConcurrentHashMap<>();
    final List<String> requests = new CopyOnWriteArrayList<>();
    final List<Manifest> outputs = new CopyOnWriteArrayList<>();
    final List<Manifest> checkpoints = new CopyOnWriteArrayList<>();

    /** The answer to a request for inputs or checkpoints, which comes one item to a page. */
    final List<SavedFolder> listed = new CopyOnWriteArrayList<>();

    /** Gets a request such as "GET parts", and gives the answer to send in place of the right one, or null. */
    volatile Function<String, Response> fault = request -> null;

    private final Map<String, Manifest> manifests = new ConcurrentHashMap<>();

    static Response problem(int status, String detail) {
        return new Response(status, ("{\"detail\":\"" + detail + "\"}").getBytes(UTF_8));
    }

    String put(Path folder) throws IOException {
        PackedFolder packed = PackedFolder.of(FolderScanner.scan(folder, Selection.ALL, 99), 1 << 30, bytes -> {});
        packed.send(packed.digests(), parts::put);
        manifests.put(packed.manifest().digest(), packed.manifest());
        return packed.manifest().digest();
    }

    /** Returns a new folder in {@code parent} with the last of these. */
    Path unpackLast(List<Manifest> saved, Path parent) throws IOException {
        Path folder = Files.createTempDirectory(parent, "saved");
        Unpacker.unpack(saved.get(saved.size() - 1), part -> parts.get(part.digest()), folder);
        return folder;
    }

    @Override
    public Response send(String method, String path, String type, byte[] body) throws IOException {
        String[] names = path.split("[/?]");
        String request = method + " " + names[2];
        requests.add(request);
        Response wrong = fault.apply(request);
        if (wrong != null) {
            return wrong;
        }
        switch (request) {
            case "GET parts":
                return new Response(200, parts.get(names[3]));
            case "GET manifests":
                return json(manifests.get(names[3]));
            case "GET inputs", "GET checkpoints":
                return json(pageAt(path.contains("cursor=") ? path.replaceAll(".*cursor=(\\d+).*", "$1") : "0"));
            case "POST missing":
                return json(new DigestList(JSON.std.beanFrom(DigestList.class, body).digests().stream()
                        .filter(digest -> !parts.containsKey(digest))
                        .toList()));
            case "PUT parts":
                parts.put(names[3], body);
                break;
            default:
                (request.equals("POST outputs") ? outputs : checkpoints).add(JSON.std.beanFrom(Manifest.class, body));
        }
        return new Response(204, new byte[0]);
    }

    private SavedFolderPage pageAt(String cursor) {
        int end = Integer.parseInt(cursor) + 1;
        return new SavedFolderPage(
                "q", listed.stream().skip(end - 1).limit(1).toList(), end < listed.size() ? "" + end : null);
    }

    private static Response json(Object message) throws IOException {
        return new Response(200, JSON.std.asBytes(message));
    }
}
