package io.muster.api.job;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run of a gang. The fields that describe its end are null while it runs.
 *
 * @param workers the workers' ids, in rank order
 * @param routedBecause why the job's route chose this pool
 * @param tasks its width, which for an elastic job may be less than the job's {@code tasks}
 * @param shape the shape of its workers, in a pool that lists shapes
 * @param resources what each task held: all that its shape has, or else what it asked for
 * @param usage the times of all its ranks added up, and the highest peak of any one rank
 * @param usageByRank null for a rank that was not measured. It is set only when one job is read over HTTP, and only for
 *     the latest attempts that have at most 20,000 tasks together
 * @param hosts the tasks' addresses in rank order, as in {@code MUSTER_HOSTS}. It is empty in events
 * @param copy the number of the speculative copy or replica, if it is one
 * @param won whether it is a copy whose result is the job's
 * @param replica set if the job has replicas
 */
public record AttemptView(
        int number,
        String pool,
        List<String> workers,
        Instant startedAt,
        @Nullable Instant endedAt,
        @Nullable String reason,
        @Nullable String message,
        @Nullable Integer exitCode,
        @Nullable Integer failedRank,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String routedBecause,
        int tasks,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String shape,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Resources resources,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ResourceUsage usage,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<@Nullable ResourceUsage> usageByRank,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> hosts,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer copy,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean won,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ReplicaView replica) {
    /** Release 0.1.0 does not send {@code tasks}. {@code hosts} is null when it is read from JSON that omits it. */
    public AttemptView {
        tasks = tasks == 0 ? workers.size() : tasks;
        hosts = requireNonNullElse(hosts, List.of());
    }

    /** The constructor of release 0.1.0, kept so that programs compiled against it still link. */
    public AttemptView(
            int number,
            String pool,
            List<String> workers,
            Instant startedAt,
            @Nullable Instant endedAt,
            @Nullable String reason,
            @Nullable String message,
            @Nullable Integer exitCode,
            @Nullable Integer failedRank,
            @Nullable String routedBecause) {
        this(
                number,
                pool,
                workers,
                startedAt,
                endedAt,
                reason,
                message,
                exitCode,
                failedRank,
                routedBecause,
                workers.size(),
                null,
                null,
                null,
                null,
                List.of(),
                null,
                false,
                null);
    }
}
