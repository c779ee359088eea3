package io.muster.api.pool;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.job.Resources;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The record of a machine that has joined a pool.
 *
 * @param workers the ids of the workers that it provides now
 * @param failures how often it vanished, fell silent or could not launch tasks
 * @param availability the fraction of the time since it first joined in which it was ready
 * @param restsUntil when it may join again; set only while it rests, after several failures in a row or
 *     after being outvoted
 * @param agentLevel the lowest feature level among the agents that it runs now
 * @param hardware what its present workers have together, if they have said
 * @param reputation set once one of its replicas has been compared with others
 */
public record MachineView(
        String name,
        String pool,
        List<String> workers,
        Instant firstJoinedAt,
        int failures,
        double availability,
        @Nullable Instant restsUntil,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer agentLevel,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Resources hardware,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ReputationView reputation) {

    /** The constructor of release 0.1.0, kept so that programs compiled against it still link. */
    public MachineView(
            String name,
            String pool,
            List<String> workers,
            Instant firstJoinedAt,
            int failures,
            double availability,
            @Nullable Instant restsUntil) {
        this(name, pool, workers, firstJoinedAt, failures, availability, restsUntil, null, null, null);
    }
}
