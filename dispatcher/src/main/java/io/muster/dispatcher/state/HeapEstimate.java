package io.muster.dispatcher.state;

import io.muster.api.job.JobArray;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobCommand;
import io.muster.api.job.JobSpec;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.TaskPlacement;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Estimates how many bytes of heap a job takes, for the limits on memory and on the size of a commit. */
public final class HeapEstimate {
    static final int PLACEMENT_BYTES = 100;

    private static final int USAGE_BYTES = 88;
    private static final int JOB_BYTES = 1000;
    private static final int TEXT_BYTES = 64;
    private static final int AMENDED_JOB_BYTES = 400;
    private static final int CHANGE_BYTES = 200;

    /** Every job has these short fields, so {@link #JOB_BYTES} includes them. */
    private static final Set<String> FIXED_FIELDS = Set.of("id", "pool", "queue");

    /** The fields are found by reflection, so that the text of a new one is counted without a change here. */
    private static final List<Method> VARIABLE_FIELDS = Stream.of(JobSpec.class.getRecordComponents())
            .filter(field -> !field.getType().isPrimitive() && !FIXED_FIELDS.contains(field.getName()))
            .map(RecordComponent::getAccessor)
            .toList();

    private HeapEstimate() {}

    public static long of(JobSpec spec) {
        long bytes = JOB_BYTES + (long) PLACEMENT_BYTES * spec.tasks();
        try {
            for (Method field : VARIABLE_FIELDS) {
                bytes += ofText(field.invoke(spec));
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
        return bytes;
    }

    /** Estimates a job with its attempts and changes. */
    public static long of(JobRecord job) {
        long bytes = of(job.spec()) + ofChanges(job.submission().changes());
        for (AttemptRecord attempt : job.attempts()) {
            bytes += ofUsage(attempt)
                    + (long) PLACEMENT_BYTES * attempt.placements().size();
        }
        return bytes;
    }

    public static long ofChanges(List<JobChange> changes) {
        long bytes = changes.isEmpty() ? 0 : AMENDED_JOB_BYTES;
        for (JobChange change : changes) {
            bytes += CHANGE_BYTES + ofText(change.user()) + ofText(change.requestId());
        }
        return bytes;
    }

    /** Estimates what the attempt's usage adds. Only an attempt that has ended has any. */
    public static long ofUsage(AttemptRecord attempt) {
        long bytes = 0;
        for (TaskPlacement placement : attempt.placements()) {
            bytes += placement.usage() == null ? 0 : USAGE_BYTES;
        }
        return bytes;
    }

    /** Counts the strings in a string, collection, map, command or array. Any other value counts as 0. */
    public static long ofText(@Nullable Object value) {
        if (value instanceof String text) {
            return text.isEmpty() ? 0 : TEXT_BYTES + text.length();
        } else if (value instanceof JobCommand command) {
            return ofText(command.argv());
        } else if (value instanceof JobArray array) {
            return (long) TEXT_BYTES
                            * (array.indexes().rangeCount() + array.parameters().size())
                    + ofText(array.parameters());
        } else if (value instanceof Map<?, ?> map) {
            return map.isEmpty() ? 0 : ofText(map.keySet()) + ofText(map.values());
        }
        long bytes = 0;
        if (value instanceof Collection<?> elements) {
            for (Object element : elements) {
                bytes += ofText(element);
            }
        }
        return bytes;
    }
}
