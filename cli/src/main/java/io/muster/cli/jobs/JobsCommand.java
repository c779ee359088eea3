package io.muster.cli.jobs;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.job.JobSelection;
import io.muster.api.job.JobView;
import io.muster.cli.client.ApiClient;
import io.muster.cli.client.Endpoint;
import io.muster.cli.client.ServerFlags;
import io.muster.cli.console.Console;
import io.muster.cli.console.OutputFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "List jobs, newest first.")
public final class JobsCommand implements Runnable {
    private static final int DEFAULT_TABLE_ROWS = 50;

    @Mixin
    SelectionFlags select = new SelectionFlags();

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
        JobSelection selection = select.selection();
        int wanted = requireNonNullElse(limit, format.isJson() ? Integer.MAX_VALUE : DEFAULT_TABLE_ROWS);
        boolean onlyByState = selection.equals(new JobSelection(null, Map.of(), null, null, null, selection.state()));
        InvalidInputException.check(
                array == null || (onlyByState && !elements), "--array", "can be narrowed only by --state and --limit");
        Endpoint listing = array == null
                ? Endpoint.of("jobs").withParam("elements", elements ? Boolean.TRUE : null)
                : Endpoint.ofJob(array).resolve("elements");
        ApiClient client = server.client();
        format.print(JobListing.read(client, listing, selection, wanted), page -> {
            JobView whole = array == null ? null : client.get(Endpoint.ofJob(array), JobView.class);
            JobText.printTable(page.items(), job -> whole == null ? null : ArrayText.parametersOf(job, whole));
            if (page.next() != null) {
                Console.printErr(
                        "There are " + (array == null ? "older jobs" : "more elements") + "; --limit shows more.");
            }
        });
    }
}
