package io.muster.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.Json;
import io.muster.api.files.DigestList;
import io.muster.api.files.Digests;
import io.muster.api.files.FileRoutes;
import io.muster.api.files.Manifest;
import io.muster.api.files.Upload;
import io.muster.harness.ApiClient;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Calls the routes for files directly, as a user or as an agent.
 *
 * @param root the path under which the routes lie
 * @param query the parameters of every request
 */
record FileClient(ApiClient api, String root, String query) {
    static FileClient ofQueue(ApiClient api, String queue) {
        return new FileClient(api, "/api/v1" + FileRoutes.ofQueue(queue), "");
    }

    static byte[] randomPart(long seed, int bytes) {
        byte[] part = new byte[bytes];
        new Random(seed).nextBytes(part);
        return part;
    }

    static Manifest manifestOf(byte[]... parts) {
        return new Manifest(
                Stream.of(parts)
                        .map(part -> new Manifest.Part(Digests.of(part), part.length))
                        .toList(),
                Stream.of(parts).mapToLong(part -> part.length).sum(),
                parts.length);
    }

    /** Stores a folder, and returns its digest. */
    String upload(byte[]... parts) {
        Stream.of(parts).forEach(part -> put(part).expect(204));
        return post(FileRoutes.MANIFESTS, manifestOf(parts))
                .expect(200)
                .as(Upload.class)
                .digest();
    }

    List<String> missing(byte[]... parts) {
        return post(
                        FileRoutes.MISSING,
                        new DigestList(Stream.of(parts).map(Digests::of).toList()))
                .expect(200)
                .as(DigestList.class)
                .digests();
    }

    ApiClient.Response put(byte[] part) {
        return api.put(pathOf(FileRoutes.PARTS + "/" + Digests.of(part)), part);
    }

    ApiClient.Response post(String route, Object body) {
        return api.post(pathOf(route), new String(Json.write(body), UTF_8));
    }

    ApiClient.Response get(String route) {
        return api.get(pathOf(route));
    }

    /** Reads a part whose content is no text. */
    HttpResponse<byte[]> read(String digest) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(api.url() + pathOf(FileRoutes.PARTS + "/" + digest)))
                .header("Authorization", "Bearer " + api.token())
                .build();
        try {
            return api.http().send(request, HttpResponse.BodyHandlers.ofByteArray());
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private String pathOf(String route) {
        return root + route + (query.isEmpty() ? "" : (route.contains("?") ? "&" : "?") + query);
    }
}
