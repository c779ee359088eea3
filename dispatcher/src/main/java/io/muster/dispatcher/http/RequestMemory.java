package io.muster.dispatcher.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.muster.api.InvalidInputException;
import io.muster.api.Refusal;
import io.muster.api.job.JobFile;
import io.muster.api.job.JobSpec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets only as many submissions be read at once as a quarter of the heap can hold. */
final class RequestMemory {
    /** About what a parsed value takes, with its place in a mapping. */
    private static final int VALUE_BYTES = 200;

    /** What a byte of a request can swell to, since two of them make a value. */
    private static final int SWELLING = VALUE_BYTES / 2;

    private static final int SMALL_REQUEST = 4 << 10;
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final int largestKibibytes;
    private final Semaphore kibibytes;

    RequestMemory(long heap) {
        int all = (int) (heap / 4 >> 10);
        kibibytes = new Semaphore(all);
        // The rest keeps small requests moving past a large one.
        largestKibibytes = all / 8 * 7;
    }

    /** Gives {@code action} the jobs of a body, whose length is null if the client did not say it. */
    <T> T with(InputStream body, @Nullable String length, Function<JobFile, T> action)
            throws IOException, InterruptedException {
        byte[] start = body.readNBytes(SMALL_REQUEST);
        // An alias stands for any number of values.
        boolean plain = start.length < SMALL_REQUEST && !new String(start, ISO_8859_1).contains("*");
        long bytes = plain
                ? start.length
                : Math.max(JobSpec.MAX_BYTES, length == null ? JobFile.MAX_BYTES : Long.parseLong(length));
        int share = (int) Math.min(largestKibibytes, 1 + (bytes * SWELLING >> 10));
        if (!kibibytes.tryAcquire(share, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
            throw new InvalidInputException(
                    Refusal.FULL,
                    "the requests being read are at their limit of a quarter of the service's heap; try again");
        }
        try {
            byte[] all =
                    new SequenceInputStream(new ByteArrayInputStream(start), body).readNBytes(JobFile.MAX_BYTES + 1);
            return action.apply(JobFile.read(all, 1024L * largestKibibytes / VALUE_BYTES));
        } finally {
            kibibytes.release(share);
        }
    }
}
