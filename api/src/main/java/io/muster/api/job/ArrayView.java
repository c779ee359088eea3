package io.muster.api.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An array's tally: how many of its elements are in each state. The five counts add up to {@code size}.
 *
 * @param failedIndexes those of the first 1,000 elements that failed, such as {@code 7,12-15}; null if none has
 */
public record ArrayView(
        int size,
        int queued,
        int running,
        int succeeded,
        int failed,
        int cancelled,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String failedIndexes) {
    public static final int MAX_FAILED_INDEXES = 1000;

    /** For example "120 of 200 succeeded, 2 failed, 4 running, 74 queued". */
    public String describe() {
        List<String> parts = new ArrayList<>(List.of(succeeded + " of " + size + " succeeded"));
        addIfAny(parts, failed, "failed");
        addIfAny(parts, cancelled, "cancelled");
        addIfAny(parts, running, "running");
        addIfAny(parts, queued, "queued");
        return String.join(", ", parts);
    }

    private static void addIfAny(List<String> parts, int count, String state) {
        if (count > 0) {
            parts.add(count + " " + state);
        }
    }
}
