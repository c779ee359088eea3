package io.muster.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import io.muster.api.Json;
import io.muster.api.job.JobFile;
import io.muster.client.JsonWarmup;
import io.muster.slurm.SlurmWarmup;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URISyntaxException;
import java.util.Set;
import picocli.CommandLine;

/**
 * Exercises the common commands so that the JVM loads their classes. {@code bin/muster} runs it once to build a class
 * data sharing (CDS) archive, which makes later starts quicker.
 */
final class CdsWarmup {
    /** Answers every request, so it has the fields of both a job and a list of pools. */
    private static final String RESPONSE = """
            {"id": "a", "state": "SUCCEEDED", "exitCode": 0, "spec": {"tasks": 1, "command": ["x"], "env": {}, "secrets": [], "labels": {},
             "gracePeriod": "30s", "maxAttempts": 1}, "submittedAt": "2027-01-04T10:00:00.000Z", "busyCost": 0,
             "attempts": [{"number": 1, "workers": ["w"]}], "items": [{"name": "default", "provider": "local", "idleTimeout": "1m",
             "message": "m"}], "routes": [],
             "defaultPool": "default"}""";

    private CdsWarmup() {}

    public static void main(String[] args) throws IOException, URISyntaxException, ClassNotFoundException {
        JsonWarmup.startForSubmitting();
        JsonWarmup.startForReadingJobs();
        SlurmWarmup.loadClasses();
        CommandLine commandLine = Muster.commandLine(Set.copyOf(Muster.COMMANDS.keySet()));
        commandLine.getSubcommands().values().forEach(CommandLine::getUsageMessage);
        commandLine.getUsageMessage();
        Json.write(JobFile.read("{tasks: 2, command: x}".getBytes(UTF_8)).jobs());
        HttpServer fakeService = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        fakeService.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(HttpURLConnection.HTTP_OK, 0);
                exchange.getResponseBody().write(RESPONSE.getBytes(UTF_8));
            }
        });
        fakeService.start();
        String server = "--server=http://localhost:" + fakeService.getAddress().getPort();
        try {
            commandLine.execute("run", server, "--", "x");
            commandLine.execute("status", server, "a");
        } finally {
            fakeService.stop(0);
        }
    }
}
