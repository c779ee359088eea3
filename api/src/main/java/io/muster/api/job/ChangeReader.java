package io.muster.api.job;

import io.muster.api.Durations;
import io.muster.api.InvalidInputException;
import io.muster.api.Names;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads a change of jobs from a document. HTTP requests, Kafka records and the command's flags all go through this
 * class.
 *
 * <p>It is public only for Muster's other modules, and is not offered to other programs.
 */
public final class ChangeReader {
    private static final String REQUEST_ID = "requestId";
    private static final List<String> UPDATE_FIELDS = List.of("priority", "timeLimit", "deadline", "arrayLimit");
    private static final List<String> NAMING_FIELDS = List.of("ids", "select", "dryRun");

    private ChangeReader() {}

    /** Reads the body of a request that cancels many jobs. */
    public static CancelRequest readCancellation(Fields fields) {
        fields.allowOnly(NAMING_FIELDS);
        return new CancelRequest(fields.oneOrMore("ids"), selectionIn(fields), isDryRun(fields));
    }

    /** Reads the body of a request that changes many jobs. */
    public static ChangeRequest readMany(JobAction action, Fields fields) {
        return read(action, fields.oneOrMore("ids"), fields, NAMING_FIELDS)
                .withSelection(selectionIn(fields), isDryRun(fields));
    }

    /**
     * Refuses every field that the action does not take.
     *
     * @param namingFields the fields that say which jobs are meant, which the caller reads
     */
    public static ChangeRequest read(JobAction action, List<String> ids, Fields fields, List<String> namingFields) {
        List<String> known = new ArrayList<>(namingFields);
        known.addAll(action.setsFields() ? UPDATE_FIELDS : List.of());
        known.add(REQUEST_ID);
        fields.allowOnly(
                known,
                name -> action.setsFields() && JobField.names().contains(name)
                        ? Optional.of(
                                "only a job's priority, timeLimit and deadline can change, and an array's arrayLimit")
                        : Optional.empty());
        JobUpdate update = new JobUpdate(
                fields.get("priority", Scalars::integer).orElse(null),
                fields.get("timeLimit", orNone(ChangeReader::timeLimit)).orElse(null),
                fields.get("deadline", orNone(ChangeReader::deadline)).orElse(null),
                fields.get("arrayLimit", orNone(ChangeReader::arrayLimit)).orElse(null));
        if (action == JobAction.UPDATE && update.equals(JobUpdate.NOTHING)) {
            throw new InvalidInputException(
                    "an update needs a priority, a time limit or a deadline, or an array's limit");
        }
        String requestId = fields.text(REQUEST_ID).orElse(null);
        Names.check(REQUEST_ID, requestId);
        return ChangeRequest.of(ids, update, requestId);
    }

    private static @Nullable JobSelection selectionIn(Fields fields) {
        if (fields.has("ids") == fields.has("select")) {
            throw fields.error(
                    "ids", fields.has("ids") ? "and select cannot both be given" : "is required, or else select");
        }
        return fields.has("select") ? JobSelection.read(fields.section("select")) : null;
    }

    private static boolean isDryRun(Fields fields) {
        return fields.get("dryRun", Scalars::flag).orElse(false);
    }

    private static String timeLimit(String text) {
        String limit = Durations.format(Durations.parse(text));
        if (Durations.parse(limit).isZero()) {
            throw new InvalidInputException("a time limit must be above 0; write none to remove it");
        }
        return limit;
    }

    private static String deadline(String text) {
        return JobReader.parseUnambiguousTime(text).toString();
    }

    private static String arrayLimit(String text) {
        int limit = Scalars.integer(text);
        if (limit < 1) {
            throw new InvalidInputException("an array's limit must be at least 1; write none to remove it");
        }
        return Integer.toString(limit);
    }

    private static Function<String, String> orNone(Function<String, String> parse) {
        return text -> text.strip().equalsIgnoreCase(JobUpdate.NO_LIMIT) ? JobUpdate.NO_LIMIT : parse.apply(text);
    }
}
