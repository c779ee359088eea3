package io.muster.policies.model;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Map;

/** The parts that each task of a job needs before it can start, by their fingerprints. */
public final class JobFiles {
    public static final JobFiles NONE = new JobFiles(Map.of());

    private final int[] parts;
    private final long[] sizes;
    private final long bytes;

    public JobFiles(Map<Integer, Long> bytesByPart) {
        parts = bytesByPart.keySet().stream().mapToInt(part -> part).sorted().toArray();
        sizes = Arrays.stream(parts)
                .mapToLong(part -> requireNonNull(bytesByPart.get(part)))
                .toArray();
        bytes = Arrays.stream(sizes).sum();
    }

    public long bytes() {
        return bytes;
    }

    long bytesNotIn(int[] sortedParts) {
        long missing = 0;
        for (int i = 0; i < parts.length; i++) {
            missing += Arrays.binarySearch(sortedParts, parts[i]) < 0 ? sizes[i] : 0;
        }
        return missing;
    }
}
