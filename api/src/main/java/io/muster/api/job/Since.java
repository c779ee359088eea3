package io.muster.api.job;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The start of a period that ends now: either a time, or how long ago it was. */
public record Since(@Nullable Instant at, Duration ago) {
    /** Takes the same forms as a job's deadline. */
    public static Since parse(String text) {
        Deadline.refuseTimeOfDay(text);
        Deadline parsed = Deadline.parse(text);
        return new Since(parsed.at(), parsed.afterSubmission());
    }

    public Instant resolve(Instant now) {
        return at == null ? now.minus(ago) : at;
    }
}
