package io.muster.api.job;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A value for each field of a job that is being built: the one that was set, or else that of the job that is copied, or
 * else the default. It uses arrays and not a map, because the simulator builds millions of jobs.
 */
final class JobValues {
    private static final int DEFAULT_MAX_ATTEMPTS = 10;
    private static final int FIELD_COUNT = JobField.all().size();

    private final @Nullable JobSpec copied;
    private final @Nullable Object[] byIndex = new Object[FIELD_COUNT];
    private final boolean[] isSet = new boolean[FIELD_COUNT];

    private JobValues(@Nullable JobSpec copied) {
        this.copied = copied;
    }

    static JobValues defaults() {
        return new JobValues(null);
    }

    static JobValues of(JobSpec job) {
        return new JobValues(job);
    }

    <T> void set(JobField<T> field, @Nullable T value) {
        byIndex[field.index()] = value;
        isSet[field.index()] = true;
    }

    @SuppressWarnings("unchecked") // A field's slot only ever holds that field's type.
    <T> @Nullable T get(JobField<T> field) {
        return isSet[field.index()] ? (T) byIndex[field.index()] : unchanged(field);
    }

    private <T> @Nullable T unchanged(JobField<T> field) {
        return copied == null ? field.defaultValue() : field.valueIn(copied);
    }

    <T> T require(JobField<T> field) {
        return Objects.requireNonNull(get(field), field.name());
    }

    JobSpec toSpec() {
        // The default limit always leaves room for the retries that were asked for.
        int maxAttempts = Objects.requireNonNullElse(
                get(JobField.MAX_ATTEMPTS), Math.max(DEFAULT_MAX_ATTEMPTS, require(JobField.RETRIES) + 1));
        return new JobSpec(
                get(JobField.ID),
                get(JobField.NAME),
                require(JobField.TASKS),
                require(JobField.COMMAND),
                require(JobField.MPI),
                require(JobField.ENV),
                require(JobField.SECRETS),
                get(JobField.WORKDIR),
                get(JobField.POOL),
                get(JobField.QUEUE),
                get(JobField.TIME_LIMIT),
                require(JobField.GRACE_PERIOD),
                require(JobField.RETRIES),
                maxAttempts,
                require(JobField.LABELS),
                get(JobField.ESTIMATE),
                require(JobField.PRIORITY),
                require(JobField.PREEMPTIBLE),
                get(JobField.DEADLINE),
                require(JobField.AFTER),
                require(JobField.AFTER_ANY),
                get(JobField.IMAGE),
                require(JobField.UNSET),
                get(JobField.RESOURCES),
                get(JobField.MIN_TASKS),
                get(JobField.PROCESSES_PER_TASK),
                require(JobField.MOUNTS),
                get(JobField.ENDS_WITH),
                get(JobField.SILENCE_LIMIT),
                get(JobField.STOP_SIGNAL),
                get(JobField.WARN_BEFORE),
                get(JobField.WARN_SIGNAL),
                get(JobField.SIGNAL_TO),
                get(JobField.UPLOAD),
                require(JobField.OUTPUTS),
                require(JobField.INPUTS),
                require(JobField.CHECKPOINT),
                get(JobField.ARRAY),
                require(JobField.HOLD),
                get(JobField.START_AFTER),
                get(JobField.SEALED_ENV),
                require(JobField.API_TOKEN),
                get(JobField.RESERVATION),
                get(JobField.REPLICAS),
                get(JobField.QUORUM),
                get(JobField.MAX_REPLICAS),
                require(JobField.ADAPTIVE),
                get(JobField.SPECULATE));
    }
}
