package io.muster.settings;

import java.util.Locale;

/** How a route chooses among its pools. */
public enum RouteRule {
    FIRST_FREE,
    STALL,
    EARLIEST,
    MIN_MIN,
    MAX_MIN,
    CHEAPEST;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
