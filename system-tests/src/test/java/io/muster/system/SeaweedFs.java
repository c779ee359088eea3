package io.muster.system;

import io.muster.harness.Await;
import io.muster.harness.ChildProcess;
import io.muster.harness.Launcher;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** An S3 server on loopback with one bucket, which checks signatures. */
final class SeaweedFs implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final String BUCKET = "lab";
    private static final String KEY = "muster-test";
    private static final String SECRET = "not-a-real-secret";

    private final HttpClient http = HttpClient.newHttpClient();
    private final int s3Port = freePort();
    private final int filerPort = freePort();
    private final ChildProcess process;

    SeaweedFs(Launcher launcher) throws IOException {
        String folder = System.getenv("MUSTER_TEST_SEAWEEDFS");
        String program = folder == null ? Prerequisites.requireProgram("weed") : folder + "/bin/weed";
        Path data = Files.createDirectories(launcher.home().resolve("seaweedfs"));
        Path users = Files.writeString(data.resolve("s3.json"), """
                {"identities": [{"name": "muster", "actions": ["Read", "Write"],
                  "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
                """.formatted(KEY, SECRET));
        List<String> command = new ArrayList<>(List.of(
                program,
                "server",
                "-ip=" + HOST,
                "-ip.bind=" + HOST,
                "-dir=" + data,
                "-master.electionTimeout=500ms",
                "-master.volumeSizeLimitMB=4096",
                "-volume.max=32",
                "-volume.preStopSeconds=0",
                "-filer.port=" + filerPort,
                "-s3",
                "-s3.config=" + users,
                "-s3.port=" + s3Port,
                "-s3.port.iceberg=0"));
        for (String port : List.of("master.port", "volume.port")) {
            command.add("-" + port + "=" + freePort());
        }
        for (String server : List.of("master", "volume", "filer", "s3")) {
            command.add("-" + server + ".port.grpc=" + freePort());
        }
        process = launcher.startCommand(command);
    }

    /** Waits until the server answers. */
    void createBucket() {
        Await.until(() -> send("POST", filerPort, "/buckets/" + BUCKET + "/"), answer -> answer.startsWith("201"));
        Await.until(() -> send("GET", s3Port, "/healthz"), answer -> answer.startsWith("200"));
    }

    /** The value of the setting {@code files.s3}. */
    String settings() {
        return "{bucket: " + BUCKET + ", endpoint: 'http://" + HOST + ":" + s3Port + "'}";
    }

    /** With these, the service looks for credentials nowhere else. */
    Launcher withCredentials(Launcher launcher) {
        return launcher.withVariable("AWS_ACCESS_KEY_ID", KEY)
                .withVariable("AWS_SECRET_ACCESS_KEY", SECRET)
                .withVariable("AWS_EC2_METADATA_DISABLED", "true");
    }

    /** The names of a queue's objects. */
    List<String> objectsOf(String queue) {
        return Pattern.compile("\"FullPath\":\"[^\"]*/([^\"/]+)\"")
                .matcher(send("GET", filerPort, "/buckets/" + BUCKET + "/muster/" + queue + "/"))
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    void delete(String queue, String object) {
        send("DELETE", filerPort, "/buckets/" + BUCKET + "/muster/" + queue + "/" + object);
    }

    @Override
    public void close() {
        process.signal("KILL").awaitExit();
    }

    /** Returns the status and the body, or why there are none. */
    private String send(String method, int port, String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + HOST + ":" + port + path))
                .header("Accept", "application/json")
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        try {
            HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
            return response.statusCode() + " " + response.body();
        } catch (IOException | InterruptedException e) {
            return e.toString();
        }
    }

    private static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
