package io.muster.cli.taskoutput;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts each line of an attempt's output to a JSON object. */
public final class JsonLinesOutput extends OutputStream {
    private static final Pattern LABELLED = Pattern.compile("\\[(\\d+)] (.*)", Pattern.DOTALL);

    @JsonInclude(JsonInclude.Include.NON_NULL)
    private record Line(
            @Nullable String job,
            int attempt,
            int rank,
            @Nullable String time,
            String text) {}

    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final OutputStream out;
    private final int attempt;
    private final boolean labelled;
    private final int onlyRank;
    private final @Nullable String job;
    private final boolean timed;

    /**
     * If the lines are not labelled with a rank, they all belong to {@code onlyRank}. Each object names {@code job} if
     * that is given. If {@code timed}, each line begins with its time.
     */
    public JsonLinesOutput(
            OutputStream out, int attempt, boolean labelled, int onlyRank, @Nullable String job, boolean timed) {
        this.job = job;
        this.timed = timed;
        this.out = out;
        this.attempt = attempt;
        this.labelled = labelled;
        this.onlyRank = onlyRank;
    }

    @Override
    public void write(int next) throws IOException {
        if (next == '\n') {
            writeLine();
        } else {
            line.write(next);
        }
    }

    @Override
    public void flush() throws IOException {
        out.flush();
    }

    /** Writes the last line if it has no line end. */
    public void finish() throws IOException {
        if (line.size() > 0) {
            writeLine();
        }
    }

    private void writeLine() throws IOException {
        String whole = line.toString(UTF_8);
        line.reset();
        int endOfTime = timed ? whole.indexOf(' ') : -1;
        String time = endOfTime < 0 ? null : whole.substring(0, endOfTime);
        String text = whole.substring(endOfTime + 1);
        Matcher label = LABELLED.matcher(text);
        byte[] json = Json.write(
                labelled && label.matches()
                        ? new Line(job, attempt, Integer.parseInt(label.group(1)), time, label.group(2))
                        : new Line(job, attempt, onlyRank, time, text));
        // One write keeps the line whole while several jobs share the stream.
        byte[] ended = Arrays.copyOf(json, json.length + 1);
        ended[json.length] = '\n';
        out.write(ended);
    }
}
