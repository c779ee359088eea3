package io.muster.dispatcher.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;

/**
 * Applies a {@link LineSelection} to merged output. It decides on each line at its first byte, so it holds no line in
 * memory.
 */
final class LineFilter {
    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    private final LineSelection selection;
    private final boolean labelled;
    private final long linesToSkip;
    private final OutputStream out;
    private long lines;
    private boolean isInsideLine;
    private boolean sendsLine;

    /** Text that is {@code labelled} with ranks must arrive in whole lines. */
    LineFilter(LineSelection selection, boolean labelled, long linesToSkip, OutputStream out) {
        this.selection = selection;
        this.labelled = labelled;
        this.linesToSkip = linesToSkip;
        this.out = out;
    }

    /** Counts the lines so far that are recent enough, skipped or not. An update of a progress bar is not a line. */
    long lines() {
        return lines;
    }

    /** Takes text that was stored at this time. Without {@code withProgress}, updates of progress bars are dropped. */
    void write(byte[] text, Instant time, boolean withProgress) throws IOException {
        if (selection.equals(LineSelection.ALL)) {
            out.write(text);
            return;
        }
        for (int start = 0; start < text.length; ) {
            if (!isInsideLine) {
                beginLine(labelled && RankLines.isProgress(text, start), time, withProgress);
            }
            int end = endOfLine(text, start);
            if (sendsLine) {
                out.write(text, start, end - start);
            }
            isInsideLine = text[end - 1] != '\n';
            start = end;
        }
    }

    private void beginLine(boolean isProgress, Instant time, boolean withProgress) throws IOException {
        if (selection.since() != null && time.isBefore(selection.since())) {
            sendsLine = false;
        } else if (isProgress) {
            sendsLine = withProgress;
        } else {
            sendsLine = ++lines > linesToSkip;
        }
        if (sendsLine && selection.timestamps()) {
            out.write((TIME.format(time) + " ").getBytes(UTF_8));
        }
    }

    private static int endOfLine(byte[] text, int start) {
        int last = start;
        while (last < text.length - 1 && text[last] != '\n') {
            last++;
        }
        return last + 1;
    }
}
