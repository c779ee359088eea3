package io.muster.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.document.Scalars;
import io.muster.cli.console.OutputFormat;
import io.muster.client.Console;
import io.muster.settings.AccessSettings;
import io.muster.settings.Grant;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Make a named token, and print the setting that lets it in. The service keeps only its hash.")
public final class TokenCommand implements Runnable {
    private static final int RANDOM_BYTES = 32;

    @Parameters(paramLabel = "NAME", description = "Who it is for; the user of the jobs that it submits.")
    String name = "";

    @Option(
            names = "--role",
            paramLabel = "ROLE",
            required = true,
            description = "machine, viewer, submitter or admin.")
    String role = "";

    @Option(
            names = {"--queues", "--queue"},
            paramLabel = "QUEUES",
            split = ",",
            description = "Those of a submitter; '*' stands for all.")
    List<String> queues = new ArrayList<>();

    @Option(
            names = {"--pools", "--pool"},
            paramLabel = "POOLS",
            split = ",",
            description = "Those that a machine may join.")
    List<String> pools = new ArrayList<>();

    @Option(
            names = {"--machines", "--machine"},
            paramLabel = "NAMES",
            split = ",",
            description = "Those under which a machine may join (default: any).")
    List<String> machines = new ArrayList<>();

    @Mixin
    OutputFormat format = new OutputFormat();

    private record CreatedToken(
            String name,
            String token,
            String sha256,
            String role,
            List<String> queues,
            List<String> pools,
            List<String> machines) {}

    @Override
    public void run() {
        InvalidInputException.check(!name.isBlank(), "the name", "must not be empty");
        Grant grant = new Grant(Scalars.choice(role, Grant.Role.class), queues, pools, machines);
        byte[] random = new byte[RANDOM_BYTES];
        new SecureRandom().nextBytes(random);
        // The prefix lets secret scanners recognise a token, and keeps it from being mistaken for its hash.
        String token = "muster_" + HexFormat.of().formatHex(random);
        format.print(
                new CreatedToken(
                        name, token, AccessSettings.hashOf(token), grant.role().toString(), queues, pools, machines),
                created -> {
                    Console.print("Give this to its user as MUSTER_TOKEN. It cannot be shown again:");
                    Console.print("");
                    Console.print("  " + token);
                    Console.print("");
                    Console.print("Add this to the settings, which a running service applies by itself:");
                    Console.print("");
                    Console.print("access:");
                    Console.print("  tokens:");
                    Console.print("    " + asJson(name) + ": {sha256: " + asJson(created.sha256()) + ", role: "
                            + created.role() + (queues.isEmpty() ? "" : ", queues: " + asJson(queues))
                            + (pools.isEmpty() ? "" : ", pools: " + asJson(pools))
                            + (machines.isEmpty() ? "" : ", machines: " + asJson(machines)) + "}");
                });
    }

    private static String asJson(Object value) {
        return new String(Json.write(value), UTF_8);
    }
}
