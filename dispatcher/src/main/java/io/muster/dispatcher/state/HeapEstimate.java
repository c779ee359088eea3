package io.muster.dispatcher.state;

import io.muster.api.job.JobArray;
import io.muster.api.job.JobChange;
import io.muster.api.job.JobSpec;
import io.muster.policies.facts.AttemptRecord;
import io.muster.policies.facts.JobRecord;
import io.muster.policies.facts.TaskPlacement;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Estimates how many bytes of heap a job takes, for the limits on memory and on the size of a commit. */
public final class HeapEstimate {
    static final int PLACEMENT_BYTES = 100;

    private static final int USAGE_BYTES = 88;
    private static final int JOB_BYTES = 1000;
    private static final int TEXT_BYTES = 64;
    private static final int AMENDED_JOB_BYTES = 400;
    private static final int CHANGE_BYTES = 200;

    private HeapEstimate() {}

    /** Every job has a short id, pool and queue, so {@link #JOB_BYTES} includes them. */
    public static long of(JobSpec spec) {
        return JOB_BYTES
                + (long) PLACEMENT_BYTES * spec.tasks()
                + ofEach(spec.name(), spec.workdir(), spec.image(), spec.upload(), spec.sealedEnv())
                + ofEach(
                        spec.reservation(),
                        spec.speculate(),
                        spec.array(),
                        spec.command().argv())
                + ofEach(spec.env(), spec.labels(), spec.secrets(), spec.unset(), spec.mounts())
                + ofEach(spec.after(), spec.afterAny(), spec.inputs(), spec.outputs());
    }

    private static long ofEach(@Nullable Object... values) {
        long bytes = 0;
        for (Object value : values) {
            bytes += ofText(value);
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

    /** Counts the strings in a string, collection, map or array. Any other value counts as 0. */
    public static long ofText(@Nullable Object value) {
        if (value instanceof String text) {
            return text.isEmpty() ? 0 : TEXT_BYTES + text.length();
        } else if (value instanceof JobArray array) {
            return (long) TEXT_BYTES
                            * (array.indexes().rangeCount() + array.parameters().size())
                    + ofText(array.parameters());
        } else if (value instanceof Map<?, ?> map) {
            return map.isEmpty() ? 0 : ofText(map.keySet()) + ofText(map.values());
        }
        long bytes = 0;
        if (value instanceof Collection<?> elements && !elements.isEmpty()) {
            for (Object element : elements) {
                bytes += ofText(element);
            }
        }
        return bytes;
    }
}
