package io.muster.policies.ledger;

import io.muster.api.Micros;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Worker time, and the cost of each kind of that time.
 *
 * @param reserved the part of {@code idle} that is unused time of advance reservations
 */
public record Bill(
        Usage usage, BigDecimal busy, BigDecimal idle, BigDecimal overhead, BigDecimal topUp, BigDecimal reserved) {
    private static final int DECIMALS = 9;
    private static final List<ToLongFunction<Usage>> PARTS =
            List.of(Usage::busy, Usage::idle, Usage::billedOverhead, Usage::topUp);

    public static Bill of(UsageByPrice usage) {
        return split(List.of(usage)).get(0);
    }

    /**
     * Returns one bill for each usage. The bills add up exactly to the bill of the whole, because only their running
     * total is rounded.
     */
    public static List<Bill> split(List<UsageByPrice> usages) {
        BigDecimal[][] amounts = new BigDecimal[usages.size()][PARTS.size()];
        BigDecimal exact = BigDecimal.ZERO;
        BigDecimal billed = BigDecimal.ZERO;
        for (int part = 0; part < PARTS.size(); part++) {
            for (int i = 0; i < usages.size(); i++) {
                exact = exact.add(usages.get(i).priceTimesMicros(PARTS.get(part)));
                BigDecimal rounded = exact.divide(BigDecimal.valueOf(Micros.HOUR), DECIMALS, RoundingMode.HALF_UP);
                amounts[i][part] = rounded.subtract(billed).stripTrailingZeros();
                billed = rounded;
            }
        }
        return IntStream.range(0, usages.size())
                .mapToObj(i -> of(usages.get(i), amounts[i]))
                .toList();
    }

    private static Bill of(UsageByPrice usage, BigDecimal[] amounts) {
        Usage time = usage.usage();
        BigDecimal reserved = time.reserved() > 0 && time.reserved() == time.idle()
                ? amounts[1]
                : usage.priceTimesMicros(Usage::reserved)
                        .divide(BigDecimal.valueOf(Micros.HOUR), DECIMALS, RoundingMode.DOWN)
                        .stripTrailingZeros();
        return new Bill(time, amounts[0], amounts[1], amounts[2], amounts[3], reserved);
    }

    public long idleTime() {
        return usage.idle();
    }

    public BigDecimal total() {
        return busy.add(idle).add(overhead).add(topUp).stripTrailingZeros();
    }
}
