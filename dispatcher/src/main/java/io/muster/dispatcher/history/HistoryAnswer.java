package io.muster.dispatcher.history;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An answer about jobs.
 *
 * @param caveat says why the answer may lack some jobs; null if it is complete
 */
public record HistoryAnswer<T>(T value, @Nullable String caveat) {
    public <R> HistoryAnswer<R> map(Function<T, R> change) {
        return new HistoryAnswer<>(change.apply(value), caveat);
    }
}
