package io.muster.dispatcher.report;

import io.muster.api.Micros;
import io.muster.dispatcher.state.State;
import io.muster.policies.ledger.Account;
import io.muster.policies.ledger.Bill;
import io.muster.policies.ledger.Ledger;
import io.muster.policies.ledger.Usage;
import io.muster.policies.ledger.UsageByPrice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * Computes the worker time of a period, by account.
 *
 * <p>Whole hours come from the ledger, and the rest from {@link PartialHours}. The records of open leases and attempts
 * give what the ledger does not have yet. A calculator remembers what it has looked up, so it is for one thread.
 */
public final class UsageCalculator {
    private final State state;
    private final List<String> costLabels;
    private final long now;
    private final PartialHours partialHours;

    public UsageCalculator(State state, List<String> costLabels, long now) {
        this.state = state;
        this.costLabels = costLabels;
        this.now = now;
        this.partialHours = new PartialHours(state, costLabels);
    }

    public State state() {
        return state;
    }

    public List<String> costLabels() {
        return costLabels;
    }

    public long now() {
        return now;
    }

    /** Rounds each bound down to a time at which the costs can be divided exactly. Adjacent periods stay adjacent. */
    public Period roundToKnownDetail(Period period) {
        return new Period(roundIfForgotten(period.from()), roundIfForgotten(period.to()));
    }

    /** The bill for all of one pool's time so far. */
    public Bill total(String pool) {
        UsageByPrice usageByPrice = new UsageByPrice();
        BiConsumer<Account, Usage> count = (account, usage) -> {
            if (account.pool().equals(pool)) {
                usageByPrice.add(account.pricePerHour(), usage);
            }
        };
        state.ledger().totals().forEach(count);
        visitOpen(state.progress().settledUntil(), now, count);
        return Bill.of(usageByPrice);
    }

    /**
     * Busy time moves from the pool's account to the account that used it, and unused reserved time to the account that
     * reserved it. Other idle time and overhead stay with the pool.
     */
    public Map<Account, Usage> byAccount(Period period) {
        Map<Account, Usage> charged = new HashMap<>();
        visit(roundToKnownDetail(period), (account, usage) -> charged.merge(account, usage, Usage::plus));
        Map<Account, Usage> moved = new TreeMap<>(Account.ORDER);
        charged.forEach((account, usage) -> {
            long own = usage.busy() + usage.reserved();
            moved.merge(account, usage.plus(Usage.leased(own)), Usage::plus);
            moved.merge(account.poolAccount(), Usage.leased(-own), Usage::plus);
        });
        moved.values().removeIf(Usage.NONE::equals);
        return moved;
    }

    private void visit(Period period, BiConsumer<Account, Usage> visitor) {
        if (period.from() > now) {
            return;
        }
        // Nothing has ended after now, so the current hour's bucket can be used whole.
        long to = period.to() > now ? Ledger.hourOf(now) + Micros.HOUR : period.to();
        long firstHour = Math.min(to, Ledger.hourOf(period.from() + Micros.HOUR - 1));
        long lastHourEnd = Math.max(firstHour, Ledger.hourOf(to));
        visitPartOfAnHour(period.from(), firstHour, visitor);
        state.ledger().visit(firstHour, lastHourEnd, visitor);
        visitOpen(Math.max(firstHour, state.progress().settledUntil()), lastHourEnd, visitor);
        visitPartOfAnHour(lastHourEnd, to, visitor);
    }

    long roundIfForgotten(long time) {
        return time > now ? time : partialHours.roundDown(time);
    }

    private void visitPartOfAnHour(long from, long to, BiConsumer<Account, Usage> visitor) {
        if (from < to) {
            partialHours.visit(from, to, visitor);
            visitOpen(from, to, visitor);
        }
    }

    private void visitOpen(long from, long to, BiConsumer<Account, Usage> visitor) {
        if (from < to) {
            long end = Math.min(to, now);
            state.openCharges(costLabels).forEach(charge -> visitor.accept(charge.account(), charge.within(from, end)));
        }
    }
}
