package io.muster.cli.files;

import io.muster.archive.Sizes;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Shows on a terminal's standard error how far one step of a transfer has come. A brief step shows nothing. */
final class TransferBar implements AutoCloseable {
    private static final int WIDTH = 30;
    private static final long REDRAW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final boolean terminal = Boolean.getBoolean("muster.terminal");
    private final String step;
    private final long total;
    private long done;
    private long drawnAt = System.nanoTime();
    private boolean shown;

    TransferBar(String step, long totalBytes) {
        this.step = step;
        this.total = Math.max(1, totalBytes);
    }

    /** An archive is a little larger than its files, so the count stops at the total. */
    void advance(long bytes) {
        done = Math.min(total, done + bytes);
        if (terminal && System.nanoTime() - drawnAt >= REDRAW_NANOS) {
            int filled = (int) (WIDTH * done / total);
            System.err.printf(
                    Locale.ROOT,
                    "\r%s [%s%s] %3d%% of %s",
                    step,
                    "#".repeat(filled),
                    ".".repeat(WIDTH - filled),
                    100 * done / total,
                    Sizes.describe(total));
            drawnAt = System.nanoTime();
            shown = true;
        }
    }

    @Override
    public void close() {
        if (shown) {
            System.err.print("\r\033[K");
        }
    }
}
