package io.muster.dispatcher.loop;

import io.muster.api.Durations;
import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Refusal;
import io.muster.api.job.JobState;
import io.muster.dispatcher.admission.Admission;
import io.muster.policies.JobAmender;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;

/** Refuses the updates and retries that cannot be honoured. Each method throws {@link InvalidInputException} to do so. */
record ChangeRules(Admission admission, JobAmender amender, LatestJobs jobs, long now) {
    void checkUpdate(JobRecord before, JobRecord after) {
        admit(after);
        boolean limitChanges =
                !Objects.equals(before.spec().timeLimit(), after.spec().timeLimit());
        if (limitChanges && before.state() == JobState.RUNNING) {
            checkLimitReachesAgents(before);
        }
        if (limitChanges || before.submission().dueAt() != after.submission().dueAt()) {
            checkDeadline(after);
        }
    }

    void checkRetry(JobRecord before, JobRecord after) {
        checkDependencies(before);
        checkRetryOfElement(after);
    }

    /** An element's dependencies are those of its array. */
    void checkRetryOfElement(JobRecord after) {
        admit(after);
        checkHasAttemptLeft(after);
        checkDeadline(after);
    }

    static void checkHasAttemptLeft(JobRecord after) {
        if (after.attempts().size() >= after.lastAllowedAttempt()) {
            throw new InvalidInputException(
                    Refusal.TOO_LARGE,
                    "job " + after.id() + " has had " + after.attempts().size()
                            + " attempts, and a job may have 1,000, with 200,000 tasks in all; submit it under a new id");
        }
    }

    private void admit(JobRecord job) {
        try {
            admission.admit(job.spec(), job::id, job.submission().queue());
        } catch (InvalidInputException e) {
            throw e.at("job " + job.id());
        }
    }

    private void checkDeadline(JobRecord job) {
        amender.deadlineRefusal(job).ifPresent(objection -> {
            throw new InvalidInputException(Refusal.DEADLINE, objection);
        });
    }

    private void checkLimitReachesAgents(JobRecord job) {
        AttemptRecord attempt = job.lastAttempt();
        if (attempt.outcome() != null) {
            // The attempt is stopping anyway, so the new limit is for the next one.
            return;
        }
        Duration limit = job.spec().timeLimit();
        if (limit != null && now - attempt.startedAt() >= Micros.of(limit)) {
            throw new InvalidInputException(
                    Refusal.WRONG_STATE,
                    "job " + job.id() + " has reached its time limit of " + Durations.format(limit)
                            + ", and its tasks are being stopped; a retry can give it a longer one");
        }
        amender.workerWithOldAgent(job).ifPresent(worker -> {
            throw new InvalidInputException(
                    Refusal.UNSUPPORTED,
                    "job " + job.id() + " runs on worker " + worker
                            + ", whose agent is of an older release and cannot learn a new time limit");
        });
    }

    private void checkDependencies(JobRecord job) {
        failedDependencyOf(job).ifPresent(failed -> {
            JobRecord first = firstCauseOf(failed);
            throw new InvalidInputException(
                    Refusal.WRONG_STATE,
                    "job " + job.id() + " depends on job " + failed.id() + ", which "
                            + (failed.state() == JobState.FAILED ? "failed" : "was cancelled") + "; retry job "
                            + first.id() + ", which also queues the jobs that it cancelled");
        });
        // Only a job that has started proves that its forgotten dependencies succeeded.
        boolean hasStarted =
                job.submission().isArray() ? jobs.progressOf(job).summary().hasStarted() : !job.isNew();
        for (String id : job.spec().after()) {
            if (!hasStarted && dependency(job, id).isEmpty()) {
                throw new InvalidInputException(
                        Refusal.UNKNOWN_DEPENDENCY,
                        "job " + job.id() + " depends on job " + id
                                + ", which is forgotten and may have failed; submit both again");
            }
        }
    }

    private JobRecord firstCauseOf(JobRecord failed) {
        JobRecord cause = failed;
        for (Optional<JobRecord> earlier = failedDependencyOf(cause);
                earlier.isPresent();
                earlier = failedDependencyOf(cause)) {
            cause = earlier.get();
        }
        return cause;
    }

    private Optional<JobRecord> failedDependencyOf(JobRecord job) {
        return job.spec().after().stream()
                .flatMap(id -> dependency(job, id).stream())
                .filter(other -> other.state().isFinal() && other.state() != JobState.SUCCEEDED)
                .findFirst();
    }

    /** A later job may have taken the id of a dependency that was forgotten. */
    private Optional<JobRecord> dependency(JobRecord job, String id) {
        return jobs.find(id)
                .filter(other -> other.submission().arrival() < job.submission().arrival());
    }
}
