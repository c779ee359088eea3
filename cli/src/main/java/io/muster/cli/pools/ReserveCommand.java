package io.muster.cli.pools;

import io.muster.api.Json;
import io.muster.api.Names;
import io.muster.api.document.Fields;
import io.muster.api.pool.ReservationRequest;
import io.muster.api.pool.ReservationView;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.flags.ServerFlags;
import io.muster.client.ApiClient;
import io.muster.client.ApiResponse;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Reserve workers for a queue at a stated time, or close a pool for maintenance.",
        footer = "%nExample:%n  muster reserve --workers 16 --from 2027-01-04T18:00:00Z --for 2h --queue vision")
public final class ReserveCommand implements Callable<Integer> {
    @Option(names = "--pool", paramLabel = "POOL", description = "The pool (default: the queue's).")
    @Nullable
    String pool;

    @Option(names = "--workers", paramLabel = "N", description = "How many (for maintenance, default: all).")
    @Nullable
    String workers;

    @Option(names = "--shape", paramLabel = "SHAPE", description = "Of those workers, in a pool with shapes.")
    @Nullable
    String shape;

    @Option(names = "--image", paramLabel = "IMAGE", description = "Of those workers (default: the pool's own).")
    @Nullable
    String image;

    @Option(
            names = {"--mount", "--mounts"},
            paramLabel = "NAME",
            split = ",",
            description = "A volume of the pool for those workers.")
    List<String> mounts = new ArrayList<>();

    @Option(
            names = "--from",
            required = true,
            paramLabel = "WHEN",
            description = "A time such as 2027-01-04T18:00:00Z, or a duration from now such as 2h.")
    @Nullable
    String from;

    @Option(names = "--for", required = true, paramLabel = "TIME", description = "How long it lasts, such as 2h.")
    @Nullable
    String duration;

    @Option(names = "--every", paramLabel = "TIME", description = "Repeat it with this period, such as 1d.")
    @Nullable
    String every;

    @Option(names = "--until", paramLabel = "WHEN", description = "No repetition begins at or after this.")
    @Nullable
    String until;

    @Option(names = "--queue", paramLabel = "QUEUE", description = "The team that gets the workers, and pays.")
    @Nullable
    String queue;

    @Option(names = "--maintenance", description = "Keep all jobs off the workers. It needs the role admin.")
    boolean maintenance;

    @Option(names = "--id", paramLabel = "ID", description = "Names it, and makes the command safe to repeat.")
    @Nullable
    String id;

    @Option(names = "--dry-run", description = "Only say whether it can be kept, and what it would cost.")
    boolean dryRun;

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    ServerFlags server = new ServerFlags();

    @Override
    public Integer call() throws InterruptedException {
        byte[] request = Json.write(toRequest());
        Endpoint endpoint = Endpoint.of("reservations").withParam("dryRun", dryRun ? "true" : null);
        ApiClient client = server.client();
        // The request has its id, so it cannot be accepted twice.
        ApiResponse<ReservationView> answer =
                client.retryWhileUnavailable(() -> client.exchange(endpoint, request, ReservationView.class));
        answer.warnings().forEach(warning -> Console.printErr("muster: warning: " + warning));
        format.print(
                answer.body(),
                reservation -> ReservationText.describe(reservation, dryRun).forEach(Console::print));
        return 0;
    }

    ReservationRequest toRequest() {
        Map<String, String> given = new HashMap<>();
        BiConsumer<String, @Nullable String> add = (name, text) -> given.compute(name, (same, absent) -> text);
        add.accept("id", Objects.requireNonNullElseGet(id, Names::newReservationId));
        add.accept("pool", pool);
        add.accept("queue", queue);
        add.accept("maintenance", Boolean.toString(maintenance));
        add.accept("shape", shape);
        add.accept("image", image);
        add.accept("workers", workers);
        add.accept("from", from);
        add.accept("for", duration);
        add.accept("every", every);
        add.accept("until", until);
        return ReservationRequest.read(Fields.empty().withOverrides(given)).withMounts(mounts);
    }
}
