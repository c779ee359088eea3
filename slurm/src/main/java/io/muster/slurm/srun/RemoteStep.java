package io.muster.slurm.srun;

import io.muster.api.exec.ExecEnd;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.client.ApiClient;
import io.muster.client.CommandFailure;
import io.muster.client.Endpoint;
import io.muster.client.TaskSession;
import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.query.JobFinder;
import io.muster.slurm.query.ServiceClient;
import io.muster.slurm.step.StepdCommand;
import io.muster.slurm.submit.JobRequest;
import io.muster.slurm.submit.ResourceRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Runs a step from outside its job, in a session on the job's first worker that carries srun's streams. */
record RemoteStep(Invocation invocation, Arguments arguments) {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);
    private static final Duration QUIET_WAIT = Duration.ofSeconds(5);

    /** Submits a job for the step, and cancels it if this process is interrupted. */
    int runInNewJob() throws IOException, InterruptedException {
        if (arguments.has("nodelist")) {
            throw new SlurmFailure("--nodelist is not supported on Muster outside a job: a worker has no name before it"
                    + " is leased; use --nodes");
        }
        String program = arguments.operands().get(0);
        String name = String.valueOf(Path.of(program).getFileName());
        JobView job = new JobRequest(invocation, arguments, name, program, null).submit();
        Endpoint endpoint = Endpoint.ofJob(job.id());
        ApiClient client = invocation.client();
        // Cancelling a job that has ended changes nothing.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> cancel(endpoint)));
        awaitStart(job);
        ExecEnd end = attach(job.id(), true);
        JobView ended = client.retryWhileUnavailable(() -> client.get(endpoint.withParam("wait", "5s"), JobView.class));
        if (end.message() != null) {
            invocation.error("job " + job.id() + ": " + (ended.endedAt() == null ? end.message() : ended.message()));
        }
        return end.exitCode();
    }

    int runIn(String id) {
        String job = new JobFinder(new ServiceClient(invocation.client()))
                .resolve(id)
                .orElseThrow(() ->
                        new SlurmFailure("Unable to confirm allocation for job " + id + ": Invalid job id specified"))
                .id();
        ExecEnd end = attach(job, false);
        if (end.message() != null) {
            invocation.error("job " + job + ": " + end.message());
        }
        return end.exitCode();
    }

    private ExecEnd attach(String job, boolean endsJob) {
        List<String> command = StepdCommand.attach(endsJob, invocation.arguments());
        return TaskSession.run(invocation.client(), job, 0, command, arguments.has("pty"));
    }

    private void awaitStart(JobView submitted) throws InterruptedException {
        ApiClient client = invocation.client();
        Optional<Duration> patience = arguments
                .get("immediate")
                .map(seconds ->
                        Duration.ofSeconds(seconds.isEmpty() ? 1 : ResourceRequest.count(arguments, "immediate")));
        JobView job = submitted;
        boolean said = arguments.has("quiet");
        for (Duration waited = Duration.ZERO; job.state() == JobState.QUEUED; ) {
            if (patience.isPresent() && waited.compareTo(patience.get()) > 0) {
                throw new SlurmFailure("Unable to allocate resources: Requested nodes are busy");
            }
            if (!said && waited.compareTo(QUIET_WAIT) > 0) {
                invocation.inform("job " + job.id() + " queued and waiting for resources");
                said = true;
            }
            Duration pause = Collections.min(List.of(FIRST_PAUSE.plus(waited.dividedBy(10)), LONGEST_PAUSE));
            Thread.sleep(pause.toMillis());
            waited = waited.plus(pause);
            job = client.retryWhileUnavailable(() -> client.get(Endpoint.ofJob(submitted.id()), JobView.class));
        }
        if (job.state() != JobState.RUNNING) {
            throw new SlurmFailure("Job allocation " + job.id() + " has been revoked: " + job.message());
        }
        if (said && !arguments.has("quiet")) {
            invocation.inform("job " + job.id() + " has been allocated resources");
        }
    }

    private void cancel(Endpoint job) {
        try {
            invocation.client().callBriefly(job.resolve("cancel"), new byte[0], InputStream::readAllBytes);
        } catch (CommandFailure unreachable) {
            // The job ends by itself when it finds that this process has gone.
        }
    }
}
