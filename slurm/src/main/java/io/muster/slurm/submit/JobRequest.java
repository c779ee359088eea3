package io.muster.slurm.submit;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Names;
import io.muster.api.Refusal;
import io.muster.api.job.Identity;
import io.muster.api.job.JobArray;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobNumbers;
import io.muster.api.job.JobSpec;
import io.muster.api.job.JobView;
import io.muster.api.job.SealRequest;
import io.muster.api.job.SealedEnv;
import io.muster.api.job.SignalTarget;
import io.muster.api.pool.ReservationView;
import io.muster.client.ApiClient;
import io.muster.client.Endpoint;
import io.muster.slurm.command.Arguments;
import io.muster.slurm.command.Invocation;
import io.muster.slurm.command.ShellQueries;
import io.muster.slurm.command.SlurmFailure;
import io.muster.slurm.job.BatchDetails;
import io.muster.slurm.job.SlurmJob;
import io.muster.slurm.step.Export;
import io.muster.slurm.step.SealedJob;
import io.muster.slurm.step.StepdCommand;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns the flags of sbatch or srun into a Muster job. Each of the job's tasks runs slurmstepd, which finds the script
 * and the environment in the job's {@code sealedEnv}.
 *
 * @param script null for srun
 * @param command what the listings show as the job's command
 */
public record JobRequest(
        Invocation invocation,
        Arguments arguments,
        String defaultName,
        String command,
        @Nullable BatchFile script) {
    public JobView submit() throws IOException, InterruptedException {
        byte[] job = Json.write(toJob());
        ApiClient client = invocation.client();
        try {
            // The job has its id, so it cannot be accepted twice.
            return client.retryWhileUnavailable(() -> client.post(Endpoint.of("jobs"), job, JobView.class));
        } catch (InvalidInputException refused) {
            throw failureOf(refused);
        }
    }

    /** Reserves the job's id and seals its environment, but does not submit it. */
    public JobSpec toJob() throws IOException, InterruptedException {
        ResourceRequest resources = ResourceRequest.of(arguments);
        Timing timing = Timing.of(arguments, ZonedDateTime.now(ZoneId.systemDefault()), invocation::warn);
        TaskFlags.of(arguments);
        try {
            return toJob(resources, timing);
        } catch (InvalidInputException refused) {
            throw failureOf(refused);
        }
    }

    private JobSpec toJob(ResourceRequest resources, Timing timing) throws IOException, InterruptedException {
        ApiClient client = invocation.client();
        Identity caller = ask(() -> client.get(Endpoint.of("me"), Identity.class));
        String queue = arguments.get("account").orElse(caller.defaultQueue());
        String named = poolName();
        String pool = named == null ? ask(this::poolOfReservation).orElse(null) : named;
        Partition partition = ask(() -> Partition.find(client, queue, pool));
        warnOfDeadlock(partition);
        NodeLayout layout = layoutOn(partition, resources);
        String name = arguments.get("job-name").orElse(defaultName);
        JobArray array = arguments.get("array").map(JobRequest::arrayOf).orElse(null);
        BatchDetails details = details(layout, resources, array != null);
        Dependencies dependencies =
                ask(() -> Dependencies.of(details.dependency(), invocation, name, caller.user(), array != null));
        JobSpec job = specOf(layout, timing, details, partition)
                .name(name)
                .queue(queue)
                .array(array)
                .after(dependencies.after)
                .afterAny(dependencies.afterAny)
                .build();
        SealedJob sealed = new SealedJob(
                name,
                details,
                layout.allocation(),
                script == null ? null : scriptOf(script, details),
                environmentOf(job, details, SubmitVariables.ofFlags(arguments, resources, layout)),
                array == null ? null : array.indexes().toString(),
                timing.limit(),
                timing.warning(),
                dependencies.conditions,
                UUID.randomUUID().toString());
        byte[] toSeal = Json.write(new SealRequest(queue, Map.of(SealedJob.VARIABLE, sealed.pack())));
        SealedEnv sealedEnv = ask(() -> client.post(Endpoint.of("sealed-env"), toSeal, SealedEnv.class));
        Endpoint numbers = Endpoint.of("job-numbers").withParam("count", array == null ? 1 : array.size());
        long id = ask(() -> client.post(numbers, new byte[0], JobNumbers.class)).first();
        return job.toBuilder()
                .id(Long.toString(id))
                .sealedEnv(sealedEnv.sealedEnv())
                .build();
    }

    private JobSpec.Builder specOf(NodeLayout layout, Timing timing, BatchDetails details, Partition partition)
            throws IOException {
        Map<String, String> labels = new TreeMap<>(details.labels());
        arguments.get("wckey").ifPresent(key -> labels.put(SlurmJob.WCKEY_LABEL, key));
        JobSpec.Builder job = JobSpec.builder(JobCommand.shell(StepdCommand.job(ShellQueries.umask())));
        if (script == null) {
            labels.put(SlurmJob.INTERACTIVE_LABEL, "true");
        }
        if (arguments.has("array")) {
            labels.put(SlurmJob.ARRAY_LABEL, "true");
        }
        boolean runsOnce = arguments
                .lastOf("requeue", "no-requeue")
                .map(flag -> flag.option().name().equals("no-requeue"))
                .orElse(script == null);
        if (runsOnce) {
            job.maxAttempts(1);
        }
        // On Slurm every node has every file system, so a job gets all the volumes that its queue may have.
        List<String> mounts = arguments
                .get("mounts")
                .map(names -> names.equals("none") ? List.<String>of() : List.of(names.split(",")))
                .orElse(partition.volumes());
        return job.pool(partition.name())
                .tasks(layout.allocation().nodes())
                .resources(layout.perWorker())
                .mounts(mounts)
                .image(arguments.get("container-image").orElse(null))
                .labels(labels)
                .hold(arguments.has("hold"))
                .reservation(reservation())
                .startAfter(timing.begin())
                .timeLimit(timing.limit())
                .warnBefore(timing.warnBefore())
                .signalTo(SignalTarget.COMMAND)
                .apiToken(true);
    }

    private @Nullable String poolName() {
        String[] names = arguments.get("partition").orElse("").split(",", -1);
        if (names.length > 1) {
            invocation.warn("only the first partition, " + names[0] + ", is used; a route chooses among several pools");
        }
        return names[0].isEmpty() ? null : names[0];
    }

    private @Nullable String reservation() {
        String name = arguments.get("reservation").orElse("");
        InvalidInputException.check(!name.contains(","), "--reservation", "takes one name on Muster, not a list");
        return name.isEmpty() ? null : name;
    }

    private Optional<String> poolOfReservation() {
        String name = reservation();
        Names.check("--reservation", name);
        return Optional.ofNullable(name)
                .map(id -> invocation.client().get(Endpoint.of("reservations", id), ReservationView.class))
                .map(ReservationView::pool);
    }

    private void warnOfDeadlock(Partition partition) {
        boolean fromSamePartition = invocation.variable("SLURM_JOB_PARTITION").equals(Optional.of(partition.name()));
        if (partition.bindsEarly() && fromSamePartition) {
            invocation.warn("the policy of partition " + partition.name() + " may queue this job behind the one that"
                    + " submits it; if that one waits for it, the pool needs 'policy: backfill'");
        }
    }

    private NodeLayout layoutOn(Partition partition, ResourceRequest resources) {
        NodeLayout layout = NodeLayout.choose(resources, partition, arguments.has("spread-job"), invocation::warn);
        int gpus = layout.allocation().gpus() * layout.allocation().nodes();
        if (resources.gpus() > 0 && gpus != resources.gpus()) {
            invocation.warn("all of a job's workers are alike, so it gets, and pays for, " + gpus + " GPUs");
        }
        if (resources.memoryPer().equals("mem") && resources.memory() == 0) {
            invocation.warn(
                    "--mem=0 gives all the memory of the cheapest worker that fits; give a size if you need more");
        }
        if (!arguments.has("exclusive")) {
            return layout;
        }
        NodeLayout whole = layout.withWholeWorkers(partition);
        if (whole.allocation().cpus().get(0) == 1 && resources.tasks() + resources.cpusPerTask() == 0) {
            invocation.warn(
                    "--exclusive gives a whole worker, which here has 1 CPU; ask for more with --cpus-per-task");
        }
        return whole;
    }

    private BatchDetails details(NodeLayout layout, ResourceRequest resources, boolean isArray) throws IOException {
        String defaultOutput = isArray ? "slurm-%A_%a.out" : "slurm-%j.out";
        boolean hasFiles = script != null;
        return new BatchDetails(
                invocation.login(),
                layout.tasks(),
                Math.max(1, resources.cpusPerTask()),
                invocation
                        .folder()
                        .resolve(arguments.get("chdir").orElse(""))
                        .normalize()
                        .toString(),
                command,
                hasFiles ? arguments.get("input").orElse("") : "",
                hasFiles ? arguments.get("output").orElse(defaultOutput) : "",
                hasFiles ? arguments.get("error").orElse("") : "",
                arguments.get("comment").orElse(""),
                arguments.get("dependency").orElse(""),
                ShellQueries.hostName());
    }

    private SealedJob.Script scriptOf(BatchFile file, BatchDetails details) throws IOException {
        // With --chdir, the user has named a folder of the workers.
        long folderId = arguments.has("chdir") ? 0 : SealedJob.folderIdOf(Path.of(details.workdir()));
        return new SealedJob.Script(
                Base64.getEncoder().encodeToString(file.content()),
                arguments.operands().stream().skip(1).toList(),
                TaskFlags.of(arguments).appends(),
                folderId);
    }

    private Map<String, String> environmentOf(JobSpec job, BatchDetails details, Map<String, String> ofFlags) {
        // The step of an srun applies its own --export.
        String export = script == null ? "ALL" : arguments.get("export").orElse("ALL");
        Map<String, String> variables = Export.select(export, invocation.environment());
        // A job that submits its successor must not lengthen the PATH each time.
        variables.computeIfPresent(
                "PATH", (name, path) -> path.replaceAll("[^:]*/" + StepdCommand.COMMANDS_FOLDER + ":", ""));
        variables.putAll(ofFlags);
        variables.putAll(SubmitVariables.ofJob(job, details, invocation.folder()));
        if (script != null) {
            variables.put("ENVIRONMENT", "BATCH");
        }
        return variables;
    }

    private <T> T ask(Supplier<T> call) throws InterruptedException {
        return invocation.client().retryWhileUnavailable(call);
    }

    private static JobArray arrayOf(String text) {
        try {
            return JobArray.parse(text.replaceAll("[\\[\\]]", "").replaceFirst("%0+$", ""));
        } catch (InvalidInputException e) {
            throw new InvalidInputException("Invalid job array specification: " + e.getMessage());
        }
    }

    private SlurmFailure failureOf(InvalidInputException refused) {
        return new SlurmFailure((script == null ? "Unable to allocate resources: " : "Batch job submission failed: ")
                + inSlurmsWords(refused.refusal())
                + refused.getMessage());
    }

    /** Tools recognise some of Slurm's refusals by their text. */
    private static String inSlurmsWords(Refusal refusal) {
        return switch (refusal) {
            case TOO_WIDE, UNSUPPORTED -> "Requested node configuration is not available: ";
            case UNKNOWN_QUEUE, FORBIDDEN -> "Invalid account or account/partition combination specified: ";
            case UNKNOWN_DEPENDENCY -> "Job dependency problem: ";
            case UNKNOWN_RESERVATION, INVALID_RESERVATION -> "Requested reservation is invalid: ";
            default -> "";
        };
    }
}
