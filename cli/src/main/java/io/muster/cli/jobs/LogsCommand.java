package io.muster.cli.jobs;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.job.JobAction;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.flags.ServerFlags;
import io.muster.cli.taskoutput.StandardStream;
import io.muster.client.ApiClient;
import io.muster.client.CommandFailure;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Print the output of jobs. The lines of a gang are led by their rank.")
public final class LogsCommand implements Callable<Integer> {
    /** Each takes one of the service's few readers of output for as long as it runs. */
    private static final int MAX_FOLLOWED = 16;

    @Parameters(
            paramLabel = "ID",
            arity = "1..*",
            description = "The jobs. With several, or an array, each line is led by its job's id.")
    List<String> ids = new ArrayList<>();

    @Option(
            names = {"-f", "--follow"},
            description = "Keep printing until the jobs have ended.")
    boolean follow;

    @Option(names = "--rank", paramLabel = "N", description = "Only this rank, from 0, without labels.")
    @Nullable
    Integer rank;

    @Option(names = "--attempt", paramLabel = "N", description = "Only this attempt, from 1 (default: the latest).")
    @Nullable
    Integer attempt;

    @Mixin
    LineFlags lineFlags = new LineFlags();

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    ServerFlags server = new ServerFlags();

    @Override
    public Integer call() throws InterruptedException {
        List<String> distinct = ids.stream().distinct().toList();
        InvalidInputException.check(
                !follow || distinct.size() <= MAX_FOLLOWED,
                "--follow",
                "takes at most " + MAX_FOLLOWED + " jobs, not " + distinct.size());
        lineFlags.check();
        ApiClient client = server.client();
        List<JobView> jobs = new ArrayList<>();
        for (String id : distinct) {
            jobs.add(ask(client, () -> client.get(Endpoint.ofJob(id), JobView.class)));
        }
        jobs.stream().filter(JobView::archived).findFirst().ifPresent(job -> {
            throw new InvalidInputException("job " + job.id() + " is only in the history, which keeps no output");
        });
        LineOptions lines = ask(
                client,
                () -> lineFlags.resolve(
                        client, jobs.get(0).id(), ids.size() > 1 || jobs.get(0).array() != null));
        StandardStream out = StandardStream.out();
        if (!lines.namesJob()) {
            print(client, jobs.get(0), lines, out);
            return 0;
        }
        return printEach(jobs.stream()
                .<Callable<Integer>>map(job -> () -> printOrReport(client, job, lines, out))
                .toList());
    }

    private <T> T ask(ApiClient client, Supplier<T> request) throws InterruptedException {
        return follow ? client.retryWhileUnavailable(request) : request.get();
    }

    /** Follows all the jobs at once, or else prints one after another. Returns the highest exit code. */
    private int printEach(List<Callable<Integer>> jobs) throws InterruptedException {
        ExecutorService threads = Executors.newFixedThreadPool(follow ? jobs.size() : 1);
        try {
            CompletionService<Integer> ended = new ExecutorCompletionService<>(threads);
            jobs.forEach(ended::submit);
            int exitCode = 0;
            for (int i = 0; i < jobs.size(); i++) {
                exitCode = Math.max(exitCode, ended.take().get());
            }
            return exitCode;
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } finally {
            threads.shutdownNow();
        }
    }

    /** A job whose output cannot be read does not keep the others from being printed. */
    private int printOrReport(ApiClient client, JobView job, LineOptions lines, StandardStream out)
            throws InterruptedException {
        try {
            if (job.array() != null) {
                return ArrayOutput.printEach(
                        client, job, follow, element -> printOrReport(client, element, lines, out));
            }
            print(client, job, lines, out);
            return ExitCode.OK;
        } catch (OutputPrinter.PipeClosed | OutputPrinter.TerminalClosed nobodyReads) {
            throw nobodyReads;
        } catch (CommandFailure | InvalidInputException e) {
            Console.printErr("muster: " + job.id() + ": " + e.getMessage());
            return e instanceof InvalidInputException ? ExitCode.USAGE : ExitCode.SOFTWARE;
        }
    }

    private void print(ApiClient client, JobView job, LineOptions lines, StandardStream out)
            throws InterruptedException {
        int first = requireNonNullElse(
                attempt, job.attempts().isEmpty() ? 1 : job.lastAttempt().number());
        OutputPrinter printer = new OutputPrinter(client, job, rank, out, format.isJson(), lines);
        if (attempt == null && awaitsRetry(job)) {
            printer.note("the job was retried and has not started again; this is the output of attempt " + first);
        }
        if (follow && !job.state().isFinal()) {
            new JobFollower(client, job, printer, true).follow(first, attempt != null);
        } else if (attempt == null && job.attempts().isEmpty()) {
            String lack = ArrayText.hasNoRecord(job) ? " has no output: " : " has not run: ";
            Console.printErr("muster: job " + job.id() + lack + job.message());
        } else {
            printer.print(first);
        }
    }

    private static boolean awaitsRetry(JobView job) {
        return job.state() == JobState.QUEUED
                && !job.attempts().isEmpty()
                && job.changes().stream().anyMatch(change -> change.action() == JobAction.RETRY);
    }
}
