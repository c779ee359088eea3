package io.muster.protocol;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that an agent needs to run one task of one attempt.
 *
 * @param hosts the gang's addresses, in rank order
 * @param timeLimitMicros 0 for no limit
 * @param mpiSecret the secret with which the ranks of an MPI job authenticate each other; null for any other job
 * @param interpreter if set, the agent writes the last item of {@code argv} to a file and runs it with this program. An
 *     agent of the first feature level ignores the field and runs {@code argv}
 * @param unset the variables that the task must not have. It is empty for an agent of the first feature level
 * @param allocation null if it is {@link Allocation#NONE}
 * @param ending null if it is {@link EndingRules#DEFAULT}
 * @param files null for a job that uses no files
 */
public record Assignment(
        String job,
        int attempt,
        int rank,
        List<String> hosts,
        int masterPort,
        List<String> argv,
        Map<String, String> env,
        Secrets secrets,
        @Nullable String workdir,
        long timeLimitMicros,
        long gracePeriodMicros,
        long outputLimit,
        @Nullable String mpiSecret,
        @Nullable List<String> interpreter,
        List<String> unset,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Allocation allocation,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable EndingRules ending,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable TaskFiles files) {

    /** A dispatcher of the first feature level sends no {@code unset}. */
    public Assignment {
        unset = requireNonNullElse(unset, List.of());
        allocation = Allocation.NONE.equals(allocation) ? null : allocation;
        ending = EndingRules.DEFAULT.equals(ending) ? null : ending;
    }

    /** Creates an assignment that unsets no variables, asks for no resources and ends in the default way. */
    public Assignment(
            String job,
            int attempt,
            int rank,
            List<String> hosts,
            int masterPort,
            List<String> argv,
            Map<String, String> env,
            Secrets secrets,
            @Nullable String workdir,
            long timeLimitMicros,
            long gracePeriodMicros,
            long outputLimit,
            @Nullable String mpiSecret,
            @Nullable List<String> interpreter) {
        this(
                job,
                attempt,
                rank,
                hosts,
                masterPort,
                argv,
                env,
                secrets,
                workdir,
                timeLimitMicros,
                gracePeriodMicros,
                outputLimit,
                mpiSecret,
                interpreter,
                List.of(),
                null,
                null,
                null);
    }

    public Allocation allocationOrNone() {
        return allocation == null ? Allocation.NONE : allocation;
    }

    public EndingRules endingOrDefault() {
        return ending == null ? EndingRules.DEFAULT : ending;
    }
}
