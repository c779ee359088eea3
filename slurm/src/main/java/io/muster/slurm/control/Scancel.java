package io.muster.slurm.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.exec.ExecEnd;
import io.muster.api.job.CancelRequest;
import io.muster.api.job.CancelResult;
import io.muster.api.job.JobView;
import io.muster.client.CommandFailure;
import io.muster.client.Endpoint;
import io.muster.client.TaskSession;
import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.OptionTable;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.job.JobId;
import io.muster.slurm.job.SignalNames;
import io.muster.slurm.job.SlurmJob;
import io.muster.slurm.query.CommonFlags;
import io.muster.slurm.query.JobFinder;
import io.muster.slurm.query.ServiceClient;
import io.muster.slurm.step.SignalOrder;
import io.muster.slurm.step.StepdCommand;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code scancel}: cancels jobs and steps, or sends them a signal. */
public final class Scancel {
    public static final OptionTable OPTIONS = OptionTable.failingWith(1)
            .honour("-A --account=", "-n --name --jobname=", "-p --partition=", "-t --state=", "-u --user=", "--me")
            .honour("-R --reservation=")
            .honour("-w --nodelist=", "--wckey=", "-s --signal=", "-b --batch", "-f --full", "-i --interactive")
            .honour(
                    "-M --clusters --cluster=",
                    "--ctld",
                    "-Q --quiet",
                    "-v --verbose",
                    "--help",
                    "--usage",
                    "-V --version")
            .warnOf("Muster has no burst buffers; leave the flag out", "-H --hurry")
            .refuse(CommonFlags.NO_SUCH_PROPERTY, "-q --qos=")
            .refuse(CommonFlags.ONE_CLUSTER, "--sibling=");

    private static final String[] VARIABLES = {
        "SLURM_CLUSTERS clusters", "SCANCEL_ACCOUNT account", "SCANCEL_BATCH batch", "SCANCEL_FULL full",
        "SCANCEL_INTERACTIVE interactive", "SCANCEL_NAME name", "SCANCEL_PARTITION partition", "SCANCEL_QOS qos",
        "SCANCEL_STATE state", "SCANCEL_USER user", "SCANCEL_VERBOSE verbose", "SCANCEL_WCKEY wckey"
    };
    private static final String INVALID_ID = "Invalid job id specified";

    private final Invocation invocation;
    private final Arguments arguments;
    private final ServiceClient service;
    private final JobFinder finder;
    private final String signal;
    private final BufferedReader answers = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    private boolean hasFailed;

    private Scancel(Invocation invocation, Arguments arguments) {
        this.invocation = invocation;
        this.arguments = arguments;
        service = new ServiceClient(invocation.client());
        finder = new JobFinder(service);
        String name = arguments.get("signal").orElse(SignalOrder.KILL);
        signal = SignalNames.parse(name).orElseThrow(() -> new SlurmFailure("Unknown job signal: " + name));
    }

    public static int run(Invocation invocation) {
        Arguments arguments =
                OPTIONS.parse(invocation.arguments()).over(OPTIONS.fromVariables(invocation.environment(), VARIABLES));
        if (CommonFlags.printHelpOrVersion(arguments, OPTIONS, "scancel [OPTIONS] [job_id[_array_id][.step_id]]...")) {
            return 0;
        }
        CommonFlags.check(arguments, invocation);
        Scancel scancel = new Scancel(invocation, arguments);
        scancel.run();
        return scancel.hasFailed ? 1 : 0;
    }

    private void run() {
        List<JobId> ids =
                JobId.split(arguments.operands()).stream().map(this::idOf).toList();
        // An empty word is mostly a variable that was never set. The filters alone would choose more than was meant.
        if (ids.isEmpty() && (!arguments.operands().isEmpty() || !CancelFilter.isGiven(arguments))) {
            throw new SlurmFailure("No job identification provided");
        }
        CancelFilter filter = CancelFilter.of(invocation, arguments, !ids.isEmpty());
        List<JobView> toCancel = new ArrayList<>();
        List<SlurmJob> rows = new ArrayList<>();
        if (ids.isEmpty()) {
            finder.unfinished(filter.users().onlyUser())
                    .filter(filter.users())
                    .forEach(job -> choose(job, filter, toCancel, rows));
            if (!cancels()) {
                rows.stream().filter(row -> row.state().isActive()).forEach(row -> signal(row, null));
            }
        }
        for (JobId id : ids) {
            choose(id, filter, toCancel, rows);
        }
        if (cancels()) {
            cancel(toCancel, rows);
        }
    }

    private JobId idOf(String text) {
        return JobId.parse(text)
                .filter(id -> id.isNumbered() || finder.resolve(id).isPresent())
                .orElseThrow(() -> new SlurmFailure("Invalid job id " + text));
    }

    /** As on Slurm, SIGKILL for a whole job cancels it. */
    private boolean cancels() {
        return signal.equals(SignalOrder.KILL);
    }

    private void choose(JobId id, CancelFilter filter, List<JobView> toCancel, List<SlurmJob> rows) {
        JobView job = finder.resolve(id).orElse(null);
        boolean cancelsJob = cancels() && id.step() == null;
        if (job == null || job.state().isFinal()) {
            String why = job == null || !cancelsJob ? INVALID_ID : "Job/step already completing or completed";
            report(id.text(), why, !cancelsJob || (job == null && CancelFilter.isGiven(arguments)));
        } else if (cancelsJob && id.indexes() == null) {
            choose(job, filter, toCancel, rows);
        } else {
            List<SlurmJob> named = finder.find(id, JobFinder.UNFINISHED).orElse(List.of());
            if (named.isEmpty()) {
                report(id.text(), INVALID_ID, !cancelsJob);
            }
            List<SlurmJob> chosen = named.stream().filter(filter).toList();
            if (cancelsJob) {
                rows.addAll(chosen);
            } else if (!chosen.isEmpty()
                    && chosen.stream().noneMatch(row -> row.state().isActive())) {
                report(id.text(), "Job is pending execution", true);
            } else {
                chosen.stream().filter(row -> row.state().isActive()).forEach(row -> signal(row, id.step()));
            }
        }
    }

    /** An array is cancelled as one job if all its elements are meant. */
    private void choose(JobView job, CancelFilter filter, List<JobView> toCancel, List<SlurmJob> rows) {
        if (cancels() && job.array() != null && filter.matchesAllOf(job)) {
            toCancel.add(job);
        } else if (filter.mayMatchSomeOf(job)) {
            finder.rowsOf(job, JobFinder.UNFINISHED).stream().filter(filter).forEach(rows::add);
        }
    }

    /** Waiting jobs go first, so that none of them starts on the workers that the others free. */
    private void cancel(List<JobView> arrays, List<SlurmJob> rows) {
        List<String> ids = Stream.of(
                        rows.stream().filter(row -> !row.state().isActive()).flatMap(SlurmJob::musterIds),
                        arrays.stream().map(JobView::id),
                        rows.stream().filter(row -> row.state().isActive()).flatMap(SlurmJob::musterIds))
                .flatMap(some -> some)
                .filter(id -> isConfirmed("Cancel", id))
                .toList();
        for (List<String> batch : JobChanges.batchesOf(ids)) {
            if (arguments.has("verbose")) {
                batch.forEach(id -> invocation.inform("Terminating job " + id));
            }
            service.post(Endpoint.of("cancellations"), new CancelRequest(batch), CancelResult.class)
                    .refused()
                    .forEach(refused -> report(
                            refused.id(),
                            JobChanges.explain(refused),
                            !refused.reason().equals(Refusal.UNKNOWN_JOB.name())));
        }
    }

    private void signal(SlurmJob job, @Nullable String step) {
        String id = job.view().id() + (step == null ? "" : "." + step);
        if (!job.hasSteps()) {
            report(id, "only a job of sbatch or srun takes signals; use 'muster exec' to send one", true);
        } else if (isConfirmed("Signal", id)) {
            if (arguments.has("verbose")) {
                invocation.inform("Signal " + signal + " to job " + id);
            }
            String whole = arguments.has("batch") ? SignalOrder.BATCH : SignalOrder.STEPS;
            String target = requireNonNullElse(step, arguments.has("full") ? SignalOrder.FULL : whole);
            try {
                ExecEnd end = TaskSession.runWithoutInput(
                        service.client(), job.view().id(), 0, StepdCommand.signal(signal, target));
                if (end.exitCode() != 0) {
                    report(id, requireNonNullElse(end.message(), INVALID_ID), true);
                }
            } catch (InvalidInputException | CommandFailure failure) {
                report(id, String.valueOf(failure.getMessage()), true);
            }
        }
    }

    private boolean isConfirmed(String verb, String id) {
        if (!arguments.has("interactive")) {
            return true;
        }
        System.out.print(verb + " job_id=" + id + " [y/n]? ");
        System.out.flush();
        try {
            return String.valueOf(answers.readLine()).strip().matches("(?i)y(es)?");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** As on Slurm, cancelling a job that is gone is no failure, and only {@code --verbose} mentions it. */
    private void report(String id, String problem, boolean isFailure) {
        hasFailed |= isFailure;
        boolean isSilenced = arguments.has("quiet") && problem.equals(INVALID_ID);
        if (!isSilenced && (isFailure || arguments.has("verbose"))) {
            invocation.error("Kill job error on job id " + id + ": " + problem);
        }
    }
}
