package io.muster.cli.jobs;

import io.muster.api.InvalidInputException;
import io.muster.api.job.JobView;
import io.muster.cli.client.Client;
import io.muster.cli.client.Route;
import io.muster.cli.client.ServerFlags;
import io.muster.cli.show.Console;
import io.muster.cli.show.Format;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Cancel jobs. Running tasks get SIGTERM, and SIGKILL after their grace period.")
public final class CancelCommand implements Runnable {
    @Parameters(paramLabel = "ID", arity = "1..*", description = "The jobs.")
    List<String> ids = List.of();

    @Mixin
    Format format = new Format();

    @Mixin
    ServerFlags server = new ServerFlags();

    static JobView cancel(Client client, String id) {
        return client.post(Route.ofJob(id).then("cancel"), new byte[0], JobView.class);
    }

    @Override
    public void run() {
        Client client = server.client();
        List<JobView> jobs = new ArrayList<>();
        List<String> refusals = new ArrayList<>();
        for (String id : ids) {
            try {
                jobs.add(cancel(client, id));
            } catch (InvalidInputException e) {
                // One mistyped id must not keep the other jobs running.
                refusals.add(e.getMessage());
            }
        }
        if (!jobs.isEmpty()) {
            format.printEach(jobs, ids.size() > 1, job -> Console.print(JobText.summary(job)));
        }
        if (!refusals.isEmpty()) {
            throw new InvalidInputException(String.join("; ", refusals));
        }
    }
}
