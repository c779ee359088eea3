package io.muster.dispatcher.loop;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobState;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Stops the attempt of a running job, or those of an array's running elements, so that they run again. The order to
 * stop and the entry in the job's changes share a commit, so no take-over finds one without the other.
 */
record Requeue(JobChange change, boolean isDryRun, ChangeRules rules, Batch batch) {
    /**
     * Returns whether anything changed. The job must not have ended.
     *
     * @param refused gets the elements of an array that cannot be requeued
     */
    boolean applyTo(JobRecord job, Map<String, InvalidInputException> refused) {
        if (job.spec().maxAttempts() == 1) {
            throw new InvalidInputException(
                    Refusal.WRONG_STATE,
                    "job " + job.id() + " has maxAttempts: 1, so it must not run twice and cannot be requeued");
        }
        if (job.submission().isArray()) {
            return applyToArray(job, refused);
        }
        if (isStoppingFor(Outcome.Reason.CANCELLED, job)) {
            throw beingCancelled(job);
        }
        if (job.state() == JobState.RUNNING && job.winner().isPresent()) {
            throw new InvalidInputException(
                    Refusal.WRONG_STATE,
                    "job " + job.id() + " has its result, and only its other attempts are still stopping;"
                            + " retry it once it has ended");
        }
        if (!needsStopping(job)) {
            return false;
        }
        amend(List.of(requeued(job)));
        return true;
    }

    private boolean applyToArray(JobRecord array, Map<String, InvalidInputException> refused) {
        if (rules.jobs().progressOf(array).summary().stop() != null) {
            throw beingCancelled(array);
        }
        List<JobRecord> elements = new ArrayList<>();
        int listed = 0;
        for (JobRecord element : batch.amender().activeElementsOf(array.id())) {
            try {
                if (needsStopping(element)) {
                    elements.add(requeued(element));
                }
            } catch (InvalidInputException e) {
                if (listed++ < ArrayChanges.MAX_LISTED_REFUSALS) {
                    refused.put(element.id(), e);
                }
            }
        }
        if (elements.isEmpty()) {
            return false;
        }
        // The array notes the change too, so that a request that is sent again stops no later attempt.
        amend(List.of(array.after(change)));
        amend(elements);
        batch.keepInOneCommit();
        return true;
    }

    private JobRecord requeued(JobRecord running) {
        JobRecord changed = running.after(change);
        ChangeRules.checkHasAttemptLeft(changed);
        return changed;
    }

    private void amend(List<JobRecord> changed) {
        if (!isDryRun) {
            changed.forEach(batch::amend);
        }
    }

    private static boolean needsStopping(JobRecord job) {
        return job.state() == JobState.RUNNING
                && job.winner().isEmpty()
                && !isStoppingFor(Outcome.Reason.REQUEUED, job)
                && !isStoppingFor(Outcome.Reason.CANCELLED, job);
    }

    private static boolean isStoppingFor(Outcome.Reason reason, JobRecord job) {
        Outcome outcome = job.state() == JobState.RUNNING ? job.lastAttempt().outcome() : null;
        return outcome != null && outcome.reason() == reason;
    }

    private static InvalidInputException beingCancelled(JobRecord job) {
        return new InvalidInputException(
                Refusal.WRONG_STATE,
                "job " + job.id() + " is being cancelled, so it cannot be requeued; retry it once it has ended");
    }
}
