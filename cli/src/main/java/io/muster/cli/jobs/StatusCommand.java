package io.muster.cli.jobs;

import io.muster.api.job.ArrayElement;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.api.pool.WorkerList;
import io.muster.api.pool.WorkerView;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.flags.ServerFlags;
import io.muster.client.ApiClient;
import io.muster.client.CommandFailure;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Show a job: why it waits, where it runs or how it ended, its attempts, usage and cost.")
public final class StatusCommand implements Runnable {
    @Parameters(paramLabel = "ID", description = "The job.")
    String id = "";

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    ServerFlags server = new ServerFlags();

    @Override
    public void run() {
        ApiClient client = server.client();
        format.print(client.get(Endpoint.ofJob(id), JobView.class), job -> {
            JobText.printDetails(job, hostsOf(job, client), parametersOf(job, client));
            printOutputWarnings(client, job);
        });
    }

    /** Leaves out a warning that is part of its attempt's message, which has already been printed. */
    private static void printOutputWarnings(ApiClient client, JobView job) {
        if (job.attempts().isEmpty() || job.archived()) {
            return;
        }
        try {
            OutputPrinter.fetchWarnings(client, job.id()).stream()
                    .filter(warning -> job.attempts().stream()
                            .filter(attempt -> attempt.number() == warning.attempt())
                            .noneMatch(
                                    attempt -> String.valueOf(attempt.message()).contains(warning.message())))
                    .forEach(warning ->
                            Console.print("Warning: attempt " + warning.attempt() + ": " + warning.message()));
        } catch (CommandFailure e) {
            Console.printErr("muster: cannot tell whether its output is whole: " + e.getMessage());
        }
    }

    private static @Nullable String parametersOf(JobView job, ApiClient client) {
        ArrayElement element = job.element();
        return element == null || job.archived()
                ? null
                : ArrayText.parametersOf(job, client.get(Endpoint.ofJob(element.array()), JobView.class));
    }

    /** Returns the host of each rank of a running job. A worker that has just gone is left out. */
    private static List<String> hostsOf(JobView job, ApiClient client) {
        if (job.state() != JobState.RUNNING || job.array() != null) {
            return List.of();
        }
        Map<String, String> hosts = new HashMap<>();
        for (WorkerView worker :
                client.get(Endpoint.of("workers"), WorkerList.class).items()) {
            hosts.put(worker.id(), worker.address() + (worker.machine() == null ? "" : " (" + worker.machine() + ")"));
        }
        return job.lastAttempt().workers().stream()
                .map(hosts::get)
                .filter(Objects::nonNull)
                .toList();
    }
}
