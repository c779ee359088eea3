package io.muster.dispatcher.metrics;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.event.Rejection;
import io.muster.dispatcher.loop.CommitListener;
import io.muster.dispatcher.state.State;
import io.muster.policies.status.Change;
import io.muster.policies.status.LocalityCounts;
import io.muster.settings.LocalityMode;
import io.muster.settings.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The leader's metrics of the pools that have {@code locality}. */
public final class LocalityMetrics implements CommitListener {
    private final MusterMetrics metrics;
    /** The latest counts of each pool that has metrics. */
    private final Map<String, AtomicReference<LocalityCounts>> byPool = new HashMap<>();

    public LocalityMetrics(MusterMetrics metrics) {
        this.metrics = metrics;
    }

    /** {@link MusterMetrics} removes the metrics. */
    @Override
    public void unloading() {
        byPool.clear();
    }

    /** {@link PoolMetrics} removes those of a pool that is gone. */
    @Override
    public void reloaded(Settings before, Settings after, @Nullable State state) {
        byPool.keySet().retainAll(after.pools().keySet());
    }

    @Override
    public void committed(State state, List<Change> changes, List<Rejection> rejections) {
        state.softState().poolStatuses().forEach((pool, status) -> {
            if (status.pool().backfill().locality() != LocalityMode.OFF) {
                byPool.computeIfAbsent(pool, this::register).set(status.locality());
            }
        });
    }

    private AtomicReference<LocalityCounts> register(String pool) {
        AtomicReference<LocalityCounts> latest = new AtomicReference<>(LocalityCounts.NONE);
        Map<String, String> ofPool = Map.of("pool", pool);
        metrics.counter(
                "muster_locality_hit_bytes",
                "Of the started tasks' files, what their workers held",
                latest,
                read(LocalityCounts::hitBytes),
                ofPool);
        metrics.counter(
                "muster_locality_miss_bytes",
                "Of the started tasks' files, what their workers had to fetch",
                latest,
                read(LocalityCounts::missBytes),
                ofPool);
        metrics.counter(
                "muster_locality_waits",
                "Attempts that started after a wait for workers that held their files",
                latest,
                read(LocalityCounts::waits),
                ofPool);
        metrics.counter(
                "muster_locality_wait_seconds",
                "The sum of those waits",
                latest,
                read(counts -> Micros.toSeconds(counts.waitTime())),
                ofPool);
        return latest;
    }

    private static ToDoubleFunction<AtomicReference<LocalityCounts>> read(ToDoubleFunction<LocalityCounts> part) {
        return latest -> part.applyAsDouble(requireNonNull(latest.get()));
    }
}
