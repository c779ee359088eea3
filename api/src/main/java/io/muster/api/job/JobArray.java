package io.muster.api.job;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** The elements of an array job, as written in {@code 0-199%4}. */
public record JobArray(@JsonValue String text) {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static JobArray parse(String text) {
        return new JobArray(text.strip());
    }
}
