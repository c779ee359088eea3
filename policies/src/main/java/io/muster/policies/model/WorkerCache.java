package io.muster.policies.model;

import io.muster.protocol.CacheReport;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** What a worker's agent last said of its cache of files. It is not stored, because agents repeat it to a new leader. */
public final class WorkerCache {
    /** That of a worker whose agent has said nothing, perhaps because it is too old. */
    public static final WorkerCache UNKNOWN = new WorkerCache(new CacheReport(-1, "", 0));

    private static final int MAX_ANSWERS = 256;

    private final long version;
    private final int[] parts;
    private final long bytesPerSecond;
    /** Each decision asks again about the same few sets of files, which may have thousands of parts. */
    private final Map<JobFiles, Long> answers = new HashMap<>();

    public WorkerCache(CacheReport report) {
        version = report.version();
        parts = CacheReport.fingerprintsOf(report);
        bytesPerSecond = report.bytesPerSecond();
        Arrays.sort(parts);
    }

    public long version() {
        return version;
    }

    public boolean isEmpty() {
        return parts.length == 0;
    }

    /** How fast the worker fetches files, or 0 if that has not been measured. */
    public long bytesPerSecond() {
        return bytesPerSecond;
    }

    /** How many bytes of these files the worker would have to fetch. */
    public long missing(JobFiles files) {
        if (isEmpty() || files.bytes() == 0) {
            return files.bytes();
        }
        if (answers.size() > MAX_ANSWERS) {
            answers.clear();
        }
        return answers.computeIfAbsent(files, same -> files.bytesNotIn(parts));
    }
}
