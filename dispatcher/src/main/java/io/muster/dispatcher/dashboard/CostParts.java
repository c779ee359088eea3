package io.muster.dispatcher.dashboard;

import io.muster.policies.ledger.Bill;
import java.math.BigDecimal;

/** A cost and its parts. Top-ups count as overhead here, and {@code reserved} is the unused reservations' part of {@code idle}. */
public record CostParts(BigDecimal cost, BigDecimal busy, BigDecimal idle, BigDecimal overhead, BigDecimal reserved) {
    static final CostParts NONE =
            new CostParts(BigDecimal.ZERO, BigDecimal.ZERO, BigDecimal.ZERO, BigDecimal.ZERO, BigDecimal.ZERO);

    static CostParts of(Bill bill) {
        return new CostParts(
                bill.total(), bill.busy(), bill.idle(), bill.overhead().add(bill.topUp()), bill.reserved());
    }

    CostParts plus(CostParts other) {
        return new CostParts(
                cost.add(other.cost),
                busy.add(other.busy),
                idle.add(other.idle),
                overhead.add(other.overhead),
                reserved.add(other.reserved));
    }
}
