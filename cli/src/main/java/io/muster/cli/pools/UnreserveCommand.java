package io.muster.cli.pools;

import io.muster.api.Names;
import io.muster.api.pool.ReservationView;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.flags.ServerFlags;
import io.muster.client.ApiClient;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Cancel a reservation or a maintenance window, with all its repetitions.")
public final class UnreserveCommand implements Callable<Integer> {
    @Parameters(paramLabel = "ID", description = "The reservation.")
    String id = "";

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    ServerFlags server = new ServerFlags();

    @Override
    public Integer call() throws InterruptedException {
        Names.check("the id", id);
        ApiClient client = server.client();
        format.print(
                client.retryWhileUnavailable(
                        () -> client.delete(Endpoint.of("reservations", id), ReservationView.class)),
                reservation -> Console.print("Reservation " + id
                        + (reservation.state() == ReservationView.State.CANCELLED
                                ? " is cancelled."
                                : " had already ended.")));
        return 0;
    }
}
