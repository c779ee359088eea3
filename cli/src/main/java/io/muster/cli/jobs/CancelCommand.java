package io.muster.cli.jobs;

import io.muster.api.Json;
import io.muster.api.Refusal;
import io.muster.api.job.CancelRequest;
import io.muster.api.job.CancelResult;
import io.muster.api.job.JobView;
import io.muster.cli.client.ApiClient;
import io.muster.cli.client.Endpoint;
import io.muster.cli.client.ServerFlags;
import io.muster.cli.console.Console;
import io.muster.cli.console.OutputFormat;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Cancel jobs, all at once. Running tasks get SIGTERM, and SIGKILL after their grace period.")
public final class CancelCommand implements Callable<Integer> {
    @Parameters(paramLabel = "ID", arity = "1..*", description = "The jobs; at most 10,000.")
    List<String> ids = List.of();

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
                .orElseGet(() -> OneByOneCancellation.run(client, request));
    }

    @Override
    public Integer call() {
        CancelResult result = cancel(server.client(), new CancelRequest(ids));
        if (!result.items().isEmpty()) {
            format.printEach(result.items(), ids.size() > 1, job -> Console.print(JobText.summary(job)));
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
