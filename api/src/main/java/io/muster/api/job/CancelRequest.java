package io.muster.api.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The jobs to cancel in one action, by their ids or by a selection. Duplicate ids are dropped.
 *
 * @param dryRun only answer with the jobs, and cancel none
 */
public record CancelRequest(
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> ids,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable JobSelection select,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean dryRun) {
    /** One request can cancel as many jobs as one request can submit. */
    public static final int MAX_IDS = JobFile.MAX_JOBS;

    public CancelRequest {
        ids = ids.stream().distinct().toList();
        if (ids.size() > MAX_IDS) {
            throw new InvalidInputException(
                    Refusal.REQUEST_TOO_LARGE,
                    ids.size() + " ids are past the limit of 10,000 for one cancellation, so none was cancelled;"
                            + " cancel them in parts, the waiting jobs before the running ones");
        }
    }

    public CancelRequest(List<String> ids) {
        this(ids, null, false);
    }
}
