package io.muster.api.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a user did to a job.
 *
 * @param set the new values, or null if it set none
 * @param requestId that of the {@link ChangeRequest}, if it had one
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record JobChange(
        JobAction action,
        Instant at,
        String user,
        @Nullable JobUpdate set,
        @Nullable String requestId) {}
