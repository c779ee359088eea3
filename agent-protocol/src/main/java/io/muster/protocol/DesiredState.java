package io.muster.protocol;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an agent should be doing. This is the dispatcher's answer to a sync call.
 *
 * @param revision the revision of the dispatcher's state. An agent ignores a lower revision than it has already seen
 * @param task the key of the task that the agent should have, or null if it should be idle
 * @param assignment the task's details, or null if the agent has them already
 * @param timeLimitMicros the task's new time limit, or 0 for none. It is null unless the agent has reported another
 * @param execs the sessions of {@code muster exec} that the agent should have
 * @param reportsCache true if the agent should put a {@link CacheReport} in its status, and otherwise null
 */
public record DesiredState(
        long revision,
        @Nullable String task,
        boolean stop,
        @Nullable Assignment assignment,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long timeLimitMicros,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<ExecOrder> execs,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Boolean reportsCache) {
    public DesiredState {
        execs = execs == null ? List.of() : execs;
    }

    public DesiredState(long revision, @Nullable String task, boolean stop, @Nullable Assignment assignment) {
        this(revision, task, stop, assignment, null, List.of());
    }

    public DesiredState(
            long revision,
            @Nullable String task,
            boolean stop,
            @Nullable Assignment assignment,
            @Nullable Long timeLimitMicros,
            List<ExecOrder> execs) {
        this(revision, task, stop, assignment, timeLimitMicros, execs, null);
    }

    public DesiredState withExecs(List<ExecOrder> orders) {
        return new DesiredState(revision, task, stop, assignment, timeLimitMicros, orders, reportsCache);
    }

    public DesiredState askingForCache() {
        return new DesiredState(revision, task, stop, assignment, timeLimitMicros, execs, true);
    }
}
