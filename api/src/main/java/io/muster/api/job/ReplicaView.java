package io.muster.api.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * What an attempt of a replicated job has answered.
 *
 * @param digest that of its stored outputs, once it has ended with some
 * @param verdict {@code AGREED}, {@code OUTVOTED}, {@code DIFFERED} or {@code UNCHECKED}. It is null until the job has
 *     been decided, and if the replica was stopped before it answered
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ReplicaView(
        String machine, @Nullable String digest, @Nullable String verdict) {}
