package io.muster.cli.jobs;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Names;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.document.Fields;
import io.muster.api.job.ChangeReader;
import io.muster.api.job.ChangeRequest;
import io.muster.api.job.ChangeResult;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobSelection;
import io.muster.api.job.JobView;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.flags.ServerFlags;
import io.muster.client.ApiClient;
import io.muster.client.CommandFailure;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that change jobs. Each sends one request, which it can safely repeat during a failover. */
public abstract class ChangeCommand implements Callable<Integer> {
    private static final int MAX_LISTED_DEPENDANTS = 10;
    private static final int MAX_EXPLAINED = 3;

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

    private final JobAction action;
    private final String route;

    ChangeCommand(JobAction action, String route) {
        this.action = action;
        this.route = route;
    }

    /** {@code muster update}. */
    @Command(description = "Change the priority, time limit, deadline or array limit of jobs that wait or run.")
    public static final class Update extends ChangeCommand {
        @Mixin
        UpdateFlags flags = new UpdateFlags();

        public Update() {
            super(JobAction.UPDATE, "updates");
        }

        @Override
        Map<String, String> newValues() {
            return flags.byField();
        }
    }

    /** {@code muster hold}. */
    @Command(description = "Keep jobs from starting until they are released. A running attempt goes on.")
    public static final class Hold extends ChangeCommand {
        public Hold() {
            super(JobAction.HOLD, "holds");
        }
    }

    /** {@code muster release}. */
    @Command(description = "Let held jobs start.")
    public static final class Release extends ChangeCommand {
        public Release() {
            super(JobAction.RELEASE, "releases");
        }
    }

    /** {@code muster requeue}. */
    @Command(description = "Stop running jobs gracefully, and queue them again. This uses no retry.")
    public static final class Requeue extends ChangeCommand {
        public Requeue() {
            super(JobAction.REQUEUE, "requeues");
        }
    }

    /** {@code muster retry}. */
    @Command(description = "Run finished jobs again under their ids, with the jobs that their failure cancelled.")
    public static final class Retry extends ChangeCommand {
        @Mixin
        UpdateFlags flags = new UpdateFlags();

        public Retry() {
            super(JobAction.RETRY, "retries");
        }

        @Override
        Map<String, String> newValues() {
            return flags.byField();
        }
    }

    /** The fields of a job that can change. */
    static final class UpdateFlags {
        @Option(names = "--priority", paramLabel = "N", description = "A new priority; higher goes first.")
        @Nullable
        String priority;

        @Option(
                names = "--time-limit",
                paramLabel = "TIME",
                description = "A new limit, from the start of each attempt, such as 2h; or none.")
        @Nullable
        String timeLimit;

        @Option(
                names = "--deadline",
                paramLabel = "WHEN",
                description = "A new deadline: a time, a duration from now, or none.")
        @Nullable
        String deadline;

        @Option(
                names = "--array-limit",
                paramLabel = "N",
                description = "A new limit on the elements of an array that run at once; or none.")
        @Nullable
        String arrayLimit;

        Map<String, String> byField() {
            // Slurm would read minutes. A warning would come too late, because a short limit stops a running job.
            if (timeLimit != null && timeLimit.strip().matches("[\\d.,]+")) {
                throw new InvalidInputException(
                        "--time-limit needs a unit; write %ss or, for minutes, %<sm".formatted(timeLimit.strip()));
            }
            Map<String, String> given = new HashMap<>();
            Optional.ofNullable(priority).ifPresent(text -> given.put("priority", text));
            Optional.ofNullable(timeLimit).ifPresent(text -> given.put("timeLimit", text));
            Optional.ofNullable(deadline).ifPresent(text -> given.put("deadline", text));
            Optional.ofNullable(arrayLimit).ifPresent(text -> given.put("arrayLimit", text));
            return given;
        }
    }

    /** The values that the flags give, by field. */
    Map<String, String> newValues() {
        return Map.of();
    }

    @Override
    public Integer call() throws InterruptedException {
        Map<String, String> fields = new HashMap<>(newValues());
        fields.put("requestId", Names.newJobId());
        JobSelection selection = select.insteadOf(ids);
        ChangeResult result = send(ChangeReader.read(action, ids, Fields.empty().withOverrides(fields), List.of())
                .withSelection(selection, select.dryRun));
        Set<String> unchanged = Set.copyOf(result.unchanged());
        if (select.dryRun) {
            SelectionFlags.printDryRun(
                    action.verb(),
                    result.items().stream()
                            .filter(job -> !unchanged.contains(job.id()))
                            .toList(),
                    format);
        } else if (!result.items().isEmpty()) {
            format.printEach(
                    result.items(), ids.size() != 1, job -> Console.print(lineOf(job, unchanged.contains(job.id()))));
        }
        if (!result.dependants().isEmpty()) {
            Console.printErr("muster: " + (select.dryRun ? "would also retry up to " : "also retried ")
                    + Text.count(result.dependants().size(), "dependant") + ": "
                    + Text.list(result.dependants(), MAX_LISTED_DEPENDANTS));
        }
        result.dependantsLeft()
                .forEach(left -> Console.printErr("muster: job " + left.id() + " stays cancelled: " + left.detail()));
        int exitCode = CancelCommand.report(result.refused());
        result.refused().stream()
                .filter(refused -> refused.reason().equals(Refusal.UNKNOWN_JOB.name()))
                .limit(MAX_EXPLAINED)
                .forEach(refused -> explainIfArchived(refused.id()));
        return exitCode;
    }

    /** Otherwise a job that 'muster status' shows would just be called unknown. */
    private void explainIfArchived(String id) {
        try {
            if (server.client().get(Endpoint.ofJob(id), JobView.class).archived()) {
                Console.printErr(
                        "muster: job " + id + " is only in the history, where it cannot be changed; submit it again");
            }
        } catch (InvalidInputException | CommandFailure unknownThereToo) {
            // The refusal has been printed.
        }
    }

    private ChangeResult send(ChangeRequest request) throws InterruptedException {
        ApiClient client = server.client();
        byte[] body = Json.write(request);
        try {
            return client.retryWhileUnavailable(() ->
                            ApiClient.ifSupported(() -> client.post(Endpoint.of(route), body, ChangeResult.class)))
                    .orElseThrow(() -> new CommandFailure(
                            "the service is of an older release, which cannot " + action.verb() + " jobs"));
        } catch (ApiClient.ServiceUnavailable e) {
            throw new CommandFailure(e.getMessage() + "; if the request arrived, 'muster status' lists the change");
        }
    }

    private String lineOf(JobView job, boolean isUnchanged) {
        return job.id() + " " + (isUnchanged ? "unchanged" : action.pastTense()) + ", " + job.state() + ": "
                + job.message();
    }
}
