package io.muster.cli.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Refusal;
import io.muster.api.document.Fields;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.api.job.JobWarnings;
import io.muster.api.pool.PoolList;
import io.muster.api.pool.PoolView;
import io.muster.api.pool.RouteView;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.files.Uploader;
import io.muster.cli.flags.ServerFlags;
import io.muster.cli.taskoutput.StandardStream;
import io.muster.client.ApiClient;
import io.muster.client.ApiResponse;
import io.muster.client.CommandFailure;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import io.muster.settings.ProviderName;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        description = {
            "Run a command as a gang, show its output, and exit with its code.",
            "Ctrl-C, SIGTERM or a terminal that closes cancels the job; --detach or nohup keeps it."
        },
        showEndOfOptionsDelimiterInUsageHelp = true)
public final class RunCommand implements Callable<Integer> {
    /** After Ctrl-C, how long to wait for the submission to be confirmed, and then for the tasks' final output. */
    private static final Duration CANCEL_TIMEOUT = Duration.ofSeconds(5);

    @Parameters(paramLabel = "COMMAND", arity = "1..*", description = "The program and its arguments, run as they are.")
    List<String> command = List.of();

    @Option(
            names = {"-d", "--detach"},
            description = "Print the job's id and return.")
    boolean detach;

    @Mixin
    JobFlags flags = new JobFlags();

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    ServerFlags server = new ServerFlags();

    @Spec
    CommandSpec commandSpec = CommandSpec.create();

    @Override
    public Integer call() throws InterruptedException {
        ApiClient client = server.client();
        JobSpec given = flags.access.withEnvSealed(flags.toSpec(command), client);
        BatchScripts.warnOfDirectives(command);
        boolean local = runsOnALocalPool(given, client);
        JobSpec withUpload = new Uploader(client).withUploadSent(given, Path.of(""));
        JobSpec spec = local ? withCallerPathAndWorkdir(withUpload) : withUpload;
        JobWarnings.of(spec, this::rawFlagValue)
                .forEach((field, warning) -> SubmissionMessages.warn(
                        (field.equals("command") ? "the command" : Fields.flagOf(field)) + " " + warning));
        if (local && !spec.outputs().isEmpty() && spec.upload() == null && spec.workdir() == null) {
            SubmissionMessages.warn(
                    "with --outputs, each task starts in a folder of its own; --upload . sends this one");
        }
        if (detach) {
            format.print(submit(client, spec, local), job -> Console.print(job.id()));
            return 0;
        }
        String id = requireNonNull(spec.id());
        CountDownLatch finished = new CountDownLatch(1);
        CountDownLatch submitted = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> cancelUnlessFinished(finished, submitted, client, id)));
        try {
            JobView accepted = client.retryWhileUnavailable(() -> submit(client, spec, local));
            submitted.countDown();
            // With --json, standard output is reserved for the job's JSON.
            StandardStream target = format.isJson() ? StandardStream.err() : StandardStream.out();
            JobView ended = accepted.array() == null
                    ? new JobFollower(client, accepted, new OutputPrinter(client, accepted, null, target, false), false)
                            .follow(1, false)
                    : ArrayOutput.showUntilEnded(client, accepted, target);
            format.print(ended, job -> {
                if (job.state() != JobState.SUCCEEDED) {
                    Console.printErr("muster: job " + JobText.summary(job));
                }
            });
            return requireNonNullElse(ended.exitCode(), 1);
        } catch (OutputPrinter.TerminalClosed e) {
            // A write can fail before the terminal's SIGHUP arrives.
            CancelCommand.cancel(client, id);
            throw e;
        } finally {
            finished.countDown();
        }
    }

    /** Returns a field's flag as the user typed it, before conversion. */
    private Optional<String> rawFlagValue(String field) {
        return commandSpec.findOption(Fields.flagOf(field)).originalStringValues().stream()
                .findFirst();
    }

    private JobView submit(ApiClient client, JobSpec spec, boolean local) {
        try {
            ApiResponse<JobView> response = client.exchange(Endpoint.of("jobs"), Json.write(spec), JobView.class);
            // If this command generated the id, a duplicate can only come from its own retry, so it is not reported.
            if (flags.id != null) {
                SubmissionMessages.printDuplicates(response);
            }
            return response.body();
        } catch (InvalidInputException e) {
            boolean mayBeOurs =
                    e.getMessage().contains("workdir") || e.getMessage().contains("env.PATH");
            throw local && mayBeOurs && e.refusal() == Refusal.ID_CONFLICT
                    ? new InvalidInputException(
                            e.getMessage() + "; on a local pool, run passes on the current folder and PATH")
                    : e;
        }
    }

    private static boolean runsOnALocalPool(JobSpec spec, ApiClient client) {
        PoolList poolList = client.get(Endpoint.of("pools").withParam("queue", spec.queue()), PoolList.class);
        String name = requireNonNullElse(spec.pool(), poolList.defaultPool());
        List<String> pools = poolList.routes().stream()
                .filter(route -> route.name().equals(name))
                .findFirst()
                .map(RouteView::pools)
                .orElse(List.of(name));
        return poolList.items().stream()
                .filter(pool -> pool.provider().equals(ProviderName.LOCAL.toString()))
                .map(PoolView::name)
                .toList()
                .containsAll(pools);
    }

    private JobSpec withCallerPathAndWorkdir(JobSpec spec) {
        Map<String, String> env = new HashMap<>(spec.env());
        if (!spec.unset().contains("PATH") && !flags.access.sealed.contains("PATH")) {
            env.computeIfAbsent("PATH", System::getenv);
        }
        // A job with files starts in a folder of its own, as it would on any other pool. In a shared one, tasks would
        // keep each other's files as their outputs.
        if (spec.upload() != null || !spec.inputs().isEmpty() || !spec.outputs().isEmpty()) {
            return spec.toBuilder().env(env).build();
        }
        return spec.toBuilder()
                .env(env)
                .workdir(Path.of(requireNonNullElse(spec.workdir(), ""))
                        .toAbsolutePath()
                        .toString())
                .build();
    }

    private static void cancelUnlessFinished(
            CountDownLatch finished, CountDownLatch submitted, ApiClient client, String id) {
        try {
            if (finished.getCount() > 0) {
                // A cancellation that overtook the submission would leave the job running.
                if (!submitted.await(CANCEL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                    Console.printErr("muster: the service has not confirmed job " + id);
                }
                CancelCommand.cancel(client, id);
                if (!finished.await(CANCEL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                    Console.printErr("muster: job " + id + " is being cancelled");
                }
            }
        } catch (CommandFailure | InvalidInputException | InterruptedException e) {
            Console.printErr("muster: job " + id + " was not cancelled: " + e.getMessage());
        }
    }
}
