package io.muster.cli.jobs;

import io.muster.api.InvalidInputException;
import io.muster.api.job.CancelRequest;
import io.muster.api.job.JobPage;
import io.muster.api.job.JobSelection;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.cli.console.OutputFormat;
import io.muster.cli.flags.ServerFlags;
import io.muster.client.ApiClient;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Wait until jobs have ended; exit with 0 if all succeeded, and else with 1.")
public final class WaitCommand implements Callable<Integer> {
    private static final int MAX_SELECTED = CancelRequest.MAX_IDS;

    @Parameters(paramLabel = "ID", arity = "0..*", description = "The jobs. Or select them with the flags.")
    List<String> ids = List.of();

    @Mixin
    SelectionFlags select = new SelectionFlags();

    @Mixin
    OutputFormat format = new OutputFormat();

    @Mixin
    ServerFlags server = new ServerFlags();

    @Override
    public Integer call() throws InterruptedException {
        JobSelection selection = select.insteadOf(ids);
        ApiClient client = server.client();
        List<JobView> jobs = selection == null ? named(client) : selected(client, selection);
        if (select.dryRun) {
            SelectionFlags.printDryRun("wait for", jobs, format);
            return 0;
        }
        for (int i = 0; i < jobs.size(); i++) {
            if (jobs.get(i).array() != null) {
                jobs.set(i, ArrayWatcher.await(client, jobs.get(i)));
            }
            Endpoint untilEnded = Endpoint.ofJob(jobs.get(i).id()).withParam("wait", "30s");
            while (!jobs.get(i).state().isFinal()) {
                jobs.set(i, client.retryWhileUnavailable(() -> client.get(untilEnded, JobView.class)));
            }
        }
        format.printEach(jobs, ids.size() != 1, job -> Console.print(JobText.summary(job)));
        return jobs.stream().allMatch(job -> job.state() == JobState.SUCCEEDED) ? 0 : 1;
    }

    /** Every id is looked up first, so that a mistyped one fails now and not after a long wait. */
    private List<JobView> named(ApiClient client) throws InterruptedException {
        List<JobView> jobs = new ArrayList<>();
        for (String id : ids) {
            jobs.add(client.retryWhileUnavailable(() -> client.get(Endpoint.ofJob(id), JobView.class)));
        }
        return jobs;
    }

    /** The jobs that match now, oldest first. */
    private static List<JobView> selected(ApiClient client, JobSelection selection) throws InterruptedException {
        JobPage page = client.retryWhileUnavailable(() ->
                JobListing.read(client, Endpoint.of("jobs").withParam("archived", false), selection, MAX_SELECTED + 1));
        if (page.items().isEmpty()) {
            throw new InvalidInputException(
                    "no job has the " + selection.describe() + "; a job in the history must be named by its id");
        }
        if (page.items().size() > MAX_SELECTED) {
            throw new InvalidInputException("the jobs with the " + selection.describe()
                    + " are past the limit of 10,000; narrow the selection");
        }
        warnOfForgottenFailure(client, selection);
        List<JobView> jobs = new ArrayList<>(page.items());
        Collections.reverse(jobs);
        return jobs;
    }

    /** A selection leaves the history out, or one old failure would make every later wait for that name fail. */
    private static void warnOfForgottenFailure(ApiClient client, JobSelection selection) throws InterruptedException {
        List<JobState> states = Stream.of(JobState.FAILED, JobState.CANCELLED)
                .filter(state ->
                        selection.state().isEmpty() || selection.state().contains(state))
                .toList();
        if (states.isEmpty()) {
            return;
        }
        JobSelection unsuccessful = new JobSelection(
                selection.name(), selection.labels(), selection.queue(), selection.user(), selection.pool(), states);
        client.retryWhileUnavailable(() -> JobListing.firstArchived(client, unsuccessful))
                .ifPresent(job -> Console.printErr("muster: job " + job.id() + " also matches, and did not succeed;"
                        + " it is left out, like every job that is only in the history"));
    }
}
