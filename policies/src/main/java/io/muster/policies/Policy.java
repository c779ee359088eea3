package io.muster.policies;

import io.muster.api.Micros;
import io.muster.api.settings.PoolSettings;
import java.time.Duration;
import java.util.function.BiFunction;

/** The three choices that a policy's name stands for. */
record Policy(StartOrder order, Scaling scaling, BiFunction<Fleet, StartOrder, Binding> binding) {
    static Policy of(PoolSettings pool) {
        return switch (pool.policy()) {
            case AFCFS -> published(pool, StartOrder.BY_ARRIVAL);
            case LJFS -> published(pool, StartOrder.WIDEST_FIRST);
        };
    }

    Binding bindTo(Fleet fleet) {
        return binding.apply(fleet, order);
    }

    private static Policy published(PoolSettings pool, StartOrder order) {
        Duration limit = pool.starvationLimit();
        long starvationLimit = limit == null ? Micros.NEVER : Micros.of(limit);
        return new Policy(
                order,
                new LoadFactorScaling(pool),
                (fleet, startOrder) -> new ShortestQueueFirst(fleet, startOrder, starvationLimit));
    }
}
