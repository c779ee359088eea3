package io.muster.cli.jobs;

import io.muster.api.job.JobView;
import io.muster.cli.client.Route;
import io.muster.cli.client.ServerFlags;
import io.muster.cli.show.Format;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Show a job: why it waits or how it ended, its attempts and its cost.")
public final class StatusCommand implements Runnable {
    @Parameters(paramLabel = "ID", description = "The job.")
    String id = "";

    @Mixin
    Format format = new Format();

    @Mixin
    ServerFlags server = new ServerFlags();

    @Override
    public void run() {
        format.print(server.client().get(Route.ofJob(id), JobView.class), JobText::printAll);
    }
}
