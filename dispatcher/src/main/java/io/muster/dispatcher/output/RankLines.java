package io.muster.dispatcher.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/**
 * Splits one rank's output into lines, each prefixed with {@code [rank]}.
 *
 * <p>A progress bar rewrites its line after a carriage return, and may not end it for hours. If progress is requested,
 * each update of such a line is written at once with the prefix {@code [rank]~}, and the finished line holds only the
 * last update.
 */
final class RankLines {
    private static final int MAX_LINE_BYTES = 16 << 10;

    private final int rank;
    private final boolean progress;
    private final ByteArrayOutputStream text;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private boolean rewritten;
    private boolean afterReturn;

    /** How many bytes of the line have been written as progress. */
    private int shown;

    RankLines(int rank, boolean progress, ByteArrayOutputStream text) {
        this.rank = rank;
        this.progress = progress;
        this.text = text;
    }

    void write(byte[] bytes, int from) {
        int start = from;
        for (int i = from; i < bytes.length; i++) {
            if (bytes[i] == '\n') {
                line.write(bytes, start, i - start);
                endLine();
                start = i + 1;
            } else if (progress && bytes[i] == '\r') {
                line.write(bytes, start, i - start);
                rewritten = true;
                afterReturn = true;
                start = i + 1;
            } else if (afterReturn) {
                showProgress();
                clear();
            } else if (line.size() + i - start >= MAX_LINE_BYTES + (isInsideCharacter(bytes[i]) ? 4 : 0)) {
                line.write(bytes, start, i - start);
                endLine();
                start = i;
            }
        }
        line.write(bytes, start, bytes.length - start);
        if (rewritten && endsWithWholeCharacter(line.toByteArray())) {
            showProgress();
        }
    }

    void finish() {
        if (line.size() > 0) {
            endLine();
        }
    }

    /** Tells whether the line that this class wrote at this index is an update of a progress bar. */
    static boolean isProgress(byte[] text, int start) {
        int endOfRank = start;
        while (text[endOfRank] != ']') {
            endOfRank++;
        }
        return text[endOfRank + 1] == '~';
    }

    private void showProgress() {
        if (line.size() > shown) {
            print("]~ ");
            shown = line.size();
        }
    }

    private void endLine() {
        if (afterReturn) {
            line.write('\r');
        }
        print("] ");
        clear();
        rewritten = false;
    }

    private void print(String endOfLabel) {
        text.writeBytes(("[" + rank + endOfLabel).getBytes(UTF_8));
        text.writeBytes(line.toByteArray());
        text.write('\n');
    }

    private void clear() {
        line.reset();
        shown = 0;
        afterReturn = false;
    }

    private static boolean isInsideCharacter(byte next) {
        return (next & 0xC0) == 0x80;
    }

    /** The first byte of a character in UTF-8 has as many leading ones as the character has bytes. */
    private static boolean endsWithWholeCharacter(byte[] bytes) {
        int first = bytes.length - 1;
        while (first > 0 && isInsideCharacter(bytes[first])) {
            first--;
        }
        return first < 0 || bytes.length - first >= Integer.numberOfLeadingZeros(~(bytes[first] << 24));
    }
}
