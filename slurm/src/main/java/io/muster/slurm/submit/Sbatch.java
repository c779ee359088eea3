package io.muster.slurm.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.muster.api.InvalidInputException;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobState;
import io.muster.api.job.JobView;
import io.muster.client.ApiClient;
import io.muster.client.CommandFailure;
import io.muster.client.Console;
import io.muster.client.Endpoint;
import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.OptionTable;
import io.muster.slurm.command.SlurmFailure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Submits a batch script. Its directives count least, then the SBATCH_ variables, and the command line most. */
public final class Sbatch {
    public static final OptionTable OPTIONS = AllocationOptions.TABLE
            .honour("-a --array=", "--wrap=", "-W --wait", "--parsable", "--requeue", "--no-requeue")
            .honour("--kill-on-invalid-dep=", "--wait-all-nodes=", "--ignore-pbs")
            .warnOf("a worker has no name before it is leased, and a faulty one is replaced", "-x --exclude=")
            .warnOf("a job starts from its worker's environment; use #!/bin/bash -l", "--get-user-env[=]")
            .refuse("a worker has no name before it is leased; use --nodes", "-w --nodelist=", "--batch=")
            .refuse("set the variables before you call sbatch, or use --export", "--export-file=");

    private static final String[] VARIABLES = Stream.concat(
                    Stream.of("ARRAY_INX array", "MEM_PER_NODE mem", "TIMELIMIT time"),
                    Stream.of(("account clusters constraint container container-image cpus-per-gpu distribution"
                                            + " error exclusive export gpu-bind gpus gpus-per-node gpus-per-task gres"
                                            + " hint ignore-pbs input job-name mem-per-cpu mem-per-gpu mounts no-kill"
                                            + " no-requeue open-mode output overcommit partition qos requeue reservation"
                                            + " signal spread-job wait wckey")
                                    .split(" "))
                            .map(flag -> flag.toUpperCase(Locale.ROOT).replace('-', '_') + " " + flag))
            .map(pair -> "SBATCH_" + pair)
            .toArray(String[]::new);

    private static final int LOG_START_BYTES = 8 << 10;

    private Sbatch() {}

    public static int run(Invocation invocation) throws IOException, InterruptedException {
        Arguments given = OPTIONS.parseUntilOperand(invocation.arguments());
        if (AllocationOptions.printHelpOrVersion(given, OPTIONS, "sbatch [OPTIONS...] [SCRIPT [ARGUMENTS...]]")) {
            return 0;
        }
        JobRequest request = requestOf(invocation, given, scriptOf(invocation, given));
        JobView job = request.submit();
        if (request.arguments().has("parsable")) {
            System.out.println(job.id());
        } else if (!request.arguments().has("quiet")) {
            System.out.println("Submitted batch job " + job.id());
        }
        return request.arguments().has("wait") ? awaitExitCode(invocation, job) : 0;
    }

    /** Returns the job that sbatch would submit for this script, for {@code muster submit}. */
    public static JobSpec toJob(Invocation invocation, String file, byte[] content)
            throws IOException, InterruptedException {
        Arguments given = new Arguments(List.of(), file.equals("-") ? List.of() : List.of(file));
        JobRequest request =
                requestOf(invocation, given, BatchFile.read(new ByteArrayInputStream(content), invocation::warn));
        if (request.arguments().has("wait")) {
            invocation.warn("--wait is ignored: use 'muster wait', or sbatch");
        }
        return request.toJob();
    }

    private static BatchFile scriptOf(Invocation invocation, Arguments given) throws IOException {
        if (given.has("wrap")) {
            if (!given.operands().isEmpty()) {
                throw new SlurmFailure("Script arguments not permitted with --wrap option");
            }
            return BatchFile.wrap(given.get("wrap").orElseThrow());
        }
        if (given.operands().isEmpty()) {
            return BatchFile.read(System.in, invocation::warn);
        }
        try (InputStream file =
                Files.newInputStream(pathOf(invocation, given.operands().get(0)))) {
            return BatchFile.read(file, invocation::warn);
        } catch (IOException e) {
            throw new SlurmFailure("Unable to open file " + given.operands().get(0));
        }
    }

    /** As on Slurm, a script that is not in this folder is looked for on PATH. */
    private static Path pathOf(Invocation invocation, String name) {
        Path here = invocation.folder().resolve(name);
        return Files.exists(here) ? here : invocation.find(name).orElse(here);
    }

    private static JobRequest requestOf(Invocation invocation, Arguments given, BatchFile script) {
        Arguments directives = script.directives(OPTIONS, invocation::warn);
        ResourceRequest.refuseTwoMemoryFlags(given.over(directives));
        Arguments arguments = given.over(OPTIONS.fromVariables(invocation.environment(), VARIABLES))
                .over(directives)
                .checkSupport(invocation::warn);
        if (!arguments.has("ignore-pbs")) {
            script.refuseForeignDirectives();
        }
        if (arguments.get("kill-on-invalid-dep").orElse("").equalsIgnoreCase("no")) {
            invocation.warn(
                    "--kill-on-invalid-dep=no is ignored: the job is cancelled, and comes back if its dependency is requeued");
        }
        if (given.operands().isEmpty()) {
            return new JobRequest(invocation, arguments, given.has("wrap") ? "wrap" : "sbatch", "", script);
        }
        Path path = pathOf(invocation, given.operands().get(0));
        return new JobRequest(invocation, arguments, String.valueOf(path.getFileName()), path.toString(), script);
    }

    private static int awaitExitCode(Invocation invocation, JobView submitted) throws InterruptedException {
        ApiClient client = invocation.client();
        Endpoint ending = Endpoint.ofJob(submitted.id()).withParam("wait", "1m");
        JobView job = submitted;
        while (job.endedAt() == null) {
            job = client.retryWhileUnavailable(() -> client.get(ending, JobView.class));
        }
        if (job.state() == JobState.FAILED && job.array() == null) {
            printLaunchErrors(client, job);
        }
        // Slurm returns 1 for a job that a signal ended.
        return job.exitCode() == null || job.reason().equals("TIME_LIMIT") ? 1 : job.exitCode();
    }

    /** A script that could not start has no output file to say why. */
    private static void printLaunchErrors(ApiClient client, JobView job) {
        try {
            client.download(
                            Endpoint.ofJob(job.id()).resolve("logs").withParam("rank", 0),
                            log -> new String(log.readNBytes(LOG_START_BYTES), UTF_8))
                    .lines()
                    .filter(line -> line.startsWith("slurmstepd: error: "))
                    .forEach(Console::printErr);
        } catch (CommandFailure | InvalidInputException noLog) {
            // The exit code still says that the job failed.
        }
    }
}
