package io.muster.cli.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.muster.cli.show.Format;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns output into one JSON object for each line. */
final class JsonLines extends OutputStream {
    private static final Pattern LABELLED = Pattern.compile("\\[(\\d+)] (.*)", Pattern.DOTALL);

    private record Line(int attempt, int rank, String text) {}

    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final @Nullable Integer onlyRank;
    private int attempt;

    /** Without {@code onlyRank}, each line starts with its rank's label. */
    JsonLines(@Nullable Integer onlyRank) {
        this.onlyRank = onlyRank;
    }

    PrintStream startAttempt(int number) {
        close();
        attempt = number;
        return new PrintStream(this, false, UTF_8);
    }

    @Override
    public void write(int next) {
        if (next == '\n') {
            print();
        } else {
            line.write(next);
        }
    }

    @Override
    public void close() {
        if (line.size() > 0) {
            print();
        }
    }

    private void print() {
        String text = line.toString(UTF_8);
        line.reset();
        Matcher labelled = LABELLED.matcher(text);
        Format.printJson(
                onlyRank == null && labelled.matches()
                        ? new Line(attempt, Integer.parseInt(labelled.group(1)), labelled.group(2))
                        : new Line(attempt, requireNonNullElse(onlyRank, 0), text));
    }
}
