package io.muster.cli.jobs;

import io.muster.api.job.JobView;
import io.muster.cli.CommandFailure;
import io.muster.cli.client.Client;
import io.muster.cli.client.Route;
import io.muster.cli.show.Console;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Follows a job's output attempt by attempt. After a restart of the service it reads again, and skips what it has shown. */
final class Follower {
    private final Client client;
    private final String id;
    private final @Nullable Integer rank;
    private long shown;

    Follower(Client client, String id, @Nullable Integer rank) {
        this.client = client;
        this.id = id;
        this.rank = rank;
    }

    /** Returns the job as it is at the end. {@code outOf} says where each attempt's output goes. */
    JobView follow(int firstAttempt, boolean onlyThat, IntFunction<PrintStream> outOf) throws InterruptedException {
        for (int attempt = firstAttempt; ; attempt++) {
            Route route = Route.ofJob(id)
                    .then("logs")
                    .with("rank", rank)
                    .with("attempt", attempt)
                    .with("follow", true);
            PrintStream out = outOf.apply(attempt);
            shown = 0;
            client.patiently(() -> client.stream(route, body -> copy(body, out)));
            JobView job = client.patiently(() -> client.get(Route.ofJob(id), JobView.class));
            if (onlyThat || (job.state().isFinal() && job.attempts().size() <= attempt)) {
                return job;
            }
            Console.note("muster: attempt " + attempt + " ended: "
                    + job.attempts().get(attempt - 1).message() + "; the job runs again");
        }
    }

    private long copy(InputStream body, PrintStream out) throws IOException {
        byte[] buffer = new byte[16 << 10];
        long received = 0;
        for (int length = body.read(buffer); length >= 0; length = body.read(buffer)) {
            received += length;
            if (received > shown) {
                out.write(buffer, (int) (length - (received - shown)), (int) (received - shown));
                shown = received;
            }
            if (out.checkError()) {
                throw new CommandFailure("the output was closed; job " + id + " is left as it is");
            }
        }
        return shown;
    }
}
