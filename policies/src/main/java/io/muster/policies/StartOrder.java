package io.muster.policies;

import java.util.Comparator;

/** A policy's choice of which job starts first. No two jobs may compare as equal. */
interface StartOrder extends Comparator<Job> {
    StartOrder BY_ARRIVAL = (one, other) -> Long.compare(one.arrival(), other.arrival());

    StartOrder WIDEST_FIRST = (one, other) ->
            one.width() == other.width() ? BY_ARRIVAL.compare(one, other) : Integer.compare(other.width(), one.width());
}
