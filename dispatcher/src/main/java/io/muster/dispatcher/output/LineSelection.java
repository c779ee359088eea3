package io.muster.dispatcher.output;

import io.muster.api.InvalidInputException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Which lines of an attempt's output to send, and whether with their times.
 *
 * @param tail how many of the lines before {@code tailAt} to send; null for all
 * @param tailAt the offset from which the tail is counted back; null for the end of the output
 * @param since the time of the earliest line to send; null for all
 */
public record LineSelection(
        @Nullable Integer tail,
        @Nullable Long tailAt,
        @Nullable Instant since,
        boolean timestamps) {
    public static final LineSelection ALL = new LineSelection(null, null, null, false);

    public LineSelection {
        InvalidInputException.check(tail == null || tail >= 0, "tail", "must not be negative");
        InvalidInputException.check(tailAt == null || tail != null, "tailAt", "needs tail");
    }
}
