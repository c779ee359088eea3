package io.muster.api.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job as HTTP and events show it.
 *
 * @param reason a code for the detail of {@code state}; later releases may add codes
 * @param startedAt the start of the first attempt
 * @param expectedStartAt of a queued job's next attempt; only where a job is read, and as far as estimates tell
 * @param dueAt its deadline, as a time
 * @param busySeconds the worker-seconds that its attempts held
 */
public record JobView(
        String id,
        JobState state,
        String reason,
        String message,
        @Nullable Integer exitCode,
        @Nullable Integer failedRank,
        String user,
        JobSpec spec,
        Instant submittedAt,
        @Nullable Instant startedAt,
        @Nullable Instant endedAt,
        List<AttemptView> attempts,
        double busySeconds,
        BigDecimal busyCost,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant expectedStartAt,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant dueAt) {}
