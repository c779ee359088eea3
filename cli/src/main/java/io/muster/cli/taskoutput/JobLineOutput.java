package io.muster.cli.taskoutput;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Leads each line of one job's output with the job's id. A line is written in one call, so that several jobs can share
 * a stream.
 */
public final class JobLineOutput extends OutputStream {
    /** A longer line is broken, so that it need not be held in memory. */
    public static final int MAX_LINE_BYTES = 64 << 10;

    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final StandardStream target;
    private final byte[] label;
    private boolean brokeLines;

    public JobLineOutput(StandardStream target, String id) {
        this.target = target;
        this.label = (id + ": ").getBytes(UTF_8);
    }

    @Override
    public void write(int next) throws IOException {
        if (next == '\n') {
            writeLine();
            return;
        }
        boolean isInsideCharacter = (next & 0xC0) == 0x80;
        if (line.size() >= MAX_LINE_BYTES + (isInsideCharacter ? 4 : 0)) {
            brokeLines = true;
            writeLine();
        }
        line.write(next);
    }

    @Override
    public void flush() throws IOException {
        target.stream().flush();
    }

    /** Writes the last line if it has no line end. */
    public void finish() throws IOException {
        if (line.size() > 0) {
            writeLine();
        }
    }

    public boolean brokeLines() {
        return brokeLines;
    }

    private void writeLine() throws IOException {
        ByteArrayOutputStream labelled = new ByteArrayOutputStream();
        labelled.writeBytes(label);
        if (target.isTerminal()) {
            // A progress bar's earlier states, and its moves of the cursor, would overwrite the id.
            String text = line.toString(ISO_8859_1);
            String last = text.substring(text.lastIndexOf('\r', text.length() - 2) + 1);
            try (TerminalSanitizer sanitizer = new TerminalSanitizer(labelled)) {
                sanitizer.write(TerminalSanitizer.WITHIN_LINE
                        .matcher(last)
                        .replaceAll("")
                        .getBytes(ISO_8859_1));
            }
        } else {
            line.writeTo(labelled);
        }
        labelled.write('\n');
        line.reset();
        labelled.writeTo(target.stream());
    }
}
