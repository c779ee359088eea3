package io.muster.dispatcher.loop;

import io.muster.api.InvalidInputException;
import io.muster.api.job.CancelRequest;
import io.muster.api.job.JobSpec;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Cancels many jobs before the next decision, so that none of them starts on the workers that another frees.
 *
 * @param permission throws {@link InvalidInputException} for a job that the user may not cancel
 */
public record BulkCancellation(CancelRequest request, String user, Consumer<JobSpec> permission) {
    /** Returns the refusals by id. One mistyped id must not keep the other jobs running. */
    public Map<String, InvalidInputException> applyTo(Batch batch) {
        Map<String, InvalidInputException> refusals = new LinkedHashMap<>();
        for (String id : request.ids()) {
            try {
                JobSpec job = batch.get(id);
                permission.accept(job);
                if (!request.dryRun()) {
                    batch.cancel(job, user);
                }
            } catch (InvalidInputException e) {
                refusals.put(id, e);
            }
        }
        return refusals;
    }
}
