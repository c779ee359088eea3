package io.muster.policies.pool;

import io.muster.policies.facts.Outcome;
import io.muster.policies.model.Job;
import io.muster.policies.model.Worker;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Decides when to give up on the jobs whose own image cannot be pulled, or cannot run the agent. Such jobs would
 * otherwise wait for ever, and every try is billed.
 *
 * <p>The pool's own image is the operator's to mend, so its jobs go on waiting. So do those whose image works on other
 * workers of the same kind.
 */
final class UnusableImages {
    private static final int TRIES = 3;

    /** The pauses between this many tries add up to more than eight minutes, which outlasts a brief outage of a registry. */
    private static final int TRIES_IF_CAUSE_MAY_PASS = 10;

    /** A shell exits with this for a command that cannot be run. */
    private static final int CANNOT_RUN_CODE = 126;

    private UnusableImages() {}

    /** Counts a worker's failure against the waiting jobs that it was for, and returns those that must now fail. */
    static Map<Job, Outcome> count(
            PoolContext pool, Collection<Job> waiting, Worker worker, String cause, boolean mayPass) {
        Map<Job, Outcome> failures = new LinkedHashMap<>();
        String image = worker.kind().image();
        if (image == null || pool.workers().of(worker.kind()).ready().size() > 0) {
            return failures;
        }
        long requestedAt = worker.record().requestedAt();
        for (Job job : waiting) {
            if (job.kind().equals(worker.kind()) && job.waitingSince() <= requestedAt) {
                int tries = job.nextStart()
                        .countImageFailure(requestedAt, pool.context().now());
                if (tries >= (mayPass ? TRIES_IF_CAUSE_MAY_PASS : TRIES)) {
                    String message = "could not start: image " + image + " failed in " + tries + " tries: " + cause;
                    failures.put(job, new Outcome(Outcome.Reason.TASK_FAILED, message, CANNOT_RUN_CODE, null));
                }
            }
        }
        return failures;
    }
}
