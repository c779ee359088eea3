package io.muster.cli.pools;

import io.muster.api.pool.ReservationList;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.flags.ServerFlags;
import io.muster.client.ApiResponse;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "List the reservations and maintenance windows.")
public final class ReservationsCommand implements Runnable {
    @Option(names = "--pool", paramLabel = "POOL", description = "Only this pool's.")
    @Nullable
    String pool;

    @Option(names = "--queue", paramLabel = "QUEUE", description = "Only this queue's.")
    @Nullable
    String queue;

    @Option(names = "--all", description = "Also those that have ended or were cancelled.")
    boolean all;

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    ServerFlags server = new ServerFlags();

    @Override
    public void run() {
        Endpoint listing = Endpoint.of("reservations")
                .withParam("pool", pool)
                .withParam("queue", queue)
                .withParam("all", all ? "true" : null);
        ApiResponse<ReservationList> answer = server.client().exchange(listing, null, ReservationList.class);
        answer.warnings().forEach(warning -> Console.printErr("muster: warning: " + warning));
        format.print(answer.body(), ReservationText::print);
    }
}
