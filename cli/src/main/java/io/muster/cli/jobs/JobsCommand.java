package io.muster.cli.jobs;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.job.JobPage;
import io.muster.api.job.JobView;
import io.muster.cli.client.ApiClient;
import io.muster.cli.client.ApiResponse;
import io.muster.cli.client.Endpoint;
import io.muster.cli.client.ServerFlags;
import io.muster.cli.console.Console;
import io.muster.cli.console.OutputFormat;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "List jobs, newest first.")
public final class JobsCommand implements Runnable {
    private static final int DEFAULT_TABLE_ROWS = 50;

    @Option(
            names = "--state",
            paramLabel = "STATE",
            description = "QUEUED, RUNNING, SUCCEEDED, FAILED or CANCELLED; several with commas between them.")
    @Nullable
    String state;

    @Option(names = "--pool", paramLabel = "POOL", description = "Only this pool's.")
    @Nullable
    String pool;

    @Option(names = "--queue", paramLabel = "QUEUE", description = "Only this queue's.")
    @Nullable
    String queue;

    @Option(names = "--user", paramLabel = "USER", description = "Only this user's.")
    @Nullable
    String user;

    @Option(names = "--array", paramLabel = "ID", description = "List this array's elements instead, by index.")
    @Nullable
    String array;

    @Option(names = "--elements", description = "Also list the elements that arrays have created.")
    boolean elements;

    @Option(names = "--limit", paramLabel = "N", description = "At most this many (default: 50, and all with --json).")
    @Nullable
    Integer limit;

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    ServerFlags server = new ServerFlags();

    @Override
    public void run() {
        ApiClient client = server.client();
        int wanted = requireNonNullElse(limit, format.isJson() ? Integer.MAX_VALUE : DEFAULT_TABLE_ROWS);
        InvalidInputException.check(
                array == null || (pool == null && queue == null && user == null && !elements),
                "--array",
                "can be narrowed only by --state and --limit");
        Endpoint endpoint = (array == null
                        ? Endpoint.of("jobs")
                        : Endpoint.ofJob(array).resolve("elements"))
                .withParam("elements", elements ? Boolean.TRUE : null)
                .withParam("state", state)
                .withParam("pool", pool)
                .withParam("queue", queue)
                .withParam("user", user);
        List<JobView> jobs = new ArrayList<>();
        String cursor = null;
        do {
            ApiResponse<JobPage> response = client.exchange(
                    endpoint.withParam("limit", wanted - jobs.size()).withParam("cursor", cursor), null, JobPage.class);
            JobPage page = response.body();
            if (page.items().isEmpty() && !response.warnings().isEmpty()) {
                // The warning names an unknown pool or queue, which an empty table would hide.
                throw new InvalidInputException(String.join("; ", response.warnings()));
            }
            jobs.addAll(page.items());
            cursor = page.next();
        } while (cursor != null && jobs.size() < wanted);
        format.print(new JobPage(jobs, cursor), page -> {
            JobText.printTable(page.items());
            if (page.next() != null) {
                Console.printErr(
                        "There are " + (array == null ? "older jobs" : "more elements") + "; --limit shows more.");
            }
        });
    }
}
