package io.muster.simulator.trace;

import io.muster.api.InvalidInputException;
import io.muster.api.Text;
import io.muster.api.document.Scalars;
import io.muster.simulator.workload.WorkloadJob;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Reads the Standard Workload Format of the Parallel Workloads Archive. Failed and cancelled jobs are replayed, but the
 * parts of a checkpointed job are not.
 */
final class SwfReader {
    private static final int ID = 0;
    private static final int SUBMIT = 1;
    private static final int RUN_TIME = 3;
    private static final int ALLOCATED = 4;
    private static final int REQUESTED = 7;
    private static final int REQUESTED_TIME = 8;
    private static final int STATUS = 10;
    private static final int USER = 11;
    private static final int SAMPLE_LINES = 20;
    private static final Pattern SPACE = Pattern.compile("\\s+");
    private static final Pattern RECORD = Pattern.compile("\\s*(-?[\\d.]+\\s+){" + STATUS + "}-?\\d.*");

    private SwfReader() {}

    /** If the first line starts with a word, it is a table's header, even if the rows look like SWF. */
    static boolean recognises(List<String> lines) {
        List<String> first = lines.stream()
                .filter(line -> !isComment(line))
                .limit(SAMPLE_LINES)
                .toList();
        return first.stream().anyMatch(RECORD.asMatchPredicate())
                && Character.isDigit(first.get(0).strip().charAt(0));
    }

    static Trace read(BufferedReader text) throws IOException {
        Trace.Builder trace = new Trace.Builder();
        int number = 0;
        for (String line = text.readLine(); line != null; line = text.readLine()) {
            number++;
            try {
                if (!isComment(line)) {
                    add(SPACE.split(line.strip(), -1), trace);
                }
            } catch (InvalidInputException e) {
                throw e.at("line " + number);
            }
        }
        return trace.build("SWF, with one task for each processor");
    }

    private static void add(String[] fields, Trace.Builder trace) {
        if (fields.length <= STATUS) {
            throw new InvalidInputException("it has " + Text.count(fields.length, "field") + ", but SWF has 18");
        }
        int status = field(fields, STATUS, Scalars::integer);
        int allocated = field(fields, ALLOCATED, Scalars::integer);
        if (status >= 2 && status <= 4) {
            trace.skip(SkipReason.PART);
        } else {
            trace.add(new WorkloadJob(
                            fields[ID],
                            field(fields, SUBMIT, SwfReader::micros),
                            field(fields, RUN_TIME, SwfReader::micros),
                            allocated > 0 ? allocated : field(fields, REQUESTED, Scalars::integer))
                    .withEstimate(
                            field(fields, REQUESTED_TIME, SwfReader::micros),
                            fields.length > USER ? fields[USER] : null));
        }
    }

    private static <T> T field(String[] fields, int index, Function<String, T> parse) {
        try {
            return parse.apply(fields[index]);
        } catch (InvalidInputException e) {
            throw e.at("field " + (index + 1));
        }
    }

    private static long micros(String seconds) {
        return TimeParser.micros(Scalars.decimal(seconds), TimeUnit.SECONDS);
    }

    private static boolean isComment(String line) {
        String text = line.strip();
        return text.isEmpty() || text.startsWith(";") || text.startsWith("#");
    }
}
