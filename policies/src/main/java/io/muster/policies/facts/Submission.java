package io.muster.policies.facts;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.Deadline;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An accepted job.
 *
 * @param arrival the job's number in order of submission; unlike an id, it is never reused
 * @param spec the job as it is now, with its id, pool and queue filled in
 * @param submitted the same as it was accepted, which a resent job must equal
 * @param amendments null unless a user has changed the job
 * @param element set if the job is an element of an array
 */
public record Submission(
        long arrival,
        JobSpec spec,
        String user,
        long at,
        JobSpec submitted,
        @Nullable Amendments amendments,
        @Nullable Element element) {
    /** This keeps the largest event, which lists the workers of every attempt, within the size of a Kafka record. */
    public static final int MAX_TASK_ATTEMPTS = 200_000;

    private static final int MAX_ATTEMPTS = 1000;

    /**
     * Where an element belongs.
     *
     * @param array the array's id
     * @param createdAt when it became a job. It counts as submitted when its array was
     */
    public record Element(String array, long arrayArrival, int index, long createdAt) {}

    public Submission(long arrival, JobSpec spec, String user, long at) {
        this(arrival, spec, user, at, spec, null, null);
    }

    /** When it became a job, which for an element may be long after {@link #at}. */
    public long createdAt() {
        return element == null ? at : element.createdAt();
    }

    /** An array never runs itself; its {@link Elements} do. */
    public boolean isArray() {
        return spec.array() != null;
    }

    public String id() {
        return requireNonNull(spec.id());
    }

    public String pool() {
        return requireNonNull(spec.pool());
    }

    public String queue() {
        return requireNonNull(spec.queue());
    }

    /** The job's deadline, or {@link Micros#NEVER}. A deadline that is a duration counts afresh from a retry. */
    public long dueAt() {
        Deadline deadline = spec.deadline();
        return deadline == null
                ? Micros.NEVER
                : deadline.dueAt(amendments == null ? at : amendments.run().beganAt());
    }

    /** The time before which the job may not start. Without a {@code startAfter} it is the submission. */
    public long startsAfter() {
        Deadline start = spec.startAfter();
        return start == null ? at : Math.max(at, start.dueAt(at));
    }

    /** The time from which the job counts as waiting. It leaves out the time in which its user kept it back. */
    public long waitsFrom() {
        return amendments == null ? startsAfter() : amendments.run().waitsFrom();
    }

    /** How many attempts came before a user last retried the job. */
    public int earlierAttempts() {
        return amendments == null ? 0 : amendments.run().earlierAttempts();
    }

    /** How many attempts do not count toward {@code maxAttempts}: those before a retry, and those that were requeued. */
    public int uncountedAttempts() {
        return amendments == null ? 0 : earlierAttempts() + amendments.run().requeues();
    }

    /** The highest number that an attempt may have. Retries and requeues raise it, within the limits of size. */
    public int lastAllowedAttempt() {
        int uncounted = uncountedAttempts();
        return uncounted == 0 ? spec.maxAttempts() : Math.min(uncounted + spec.maxAttempts(), mostAttempts());
    }

    /** The most attempts that the job's record has room for, copies included. */
    int mostAttempts() {
        return Math.min(MAX_ATTEMPTS, MAX_TASK_ATTEMPTS / spec.tasks());
    }

    /** The latest changes by users, oldest first. */
    public List<JobChange> changes() {
        return amendments == null ? List.of() : amendments.history();
    }

    public Submission with(Amendments amended) {
        return new Submission(arrival, amended.applyTo(submitted), user, at, submitted, amended, element);
    }

    /** A forgotten element becomes a job once more when it is retried. */
    public Submission createdAgainAt(long now) {
        Element earlier = requireNonNull(element);
        Element again = new Element(earlier.array(), earlier.arrayArrival(), earlier.index(), now);
        return new Submission(arrival, spec, user, at, submitted, amendments, again);
    }

    /** The submission before any user changed it. */
    public Submission original() {
        return amendments == null ? this : new Submission(arrival, submitted, user, at, submitted, null, element);
    }

    long heldSince() {
        if (amendments != null) {
            return amendments.heldSince();
        }
        return spec.hold() ? at : Micros.NEVER;
    }

    Amendments.Run run() {
        return amendments == null ? new Amendments.Run(at, 0, startsAfter(), 0, 0) : amendments.run();
    }
}
