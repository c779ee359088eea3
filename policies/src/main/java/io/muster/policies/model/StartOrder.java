package io.muster.policies.model;

import java.util.Comparator;
import java.util.function.ToLongFunction;

/** The order in which jobs get their turn to start. No two jobs may compare as equal. */
public interface StartOrder extends Comparator<Job> {
    StartOrder BY_ARRIVAL = (one, other) -> one.arrival() == other.arrival()
            ? Integer.compare(one.copyOrder(), other.copyOrder())
            : Long.compare(one.arrival(), other.arrival());

    StartOrder WIDEST_FIRST = (one, other) ->
            one.width() == other.width() ? BY_ARRIVAL.compare(one, other) : Integer.compare(other.width(), one.width());

    StartOrder BY_EFFECTIVE_SUBMIT_TIME = by(Job::effectiveSubmitTime);

    StartOrder BY_DEADLINE = by(Job::dueAt);

    /** Orders by the key, smallest first, and then by arrival. */
    static StartOrder by(ToLongFunction<Job> key) {
        return (one, other) -> {
            int order = Long.compare(key.applyAsLong(one), key.applyAsLong(other));
            return order == 0 ? BY_ARRIVAL.compare(one, other) : order;
        };
    }
}
