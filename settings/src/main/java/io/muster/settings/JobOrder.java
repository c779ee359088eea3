package io.muster.settings;

import java.util.Locale;

/** The order in which a queue's jobs of equal priority get their turn in a backfill pool. */
public enum JobOrder {
    ARRIVAL,
    SHORTEST;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
