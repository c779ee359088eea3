package io.muster.policies.facts;

import io.muster.api.Micros;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What an array remembers besides its elements' states. It outlasts the elements' own records.
 *
 * @param stop set once the whole array has been cancelled, which is before its running elements have ended
 * @param isRestCancelled whether the elements that have no page are cancelled, rather than pending
 * @param startedAt when the first element started
 * @param hasStarted whether an element has started since the array was submitted or last reopened
 * @param exitCode the highest among the elements that failed
 * @param busyByPrice the worker-microseconds of the elements that have ended, by the workers' hourly price
 * @param duplicated the part of that time in which speculative copies ran beside their originals
 */
public record ArraySummary(
        @Nullable Outcome stop,
        boolean isRestCancelled,
        long startedAt,
        boolean hasStarted,
        @Nullable Integer exitCode,
        Map<BigDecimal, Long> busyByPrice,
        long duplicated) {
    public static final ArraySummary NONE = new ArraySummary(null, false, Micros.NEVER, false, null, Map.of(), 0);

    public ArraySummary {
        busyByPrice = Collections.unmodifiableMap(new TreeMap<>(busyByPrice));
    }

    public ArraySummary withStop(@Nullable Outcome outcome, boolean cancelsRest) {
        return new ArraySummary(outcome, cancelsRest, startedAt, hasStarted, exitCode, busyByPrice, duplicated);
    }

    public ArraySummary withStart(long at) {
        return new ArraySummary(
                stop, isRestCancelled, Math.min(startedAt, at), true, exitCode, busyByPrice, duplicated);
    }

    public ArraySummary reopened() {
        return new ArraySummary(null, isRestCancelled, startedAt, false, exitCode, busyByPrice, duplicated);
    }

    public ArraySummary withExitCode(@Nullable Integer code) {
        return new ArraySummary(stop, isRestCancelled, startedAt, hasStarted, code, busyByPrice, duplicated);
    }

    public ArraySummary plusBusy(BigDecimal pricePerHour, long micros) {
        Map<BigDecimal, Long> sums = new TreeMap<>(busyByPrice);
        sums.merge(pricePerHour, micros, Long::sum);
        return new ArraySummary(stop, isRestCancelled, startedAt, hasStarted, exitCode, sums, duplicated);
    }

    public ArraySummary plusDuplicated(long micros) {
        return new ArraySummary(
                stop, isRestCancelled, startedAt, hasStarted, exitCode, busyByPrice, duplicated + micros);
    }
}
