package io.muster.dispatcher.stored;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.api.job.ArrayIndexes;
import io.muster.api.job.JobArray;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link JobArray}. */
@JsonInclude(JsonInclude.Include.NON_NULL)
record StoredArray(
        String indexes,
        @Nullable List<Map<String, String>> parameters,
        @Nullable Integer limit) {

    static StoredArray of(JobArray array) {
        return new StoredArray(
                array.indexes().toString(), array.parameters().isEmpty() ? null : array.parameters(), array.limit());
    }

    JobArray toArray() {
        return new JobArray(ArrayIndexes.parse(indexes), requireNonNullElse(parameters, List.of()), limit);
    }
}
