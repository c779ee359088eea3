package io.muster.api.job;

import java.util.List;

/**
 * The answer to a {@link ChangeRequest}.
 *
 * @param items the jobs that were changed or needed no change, in the order of the request
 * @param unchanged the ids of those that needed none
 * @param refused the ids that were left alone; they do not keep the others from being changed
 * @param dependants the ids of the further jobs that a retry has queued, because a retried job had cancelled them
 * @param dependantsLeft such jobs that stay cancelled, and why. At most the first 1,000 are listed
 */
public record ChangeResult(
        List<JobView> items,
        List<String> unchanged,
        List<CancelResult.RefusedId> refused,
        List<String> dependants,
        List<CancelResult.RefusedId> dependantsLeft) {}
