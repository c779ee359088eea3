package io.muster.protocol;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.InvalidInputException;
import io.muster.api.job.ResourceUsage;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What an agent reports to the dispatcher in each sync call.
 *
 * @param incarnation identifies this start of the agent program; see {@link Incarnation}
 * @param freePort a port that the agent reserves for the next gang in which it is rank 0
 * @param revision the highest revision that the agent has received
 * @param task the key of the agent's current task
 * @param result how that task ended. It is repeated until the dispatcher takes the task away
 * @param hold whether the dispatcher should delay its answer until the desired state differs from this status
 * @param usage what the task has used so far. It is null once there is a result, and if it is not known
 * @param silentMicros how long ago the task last printed, or else started. It is null if that is not known
 * @param timeLimitMicros the limit that the agent enforces, or 0 for none. It is null unless a new one would count
 * @param execs the ids of the sessions of {@code muster exec} that the agent has been told of
 * @param cache null unless the dispatcher has asked for it
 */
public record AgentStatus(
        String incarnation,
        String address,
        int freePort,
        long revision,
        @Nullable String task,
        boolean stopping,
        @Nullable TaskResult result,
        boolean hold,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ResourceUsage usage,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long silentMicros,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long timeLimitMicros,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> execs,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable CacheReport cache) {
    private static final Pattern WORD = Pattern.compile("[\\w.:%-]{1,253}");
    private static final long MAX_SILENT_MICROS = Long.MAX_VALUE / 4;

    /**
     * A task can call with its worker's credential. These two fields are stored and reach other tasks, so they are
     * validated.
     */
    public AgentStatus {
        InvalidInputException.check(isWord(incarnation) && isWord(address), "the status", "is not an agent's");
        execs = execs == null ? List.of() : execs;
        cache = CacheReport.checked(cache);
        usage = ReportedUsage.checked(usage);
        silentMicros =
                silentMicros == null || silentMicros < 0 || silentMicros > MAX_SILENT_MICROS ? null : silentMicros;
    }

    /** Creates a status that says nothing of a running task's progress, as at the first feature level. */
    public AgentStatus(
            String incarnation,
            String address,
            int freePort,
            long revision,
            @Nullable String task,
            boolean stopping,
            @Nullable TaskResult result,
            boolean hold) {
        this(incarnation, address, freePort, revision, task, stopping, result, hold, null, null, null, List.of(), null);
    }

    /** Adds what concerns the worker, and not its task. */
    public AgentStatus with(List<String> ids, @Nullable CacheReport report) {
        return new AgentStatus(
                incarnation,
                address,
                freePort,
                revision,
                task,
                stopping,
                result,
                hold,
                usage,
                silentMicros,
                timeLimitMicros,
                ids,
                report);
    }

    public static boolean isWord(String text) {
        return WORD.matcher(text).matches();
    }
}
