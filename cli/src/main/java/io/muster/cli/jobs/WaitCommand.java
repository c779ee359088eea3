package io.muster.cli.jobs;

import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.cli.client.ApiClient;
import io.muster.cli.client.Endpoint;
import io.muster.cli.client.ServerFlags;
import io.muster.cli.console.Console;
import io.muster.cli.console.OutputFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Wait until jobs have ended; exit with 0 if all succeeded, and else with 1.")
public final class WaitCommand implements Callable<Integer> {
    @Parameters(paramLabel = "ID", arity = "1..*", description = "The jobs.")
    List<String> ids = List.of();

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    ServerFlags server = new ServerFlags();

    @Override
    public Integer call() throws InterruptedException {
        ApiClient client = server.client();
        List<JobView> jobs = new ArrayList<>();
        // Look up every id first, so that a mistyped one fails now and not after a long wait.
        for (String id : ids) {
            jobs.add(client.retryWhileUnavailable(() -> client.get(Endpoint.ofJob(id), JobView.class)));
        }
        for (int i = 0; i < jobs.size(); i++) {
            if (jobs.get(i).array() != null) {
                jobs.set(i, ArrayWatcher.await(client, jobs.get(i)));
            }
            Endpoint untilEnded = Endpoint.ofJob(ids.get(i)).withParam("wait", "30s");
            while (!jobs.get(i).state().isFinal()) {
                jobs.set(i, client.retryWhileUnavailable(() -> client.get(untilEnded, JobView.class)));
            }
        }
        format.printEach(jobs, ids.size() > 1, job -> Console.print(JobText.summary(job)));
        return jobs.stream().allMatch(job -> job.state() == JobState.SUCCEEDED) ? 0 : 1;
    }
}
