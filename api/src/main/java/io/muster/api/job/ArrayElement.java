package io.muster.api.job;

import org.jspecify.annotations.Nullable;

/**
 * Names one element of an array.
 *
 * @param array the array's id
 */
public record ArrayElement(String array, int index) {
    public static final String INDEX_VARIABLE = "MUSTER_ARRAY_INDEX";
    public static final String ARRAY_VARIABLE = "MUSTER_ARRAY_ID";

    private static final int MAX_DIGITS = 9;

    /** Splits an id such as {@code sweep_7}. Returns null if no element could have the id. */
    public static @Nullable ArrayElement parse(String id) {
        int start = id.lastIndexOf('_') + 1;
        int digits = id.length() - start;
        if (start < 2 || digits < 1 || digits > MAX_DIGITS || (digits > 1 && id.charAt(start) == '0')) {
            return null;
        }
        for (int i = start; i < id.length(); i++) {
            if (id.charAt(i) < '0' || id.charAt(i) > '9') {
                return null;
            }
        }
        return new ArrayElement(id.substring(0, start - 1), Integer.parseInt(id.substring(start)));
    }

    /** The element's id as a job. */
    public String id() {
        return array + "_" + index;
    }
}
