package io.muster.policies.ledger;

import java.math.BigDecimal;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Who a charge is for. Lease time itself is the pool's, and has no queue, user or labels.
 *
 * @param labels only those that the settings keep costs by
 */
public record Account(
        String pool,
        BigDecimal pricePerHour,
        @Nullable String queue,
        @Nullable String user,
        Map<String, String> labels) {
    public Account {
        labels = labels.isEmpty() ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(labels));
    }

    public static Account ofPool(String pool, BigDecimal pricePerHour) {
        return new Account(pool, pricePerHour, null, null, Map.of());
    }
}
