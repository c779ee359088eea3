package io.muster.policies.facts;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobSpec;

/**
 * An accepted job.
 *
 * @param arrival its place among all jobs; never reused, unlike an id
 * @param spec with id, pool and queue filled in
 */
public record Submission(long arrival, JobSpec spec, String user, long at) {
    public String id() {
        return requireNonNull(spec.id());
    }

    public String pool() {
        return requireNonNull(spec.pool());
    }

    public String queue() {
        return requireNonNull(spec.queue());
    }

    /** Its deadline, which may be never. */
    public long dueAt() {
        Deadline deadline = spec.deadline();
        return deadline == null ? Micros.NEVER : deadline.dueAt(at);
    }
}
