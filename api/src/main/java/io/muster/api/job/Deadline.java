package io.muster.api.job;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.muster.api.Durations;
import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * When a job should have ended, or when it may start: either a time, or a duration after its submission. The form is kept as given, so that a
 * repeated submission equals the first.
 */
public record Deadline(@Nullable Instant at, Duration afterSubmission) {
    /** An offset can carry a time past the year 9999, which is then written with a sign. */
    private static final Pattern DATE = Pattern.compile("(\\d{4}|[-+]\\d{4,5})-\\d\\d-\\d\\d([Tt ].*)?");

    private static final Pattern TIME_OF_DAY = Pattern.compile("([01]?\\d|2[0-3]):\\d\\d:\\d\\d");

    public static Deadline at(Instant time) {
        return new Deadline(time.truncatedTo(ChronoUnit.MILLIS), Duration.ZERO);
    }

    public static Deadline after(Duration sinceSubmission) {
        return new Deadline(null, sinceSubmission);
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Deadline parse(String typed) {
        String text = typed.strip();
        try {
            return DATE.matcher(text).matches()
                    ? at(OffsetDateTime.parse(text.replaceFirst(" ", "T")
                                    .replace(" ", "")
                                    .replaceFirst("(T.*[-+]\\d\\d)(\\d\\d)$", "$1:$2"))
                            .toInstant())
                    : after(Durations.parse(text));
        } catch (DateTimeParseException | InvalidInputException e) {
            throw new InvalidInputException(Text.quote(typed)
                    + " is neither a time with its offset, like 2027-01-04T18:00:00Z, nor a duration, like 2h");
        }
    }

    /** Such a text is read as a duration, as Slurm writes one. */
    static boolean looksLikeTimeOfDay(String typed) {
        return TIME_OF_DAY.matcher(typed.strip()).matches();
    }

    /** For a value that takes effect before a warning could be read. */
    static void refuseTimeOfDay(String typed) {
        if (looksLikeTimeOfDay(typed)) {
            throw new InvalidInputException(Text.quote(typed) + " may be a time of day or a duration; write a time like"
                    + " 2027-01-04T18:00:00Z, or a duration like 2h");
        }
    }

    /** The argument and the result are microseconds since the epoch. */
    public long dueAt(long submittedAt) {
        return at == null ? submittedAt + Micros.of(afterSubmission) : Micros.of(at);
    }

    @JsonValue
    @Override
    public String toString() {
        return at == null ? Durations.format(afterSubmission) : at.toString();
    }
}
