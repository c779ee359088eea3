package io.muster.policies.ledger;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** Sums usage by price, so that money is rounded only once. */
public final class UsageByPrice {
    private final Map<BigDecimal, Usage> byPrice = new TreeMap<>();

    public static UsageByPrice of(BigDecimal pricePerHour, Usage usage) {
        UsageByPrice sum = new UsageByPrice();
        sum.add(pricePerHour, usage);
        return sum;
    }

    public void add(BigDecimal pricePerHour, Usage usage) {
        byPrice.merge(pricePerHour, usage, Usage::plus);
    }

    public void add(List<Charge> charges, long from, long to) {
        charges.forEach(charge -> add(charge.account().pricePerHour(), charge.within(from, to)));
    }

    public Usage usage() {
        return byPrice.values().stream().reduce(Usage.NONE, Usage::plus);
    }

    /** Price per hour times microseconds, which is exact. */
    BigDecimal priceTimesMicros(ToLongFunction<Usage> part) {
        BigDecimal sum = BigDecimal.ZERO;
        for (Map.Entry<BigDecimal, Usage> priced : byPrice.entrySet()) {
            sum = sum.add(priced.getKey().multiply(BigDecimal.valueOf(part.applyAsLong(priced.getValue()))));
        }
        return sum;
    }
}
