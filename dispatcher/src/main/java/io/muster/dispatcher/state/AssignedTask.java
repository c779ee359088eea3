package io.muster.dispatcher.state;

import io.muster.api.Micros;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.Submission;
import java.time.Duration;

/** The task that is assigned to a worker: one rank of a job's running attempt. */
public record AssignedTask(JobRecord job, AttemptRecord attempt, int rank) {
    public AssignedTask(JobRecord job, int rank) {
        this(job, job.lastAttempt(), rank);
    }

    /** A key that is unique among all tasks of all attempts, even if the job's id is used again. */
    public String key() {
        return keyPrefix(job.submission(), attempt.number()) + rank;
    }

    /** The job's present time limit, or 0 for none. */
    public long timeLimitMicros() {
        Duration limit = job.spec().timeLimit();
        return limit == null ? 0 : Micros.of(limit);
    }

    public boolean mustStop() {
        return attempt.outcome() != null;
    }

    /**
     * The prefix of the keys of one attempt's tasks. The rank follows it. A forgotten element that is retried has its old
     * arrival number and counts its attempts from 1 again, so an agent could otherwise answer with its earlier result.
     */
    public static String keyPrefix(Submission job, int attempt) {
        return job.arrival() + (job.element() == null ? "" : "-" + job.createdAt()) + "." + attempt + ".";
    }
}
