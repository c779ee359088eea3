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
                + ofText(spec.name())
                + ofText(spec.workdir())
                + ofText(spec.image())
                + ofText(spec.upload())
                + ofText(spec.sealedEnv())
                + ofText(spec.reservation())
                + ofText(spec.speculate())
                + ofArray(spec.array())
                + ofText(spec.command().argv())
                + ofText(spec.env())
                + ofText(spec.labels())
                + ofText(spec.secrets())
                + ofText(spec.unset())
                + ofText(spec.mounts())
                + ofText(spec.after())
                + ofText(spec.afterAny())
                + ofText(spec.inputs())
                + ofText(spec.outputs());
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

    public static long ofText(@Nullable String text) {
        return text == null || text.isEmpty() ? 0 : TEXT_BYTES + text.length();
    }

    public static long ofText(Map<String, String> texts) {
        return texts.isEmpty() ? 0 : ofText(texts.keySet()) + ofText(texts.values());
    }

    public static long ofText(Collection<String> texts) {
        long bytes = 0;
        if (!texts.isEmpty()) {
            for (String text : texts) {
                bytes += ofText(text);
            }
        }
        return bytes;
    }

    private static long ofArray(@Nullable JobArray array) {
        if (array == null) {
            return 0;
        }
        return (long) TEXT_BYTES
                        * (array.indexes().rangeCount() + array.parameters().size())
                + array.parameters().stream().mapToLong(HeapEstimate::ofText).sum();
    }
}
