package io.muster.settings;

import static io.muster.api.InvalidInputException.check;

import io.muster.api.Durations;
import io.muster.api.document.Fields;
import io.muster.api.document.Scalars;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where uploads, outputs and checkpoints are stored, and how large they may be.
 *
 * @param maxUpload the limit on the bytes of one upload, and of one task's outputs or checkpoint
 * @param maxFiles the limit on the number of files in each of those
 * @param unusedAge how long an upload is kept while no job names it
 * @param s3 null if files are stored in Kafka
 */
public record FileSettings(
        long maxUpload,
        int maxFiles,
        long maxTotal,
        Duration unusedAge,
        Duration checkpointInterval,
        @Nullable BucketSettings s3) {
    private static final long GIBIBYTE = 1L << 30;

    /** A larger folder could have more parts than a manifest may list. */
    private static final long LARGEST_UPLOAD = 32 * GIBIBYTE;

    /** An agent lists a folder's files in its small heap. */
    private static final int MOST_FILES = 100_000;

    public FileSettings {
        check(maxTotal >= 1 << 20, "maxTotal", "must be at least 1MiB");
        check(maxUpload >= 1 << 10 && maxUpload <= LARGEST_UPLOAD, "maxUpload", "must be from 1KiB to 32GiB");
        check(maxUpload <= maxTotal, "maxUpload", "must not be more than maxTotal");
        check(maxFiles >= 1 && maxFiles <= MOST_FILES, "maxFiles", "must be from 1 to 100,000");
        check(unusedAge.toSeconds() >= 1, "unusedAge", "must be at least 1s");
        check(checkpointInterval.toSeconds() >= 1, "checkpointInterval", "must be at least 1s");
    }

    static FileSettings read(Fields fields) {
        fields.allowOnly(List.of("maxUpload", "maxFiles", "maxTotal", "unusedAge", "checkpointInterval", "s3"));
        BucketSettings s3 = fields.has("s3") ? BucketSettings.read(fields.section("s3")) : null;
        // Without a bucket, the defaults fit the chart's broker, whose disk has 10 GiB.
        long maxTotal = fields.get("maxTotal", Scalars::bytes).orElse((s3 == null ? 4 : 200) * GIBIBYTE);
        return fields.build(() -> new FileSettings(
                fields.get("maxUpload", Scalars::bytes).orElse(Math.min(maxTotal, (s3 == null ? 1 : 10) * GIBIBYTE)),
                fields.get("maxFiles", Scalars::integer).orElse(MOST_FILES),
                maxTotal,
                fields.get("unusedAge", Durations::parse).orElse(Duration.ofDays(1)),
                fields.get("checkpointInterval", Durations::parse).orElse(Duration.ofMinutes(5)),
                s3));
    }
}
