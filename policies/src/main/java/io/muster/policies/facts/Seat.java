package io.muster.policies.facts;

import io.muster.api.Micros;
import java.math.BigDecimal;

/**
 * The worker that one rank of an attempt runs on.
 *
 * @param lostAt when the worker was lost, if that was before the attempt ended
 */
public record Seat(String worker, String address, BigDecimal pricePerHour, long lostAt) {
    public Seat lost(long at) {
        return new Seat(worker, address, pricePerHour, at);
    }

    public boolean wasLost() {
        return lostAt != Micros.NEVER;
    }
}
