package io.muster.dispatcher.metrics;

import io.muster.dispatcher.loop.CommitListener;
import io.muster.dispatcher.state.CommittedState;
import io.muster.dispatcher.state.State;
import io.muster.policies.status.ReservationStatus;
import io.muster.settings.LiveSettings;
import io.muster.settings.Settings;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The leader's metrics of each pool's advance reservations. {@link PoolMetrics} removes those of a pool that has gone. */
public record ReservationMetrics(MusterMetrics metrics, LiveSettings settings, CommittedState committed)
        implements CommitListener {

    @Override
    public void loaded(State state) {
        settings.get().pools().keySet().forEach(this::register);
    }

    @Override
    public void reloaded(Settings before, Settings after, @Nullable State state) {
        if (state != null) {
            after.pools().keySet().forEach(this::register);
        }
    }

    private void register(String pool) {
        registerWorkers(pool, "reserved", ReservationStatus::workers);
        registerWorkers(pool, "ready", ReservationStatus::ready);
        registerWorkers(pool, "used", ReservationStatus::inUse);
        metrics.gauge(
                "muster_reservations_short",
                "Reservations that lack workers now, or that cannot be kept in full",
                () -> statusesIn(pool)
                        .filter(status -> status.problem() != null
                                || (hasWorkersNow(status) && status.ready() < status.workers()))
                        .count(),
                Map.of("pool", pool));
    }

    private void registerWorkers(String pool, String kind, ToIntFunction<ReservationStatus> count) {
        metrics.gauge(
                "muster_reservation_workers",
                "Workers of the queues' reservations that are in a window: reserved, ready, and used by jobs",
                () -> statusesIn(pool)
                        .filter(ReservationMetrics::hasWorkersNow)
                        .mapToInt(count)
                        .sum(),
                Map.of("pool", pool, "kind", kind));
    }

    private Stream<ReservationStatus> statusesIn(String pool) {
        return committed.latest().stream()
                .flatMap(state -> state.softState().reservations().values().stream())
                .filter(status -> status.reservation().pool().equals(pool));
    }

    private static boolean hasWorkersNow(ReservationStatus status) {
        return status.phase() == ReservationStatus.Phase.ACTIVE
                && !status.reservation().isMaintenance();
    }
}
