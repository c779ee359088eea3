package io.muster.api.files;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * The outputs or the checkpoint of one task.
 *
 * @param job the job's id; for an element, that of its array
 * @param index the element's index; null outside an array
 * @param width the number of tasks of that attempt
 * @param digest the digest of the folder's {@link Manifest}
 * @param bytes the manifest's {@code unpackedBytes}
 */
public record SavedFolder(
        String job,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer index,
        int attempt,
        int rank,
        int width,
        String digest,
        long bytes,
        long files) {}
