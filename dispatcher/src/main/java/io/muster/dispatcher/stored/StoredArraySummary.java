package io.muster.dispatcher.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.muster.policies.facts.ArraySummary;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The stored form of an {@link ArraySummary}. */
record StoredArraySummary(
        @Nullable StoredOutcome stop,
        boolean restCancelled,
        long startedAt,
        boolean hasStarted,
        @Nullable Integer exitCode,
        List<Busy> busy,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) long duplicated) {
    record Busy(BigDecimal pricePerHour, long micros) {}

    static StoredArraySummary of(ArraySummary summary) {
        return new StoredArraySummary(
                summary.stop() == null ? null : StoredOutcome.of(summary.stop()),
                summary.isRestCancelled(),
                summary.startedAt(),
                summary.hasStarted(),
                summary.exitCode(),
                summary.busyByPrice().entrySet().stream()
                        .map(priced -> new Busy(priced.getKey(), priced.getValue()))
                        .toList(),
                summary.duplicated());
    }

    ArraySummary toSummary() {
        return new ArraySummary(
                stop == null ? null : stop.toOutcome(),
                restCancelled,
                startedAt,
                hasStarted,
                exitCode,
                busy.stream().collect(Collectors.toMap(Busy::pricePerHour, Busy::micros)),
                duplicated);
    }
}
