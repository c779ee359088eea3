package io.muster.dispatcher.agents;

import static java.util.Objects.requireNonNullElse;

import io.muster.api.Micros;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Replication;
import io.muster.api.job.Resources;
import io.muster.dispatcher.access.WorkerCredentials;
import io.muster.dispatcher.state.AssignedTask;
import io.muster.dispatcher.state.State;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.TaskPlacement;
import io.muster.protocol.Allocation;
import io.muster.protocol.Assignment;
import io.muster.protocol.EndingRules;
import io.muster.protocol.TaskFiles;
import io.muster.settings.FileSettings;
import io.muster.settings.LiveSettings;
import io.muster.settings.Resource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Builds the assignment that an agent needs to run a task. */
public record AssignmentFactory(JobSecrets secrets, WorkerCredentials credentials, LiveSettings settings) {
    /** {@code secretReader} reads the files of secrets, which may block. */
    public AssignmentFactory(LiveSettings settings, WorkerCredentials credentials, Executor secretReader) {
        this(new JobSecrets(settings, credentials.sealedEnvs(), secretReader), credentials, settings);
    }

    CompletableFuture<Assignment> create(AssignedTask assigned, Resources ofWorker, State state) {
        JobSpec spec = assigned.job().spec();
        AttemptRecord attempt = assigned.attempt();
        List<String> interpreter = spec.command().interpreter();
        return secrets.of(assigned.job(), state.jobs())
                .thenApply(read ->
                        spec.apiToken() ? read.withApiToken(credentials.apiTokenOf(assigned.job(), attempt)) : read)
                .thenApply(read -> new Assignment(
                        assigned.job().id(),
                        attempt.number(),
                        assigned.rank(),
                        attempt.placements().stream()
                                .map(TaskPlacement::address)
                                .toList(),
                        attempt.masterPort(),
                        spec.command().argv(),
                        DependencyVariables.addTo(envOf(spec, attempt), assigned.job(), state.jobs()),
                        read,
                        spec.workdir(),
                        assigned.timeLimitMicros(),
                        Micros.of(spec.gracePeriod()),
                        settings.get().limits().taskOutput(),
                        spec.mpi() ? credentials.ofAttempt(assigned.job().submission(), attempt.number()) : null,
                        interpreter.isEmpty() ? null : interpreter,
                        spec.unset(),
                        allocationOf(spec, attempt, ofWorker),
                        EndingRules.of(spec, assigned.rank()),
                        filesOf(spec)));
    }

    private static Map<String, String> envOf(JobSpec spec, AttemptRecord attempt) {
        if (!attempt.isCopy()) {
            return spec.env();
        }
        Map<String, String> env = new HashMap<>(spec.env());
        env.put("MUSTER_COPY", Integer.toString(attempt.copyNumber()));
        return env;
    }

    private @Nullable TaskFiles filesOf(JobSpec spec) {
        if (spec.upload() == null && spec.inputs().isEmpty() && spec.outputs().isEmpty() && !spec.checkpoint()) {
            return null;
        }
        FileSettings limits = settings.get().files();
        return new TaskFiles(
                Objects.requireNonNull(spec.queue()),
                spec.upload(),
                spec.inputs(),
                spec.outputs(),
                spec.checkpoint(),
                Micros.of(limits.checkpointInterval()),
                limits.maxUpload(),
                limits.maxFiles(),
                Replication.isAskedBy(spec));
    }

    private Allocation allocationOf(JobSpec spec, AttemptRecord attempt, Resources ofWorker) {
        Resources asked = spec.taskResources();
        boolean isRequest = spec.resources() != null || mustNotSeeGpus(spec);
        return new Allocation(
                attempt.placements().size() < spec.tasks() ? spec.tasks() : 0,
                requireNonNullElse(spec.processesPerTask(), asked.gpus()),
                isRequest,
                asked.milliCpus(),
                asked.memoryBytes(),
                isRequest ? asked.gpus() : ofWorker.gpus());
    }

    /** A job could otherwise avoid its queue's GPU quota on a local or joined machine, by asking for nothing. */
    private boolean mustNotSeeGpus(JobSpec spec) {
        return settings.get()
                        .queue(Objects.requireNonNull(spec.queue()))
                        .maxResources()
                        .containsKey(Resource.GPU)
                && settings.get()
                                .scheduler()
                                .quotaUse(Resource.GPU, Resources.NONE, Objects.requireNonNull(spec.pool()))
                        == 0;
    }
}
