package io.muster.slurm.srun;

import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.job.HostList;
import io.muster.slurm.step.Channel;
import io.muster.slurm.step.JobAddress;
import io.muster.slurm.step.StepGrant;
import io.muster.slurm.step.StepRequest;
import io.muster.slurm.step.StepdCommand;
import io.muster.slurm.stepd.JobEnvironment;
import io.muster.slurm.stepd.Node;
import io.muster.slurm.submit.AllocationOptions;
import io.muster.slurm.submit.ResourceRequest;
import io.muster.slurm.submit.Timing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs a step. Inside a job it talks only to that job's workers, and outside it goes through {@link RemoteStep}. */
public final class Srun {
    /** A step that waits for less than this does not say so. */
    private static final long QUIET_WAIT_SECONDS = 2;

    private Srun() {}

    public static int run(Invocation invocation) throws IOException, InterruptedException {
        Arguments given = SrunOptions.OPTIONS.parseUntilOperand(invocation.arguments());
        if (AllocationOptions.printHelpOrVersion(
                given, SrunOptions.OPTIONS, "srun [OPTIONS...] PROGRAM [ARGUMENTS...]")) {
            return 0;
        }
        ResourceRequest.refuseTwoMemoryFlags(given);
        Arguments arguments = SrunOptions.withVariables(given, invocation.environment());
        SrunOptions.check(arguments, invocation::warn);
        Optional<String> ownJob = invocation.variable("SLURM_JOB_ID");
        Optional<String> job = arguments.get("jobid").or(() -> ownJob);
        if (job.isPresent()) {
            SrunOptions.refuseFlagsOfJobs(given);
        }
        if (job.isPresent()
                && job.equals(ownJob)
                && invocation.variable(JobAddress.VARIABLE).isPresent()) {
            return runStep(invocation, given, arguments);
        }
        RemoteStep remote = new RemoteStep(invocation, arguments);
        return job.isPresent() ? remote.runIn(job.get()) : remote.runInNewJob();
    }

    /** Runs {@link StepdCommand#attach}: the step of an srun that was called elsewhere. */
    public static int attach(Invocation session) throws IOException, InterruptedException {
        Node node = Node.of(session.environment());
        Invocation inJob = new Invocation(
                "srun",
                session.arguments().subList(1, session.arguments().size()),
                JobEnvironment.ofJob(node),
                Path.of(node.job().details().workdir()),
                node.job().details().login(),
                session.client());
        Arguments parsed = SrunOptions.OPTIONS.parseUntilOperand(inJob.arguments());
        // The first node listens only once it has written the files that a step needs.
        boolean endsJob = Boolean.parseBoolean(session.arguments().get(0));
        Channel owner = node.controller().connect();
        if (!endsJob) {
            owner.close();
            return runStep(inJob, parsed, SrunOptions.withVariables(parsed, inJob.environment()));
        }
        owner.send(JobAddress.Call.OWN);
        // The job was made from these flags, so its variables already say what they meant.
        Arguments given = parsed.without("nodes", "ntasks", "ntasks-per-node", "gpus", "time", "chdir", "immediate");
        int code = runStep(inJob, given, SrunOptions.withVariables(given, inJob.environment()));
        // The connection is left to close with this process, by when all its output has been written.
        owner.send(code);
        return code;
    }

    private static int runStep(Invocation invocation, Arguments given, Arguments arguments)
            throws IOException, InterruptedException {
        if (arguments.has("pty")) {
            return TerminalStep.run(invocation, arguments);
        }
        List<String> nodes =
                HostList.expand(invocation.variable("SLURM_JOB_NODELIST").orElseThrow());
        int cpusPerNode =
                Integer.parseInt(invocation.variable("SLURM_CPUS_ON_NODE").orElse("1"));
        StepRequest request = StepSize.of(given, arguments, nodes, cpusPerNode, invocation::inform);
        if (request.tasks() > 1 && MpiPrograms.isOne(arguments.operands().get(0), invocation)) {
            invocation.warn(arguments.operands().get(0) + " is an MPI program, and srun does not connect its tasks on"
                    + " Muster, so each may run alone as rank 0; start it with mpirun");
        }
        JobAddress job =
                JobAddress.read(Path.of(invocation.variable(JobAddress.VARIABLE).orElseThrow()));
        try (Channel controller = job.call(JobAddress.Call.STEP)) {
            StepGrant grant = awaitGrant(invocation, arguments, controller, request);
            StepControl control = new StepControl(invocation, arguments, controller, grant.step());
            control.watch(Timing.limitOf(arguments));
            return new Step(invocation, arguments, new StepVariables(arguments, grant, nodes), control)
                    .run(job, request.gpus().perTask());
        }
    }

    private static StepGrant awaitGrant(
            Invocation invocation, Arguments arguments, Channel controller, StepRequest request) throws IOException {
        String job = invocation.variable("SLURM_JOB_ID").orElseThrow();
        AtomicBoolean answered = new AtomicBoolean();
        CompletableFuture.delayedExecutor(QUIET_WAIT_SECONDS, TimeUnit.SECONDS).execute(() -> {
            if (!answered.get()) {
                invocation.inform(
                        "Job " + job + " step creation temporarily disabled, retrying (Requested nodes are busy)");
            }
        });
        if (arguments.has("immediate") && request.waits()) {
            int seconds = ResourceRequest.count(arguments, "immediate");
            CompletableFuture.delayedExecutor(seconds, TimeUnit.SECONDS).execute(() -> {
                if (!answered.get()) {
                    invocation.error("Unable to create step for job " + job + ": Requested nodes are busy");
                    System.exit(1);
                }
            });
        }
        controller.send(request);
        StepGrant grant = controller.receive(StepGrant.class);
        answered.set(true);
        if (grant.refusal() != null) {
            throw new SlurmFailure("Unable to create step for job " + job + ": " + grant.refusal());
        }
        return grant;
    }
}
