package io.muster.api.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.Durations;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * New values for the fields of a job that can change. A null leaves its field as it is.
 *
 * @param timeLimit a duration, or {@link #NO_LIMIT}
 * @param deadline a time, a duration from now, or {@link #NO_LIMIT}
 * @param arrayLimit the most elements of an array that may run at once, or {@link #NO_LIMIT}
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record JobUpdate(
        @Nullable Integer priority,
        @Nullable String timeLimit,
        @Nullable String deadline,
        @Nullable String arrayLimit) {
    /** The value that removes a time limit or a deadline. */
    public static final String NO_LIMIT = "none";

    public static final JobUpdate NOTHING = new JobUpdate(null, null, null);

    public JobUpdate(@Nullable Integer priority, @Nullable String timeLimit, @Nullable String deadline) {
        this(priority, timeLimit, deadline, null);
    }

    /** Returns the job with these values. It does not validate the result. */
    public JobSpec applyTo(JobSpec job) {
        JobSpec.Builder changed = job.toBuilder();
        if (priority != null) {
            changed.priority(priority);
        }
        if (timeLimit != null) {
            changed.timeLimit(timeLimit.equals(NO_LIMIT) ? null : Durations.parse(timeLimit));
        }
        if (deadline != null) {
            changed.deadline(deadline.equals(NO_LIMIT) ? null : Deadline.parse(deadline));
        }
        if (arrayLimit != null && job.array() != null) {
            changed.array(job.array().withLimit(arrayLimit.equals(NO_LIMIT) ? null : Integer.valueOf(arrayLimit)));
        }
        return changed.buildUnchecked();
    }

    /** Turns a deadline that is a duration into a time. */
    public JobUpdate madeAt(Instant now) {
        Deadline due = deadline == null || deadline.equals(NO_LIMIT) ? null : Deadline.parse(deadline);
        return due == null || due.at() != null
                ? this
                : new JobUpdate(
                        priority,
                        timeLimit,
                        Deadline.at(now.plus(due.afterSubmission())).toString(),
                        arrayLimit);
    }

    /** Lists the new values, as in {@code priority 5, timeLimit 2h}. */
    public String describe() {
        List<String> values = new ArrayList<>();
        if (priority != null) {
            values.add("priority " + priority);
        }
        if (timeLimit != null) {
            values.add("timeLimit " + timeLimit);
        }
        if (deadline != null) {
            values.add("deadline " + deadline);
        }
        if (arrayLimit != null) {
            values.add("arrayLimit " + arrayLimit);
        }
        return String.join(", ", values);
    }
}
