package io.muster.api.job;

import io.muster.api.InvalidInputException;
import io.muster.api.Json;
import io.muster.api.Refusal;
import io.muster.api.Text;
import io.muster.api.document.Fields;
import io.muster.api.document.Node;
import io.muster.api.document.OtherSchedulerTerms;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a job from a document. Job files, HTTP requests and Kafka records all go through this class.
 *
 * <p>It is public only for Muster's other modules, and is not offered to other programs.
 */
public final class JobReader {
    private static final List<String> KNOWN = JobField.names();

    /** Matches Unix time from 2001 on, in seconds or milliseconds. As a duration it would be more than 31 years. */
    private static final Pattern UNIX_TIME = Pattern.compile("([1-9]\\d{9})(\\d{3}|\\.\\d+)?");

    private JobReader() {}

    public static JobSpec read(Node node) {
        Fields fields =
                Fields.of(node, "a job").allowOnly(KNOWN, name -> OtherSchedulerTerms.advice(name, field -> field));
        JobSpec spec = fields.build(() -> JobField.readAll(fields).build());
        int size = Json.write(spec).length;
        if (size > JobSpec.MAX_BYTES) {
            throw new InvalidInputException(
                    Refusal.TOO_LARGE, "the job takes " + size + " bytes, past the limit of 256 KiB");
        }
        return spec;
    }

    /** Returns the {@link JobWarnings} of a job that was read from this node, by field. Each starts with its line. */
    public static Map<String, String> warnings(Node node, JobSpec job) {
        Fields fields = Fields.of(node, "a job");
        Map<String, String> warnings = JobWarnings.of(job, fields::text);
        warnings.replaceAll(fields::formatWarning);
        return warnings;
    }

    /** Parses a deadline that a user typed. Unix time is refused, since a bare number is a duration everywhere else. */
    public static Deadline parseDeadline(String text) {
        Matcher unixTime = UNIX_TIME.matcher(text.strip());
        if (unixTime.matches()) {
            throw new InvalidInputException(Text.quote(text) + " would be read as seconds after submission, which is"
                    + " decades away; for that Unix time write "
                    + Instant.ofEpochSecond(Long.parseLong(unixTime.group(1))));
        }
        return Deadline.parse(text);
    }

    /** Like {@link #parseDeadline}, for a value that takes effect before a warning could be read. */
    public static Deadline parseUnambiguousTime(String text) {
        Deadline.refuseTimeOfDay(text);
        return parseDeadline(text);
    }
}
