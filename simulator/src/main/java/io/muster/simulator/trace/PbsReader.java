package io.muster.simulator.trace;

import io.muster.api.InvalidInputException;
import io.muster.api.Micros;
import io.muster.api.Text;
import io.muster.api.job.Resources;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the accounting logs of PBS Professional, OpenPBS and Torque, whose records are {@code date;type;id;message}.
 *
 * <p>The date is in the server's time zone, which the log does not name. So only the epoch times in the message are used.
 *
 * <p>Runs come from the records E and R. A job arrives at {@code etime}, when its holds and dependencies had ended. It
 * runs for {@code resources_used.walltime} if that is shorter than from its start to its end, as after a suspension.
 */
final class PbsReader implements AccountingFormat.RecordReader {
    private static final String HEAD = "\\d\\d/\\d\\d/\\d{4} \\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?;([A-Za-z]);([^;]*);";
    private static final Pattern RECORD = Pattern.compile(HEAD);
    private static final Pattern RECORD_WITH_FIELDS = Pattern.compile(HEAD + "[\\w.]+=");
    private static final Pattern FULL_CLOCK = Pattern.compile("\\d+:\\d\\d:\\d\\d");
    /** A job passes through the routing queues in a moment, which is no hold. */
    private static final long SHORTEST_HOLD = 60 * Micros.SECOND;

    private final JobRuns runs;
    private final boolean readsResources;
    private final Set<String> started = new HashSet<>();
    private final Set<String> deleted = new HashSet<>();
    private final Set<String> ended = new HashSet<>();

    PbsReader(JobRuns runs, boolean readsResources) {
        this.runs = runs;
        this.readsResources = readsResources;
    }

    /** A table with semicolons may have rows that start like a record, but it has a header and no fields. */
    static boolean recognises(List<String> lines) {
        return (!lines.isEmpty() && RECORD.matcher(lines.get(0)).lookingAt())
                || lines.stream()
                        .anyMatch(line -> RECORD_WITH_FIELDS.matcher(line).lookingAt());
    }

    @Override
    public void read(String line) {
        Matcher head = RECORD.matcher(line);
        if (!head.lookingAt()) {
            throw new InvalidInputException(Text.quote(line) + " does not start with date;type;id;");
        }
        String type = head.group(1);
        String id = head.group(2);
        String message = line.substring(head.end());
        if (message.indexOf(';') >= 0 && head.find()) {
            throw new InvalidInputException("a second record starts in the middle of the line");
        }
        if (id.contains("[]")) {
            // An array's own record spans those of its elements, which have an index in the brackets.
            runs.skip(type.equals("E") ? SkipReason.ARRAY : SkipReason.OTHER_EVENT);
        } else if (type.equals("E") || type.equals("R")) {
            readRun(id, fieldsOf(message), type.equals("R"));
        } else if (!remember(type, id)) {
            runs.skip(SkipReason.OTHER_EVENT);
        }
    }

    /** A job that has no end record is still running, or was deleted while it waited. */
    @Override
    public void finish() {
        started.forEach(id -> runs.skip(ended.contains(id) ? SkipReason.OTHER_EVENT : SkipReason.NOT_FINISHED));
        deleted.forEach(id -> runs.skip(
                ended.contains(id) || started.contains(id) ? SkipReason.OTHER_EVENT : SkipReason.NEVER_STARTED));
    }

    private boolean remember(String type, String id) {
        return switch (type) {
            case "S" -> !ended.contains(id) && started.add(id);
            case "D", "A" -> !ended.contains(id) && deleted.add(id);
            default -> false;
        };
    }

    private void readRun(String id, Map<String, String> fields, boolean isRequeue) {
        long start = LogValues.instant("start", fields.getOrDefault("start", "0"));
        if (isRequeue && (start == 0 || !fields.containsKey("end"))) {
            runs.skip(SkipReason.INTERRUPTED);
            return;
        }
        if (!fields.containsKey("end")) {
            throw new InvalidInputException("the record of a job's end has no end=");
        }
        if (start == 0) {
            runs.skip(SkipReason.NEVER_STARTED);
        } else {
            runs.add(runOf(id, fields, start));
        }
        if (!isRequeue) {
            ended.add(id);
            if (started.remove(id)) {
                runs.skip(SkipReason.OTHER_EVENT);
            }
        }
    }

    private JobRun runOf(String id, Map<String, String> fields, long start) {
        Set<Assumption> assumed = EnumSet.noneOf(Assumption.class);
        long created = LogValues.instant("ctime", fields.getOrDefault("ctime", fields.getOrDefault("qtime", "0")));
        long eligible = LogValues.instant("etime", fields.getOrDefault("etime", "0"));
        if (created > 0 && eligible - created >= SHORTEST_HOLD) {
            assumed.add(Assumption.HELD);
        }
        // A shorter form may be a value that the end of the file cut off.
        String used = fields.getOrDefault("resources_used.walltime", "");
        JobRun.Times times = new JobRun.Times(
                Math.max(created, eligible),
                start,
                LogValues.instant("end", fields.getOrDefault("end", "0")),
                FULL_CLOCK.matcher(used).matches() ? LogValues.duration(used) : 0);
        PbsAllocation allocation = new PbsAllocation(fields, assumed);
        int hosts = allocation.hosts();
        return new JobRun(
                id,
                fields.getOrDefault("user", ""),
                times,
                LogValues.duration(fields.getOrDefault("Resource_List.walltime", "")),
                hosts,
                readsResources && hosts > 0 ? allocation.totals().forEachOf(hosts, null, assumed::add) : Resources.NONE,
                assumed);
    }

    /** Splits {@code key=value} pairs at spaces. A value in quotes may have spaces. */
    private static Map<String, String> fieldsOf(String message) {
        Map<String, String> fields = new HashMap<>();
        String text = message + " ";
        for (int from = 0; from < text.length(); ) {
            int to = text.indexOf(' ', from);
            int equals = text.substring(from, to).indexOf('=') + from;
            if (equals > from) {
                char first = text.charAt(equals + 1);
                int closing = first == '"' || first == '\'' ? text.indexOf(first, equals + 2) : -1;
                boolean isQuoted = closing >= 0 && text.charAt(closing + 1) == ' ';
                to = isQuoted ? closing + 1 : to;
                fields.put(
                        text.substring(from, equals),
                        isQuoted ? text.substring(equals + 2, closing) : text.substring(equals + 1, to));
            }
            from = to + 1;
        }
        return fields;
    }
}
