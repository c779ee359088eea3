package io.muster.policies.status;

import io.muster.api.Text;
import io.muster.api.job.JobSpec;
import io.muster.policies.facts.Submission;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Explains the wait of the jobs from which advance reservations keep workers.
 *
 * @param ahead by job id, describes the window that the job would run into
 * @param present describes the window whose workers are kept from other queues now, if there is one
 * @param idle how many of the pool's workers are not busy, or could be leased
 */
public record ReservedWaits(
        GroupStatus.Explainer others,
        Map<String, String> ahead,
        @Nullable String present,
        int idle) implements GroupStatus.Explainer {
    /** Says why a window keeps the job waiting, and what its user can do. */
    public static String describe(JobSpec job, String window, boolean hasBegun) {
        String needs = "needs " + Text.count(job.fewestTasks(), "worker") + ", but " + window;
        if (hasBegun) {
            return needs;
        }
        if (job.preemptible()) {
            return needs + ", and the job would be stopped at once";
        }
        if (job.timeLimit() == null && job.estimate() == null) {
            return needs + "; give the job a timeLimit, so that it can run before then";
        }
        return needs + ", and by its " + (job.timeLimit() == null ? "corrected estimate" : "timeLimit")
                + " and gracePeriod the job would not be gone by then";
    }

    /** Says why no gap between the windows will ever do for the job, and what its user can do. */
    public static String describeLackOfGap(String id, JobSpec job, String window) {
        String never = "needs " + Text.count(job.fewestTasks(), "worker") + ", but " + window
                + "; the job can never start while the windows repeat, because ";
        if (job.preemptible()) {
            return never + "it would be stopped at once in every gap between them";
        }
        String cause = job.timeLimit() == null && job.estimate() == null
                ? "it has no timeLimit or estimate"
                : "by its " + (job.timeLimit() == null ? "corrected estimate" : "timeLimit")
                        + " and gracePeriod it is too long for every gap";
        return never + cause + "; give the job a timeLimit that fits between them, with 'muster update " + id
                + " --time-limit TIME'";
    }

    @Override
    public PoolStatus.Wait explain(GroupStatus group, Submission job, PendingStatus pending, Predicate<String> isBusy) {
        PoolStatus.Wait wait = others.explain(group, job, pending, isBusy);
        String window = ahead.get(job.id());
        if (window != null) {
            return new PoolStatus.Wait(PoolStatus.Reason.RESERVED, describe(job.spec(), window, false));
        }
        boolean isBlocked =
                wait.reason() == PoolStatus.Reason.WORKERS_BUSY || wait.reason() == PoolStatus.Reason.OTHERS_FIRST;
        return present != null && isBlocked && job.spec().fewestTasks() <= idle
                ? new PoolStatus.Wait(PoolStatus.Reason.RESERVED, wait.message() + "; " + present)
                : wait;
    }
}
