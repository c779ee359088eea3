package io.muster.dispatcher.stored;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.job.Deadline;
import io.muster.api.job.EndsWith;
import io.muster.api.job.JobSpec;
import io.muster.api.job.Signal;
import io.muster.api.job.SignalTarget;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a {@link JobSpec}. Leave a new field out of the JSON while it has its default, so that an older
 * release can still read the jobs that do not use it.
 *
 * @param deadline an instant in ISO 8601, or a duration from the submission
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record StoredJobSpec(
        @Nullable String id,
        @Nullable String name,
        int tasks,
        StoredCommand command,
        boolean mpi,
        Map<String, String> env,
        List<String> secrets,
        @Nullable String workdir,
        @Nullable String pool,
        @Nullable String queue,
        @Nullable String timeLimit,
        String gracePeriod,
        int retries,
        int maxAttempts,
        Map<String, String> labels,
        @Nullable String estimate,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) int priority,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean preemptible,
        @Nullable String deadline,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<String> after,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<String> afterAny,

        @Nullable String image,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<String> unset,

        @Nullable StoredResources resources,
        @Nullable Integer minTasks,
        @Nullable Integer processesPerTask,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<String> mounts,

        @Nullable EndsWith endsWith,
        @Nullable String silenceLimit,
        @Nullable Signal stopSignal,
        @Nullable String warnBefore,
        @Nullable Signal warnSignal,
        @Nullable SignalTarget signalTo,
        @Nullable String upload,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<String> outputs,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<String> inputs,

        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean checkpoint,
        @Nullable StoredArray array,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean hold,
        @Nullable String startAfter,
        @Nullable String sealedEnv,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean apiToken,
        @Nullable String reservation,
        @Nullable Integer replicas,
        @Nullable Integer quorum,
        @Nullable Integer maxReplicas,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean adaptive,
        @Nullable String speculate) {

    static StoredJobSpec of(JobSpec spec) {
        return new StoredJobSpec(
                spec.id(),
                spec.name(),
                spec.tasks(),
                StoredCommand.of(spec.command()),
                spec.mpi(),
                spec.env(),
                spec.secrets(),
                spec.workdir(),
                spec.pool(),
                spec.queue(),
                format(spec.timeLimit()),
                DurationFormat.format(spec.gracePeriod()),
                spec.retries(),
                spec.maxAttempts(),
                spec.labels(),
                format(spec.estimate()),
                spec.priority(),
                spec.preemptible(),
                spec.deadline() == null ? null : formatDeadline(spec.deadline()),
                spec.after(),
                spec.afterAny(),
                spec.image(),
                spec.unset(),
                StoredResources.of(spec.taskResources()),
                spec.minTasks(),
                spec.processesPerTask(),
                spec.mounts(),
                spec.endsWith(),
                format(spec.silenceLimit()),
                spec.stopSignal(),
                format(spec.warnBefore()),
                spec.warnSignal(),
                spec.signalTo(),
                spec.upload(),
                spec.outputs(),
                spec.inputs(),
                spec.checkpoint(),
                spec.array() == null ? null : StoredArray.of(spec.array()),
                spec.hold(),
                spec.startAfter() == null ? null : formatDeadline(spec.startAfter()),
                spec.sealedEnv(),
                spec.apiToken(),
                spec.reservation(),
                spec.replicas(),
                spec.quorum(),
                spec.maxReplicas(),
                spec.adaptive(),
                spec.speculate());
    }

    /** Uses the constructor, which checks no rule, because a job that was accepted under other rules must still load. */
    JobSpec toSpec() {
        return new JobSpec(
                id,
                name,
                tasks,
                command.toCommand(),
                mpi,
                env,
                secrets,
                workdir,
                pool,
                queue,
                parse(timeLimit),
                DurationFormat.parse(gracePeriod),
                retries,
                maxAttempts,
                labels,
                parse(estimate),
                priority,
                preemptible,
                deadline == null ? null : parseDeadline(deadline),
                requireNonNullElse(after, List.of()),
                requireNonNullElse(afterAny, List.of()),
                image,
                requireNonNullElse(unset, List.of()),
                StoredResources.toResources(resources),
                minTasks,
                processesPerTask,
                requireNonNullElse(mounts, List.of()),
                endsWith,
                parse(silenceLimit),
                stopSignal,
                parse(warnBefore),
                warnSignal,
                signalTo,
                upload,
                requireNonNullElse(outputs, List.of()),
                requireNonNullElse(inputs, List.of()),
                checkpoint,
                array == null ? null : array.toArray(),
                hold,
                startAfter == null ? null : parseDeadline(startAfter),
                sealedEnv,
                apiToken,
                reservation,
                replicas,
                quorum,
                maxReplicas,
                adaptive,
                speculate);
    }

    private static @Nullable String format(@Nullable Duration duration) {
        return duration == null ? null : DurationFormat.format(duration);
    }

    private static @Nullable Duration parse(@Nullable String duration) {
        return duration == null ? null : DurationFormat.parse(duration);
    }

    static String formatDeadline(Deadline deadline) {
        Instant at = deadline.at();
        return at == null ? DurationFormat.format(deadline.afterSubmission()) : at.toString();
    }

    static Deadline parseDeadline(String text) {
        return text.endsWith("Z") ? Deadline.at(Instant.parse(text)) : Deadline.after(DurationFormat.parse(text));
    }
}
