package io.muster.cli.jobs;

import io.muster.api.Json;
import io.muster.api.Refusal;
import io.muster.api.job.CancelRequest;
import io.muster.api.job.CancelResult;
import io.muster.api.job.JobView;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.flags.ServerFlags;
import io.muster.client.ApiClient;
import io.muster.client.CommandFailure;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "Cancel jobs, all at once. Running tasks get their stopSignal, SIGTERM by default, "
                + "and SIGKILL after their grace period.")
public final class CancelCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "ID",
            arity = "0..*",
            description = "The jobs; at most 10,000. Or select them with the flags.")
    List<String> ids = List.of();

    @Mixin
    SelectionFlags select = new SelectionFlags();

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    ServerFlags server = new ServerFlags();

    static JobView cancel(ApiClient client, String id) {
        return client.post(Endpoint.ofJob(id).resolve("cancel"), new byte[0], JobView.class);
    }

    static CancelResult cancel(ApiClient client, CancelRequest request) {
        return ApiClient.ifSupported(
                        () -> client.post(Endpoint.of("cancellations"), Json.write(request), CancelResult.class))
                .orElseGet(() -> {
                    if (request.select() != null || request.dryRun()) {
                        throw new CommandFailure(
                                "the service is of an older release, which cancels only by id and has no dry run");
                    }
                    return OneByOneCancellation.run(client, request);
                });
    }

    @Override
    public Integer call() {
        CancelRequest request = new CancelRequest(ids, select.insteadOf(ids), select.dryRun);
        CancelResult result = cancel(server.client(), request);
        if (request.dryRun()) {
            SelectionFlags.printDryRun(
                    "cancel",
                    result.items().stream()
                            .filter(job -> !job.state().isFinal())
                            .toList(),
                    format);
        } else if (!result.items().isEmpty()) {
            format.printEach(result.items(), ids.size() != 1, job -> Console.print(JobText.summary(job)));
        }
        return report(result.refused());
    }

    /** Prints why each job was left alone, and returns the exit code. */
    static int report(List<CancelResult.RefusedId> refusals) {
        int code = ExitCode.OK;
        for (CancelResult.RefusedId refused : refusals) {
            boolean forbidden = refused.reason().equals(Refusal.FORBIDDEN.name());
            String prefix = "job " + refused.id() + ": ";
            Console.printErr(
                    "muster: " + (forbidden && !refused.detail().startsWith(prefix) ? prefix : "") + refused.detail());
            code = forbidden || code == ExitCode.SOFTWARE ? ExitCode.SOFTWARE : ExitCode.USAGE;
        }
        return code;
    }
}
