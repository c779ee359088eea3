package io.muster.api.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The jobs to update, hold, release or retry in one action. Duplicate ids are dropped. Only an update and a retry take
 * the three fields of a {@link JobUpdate}.
 *
 * @param requestId any name that the sender makes up. A job is changed only once under one name, so a request whose
 *     answer was lost can be sent again
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ChangeRequest(
        List<String> ids,
        @Nullable Integer priority,
        @Nullable String timeLimit,
        @Nullable String deadline,
        @Nullable String requestId) {
    public static final int MAX_IDS = CancelRequest.MAX_IDS;

    public ChangeRequest {
        ids = ids.stream().distinct().toList();
        if (ids.size() > MAX_IDS) {
            throw new InvalidInputException(
                    Refusal.REQUEST_TOO_LARGE,
                    ids.size() + " ids are past the limit of 10,000 for one request, so no job was changed");
        }
    }

    public static ChangeRequest of(List<String> ids, JobUpdate update, @Nullable String requestId) {
        return new ChangeRequest(ids, update.priority(), update.timeLimit(), update.deadline(), requestId);
    }

    public JobUpdate update() {
        return new JobUpdate(priority, timeLimit, deadline);
    }
}
