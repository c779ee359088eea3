package io.muster.dispatcher.view;

import static java.util.Objects.requireNonNull;

import io.muster.api.Micros;
import io.muster.api.job.JobState;
import io.muster.api.pool.PoolView;
import io.muster.api.pool.RouteView;
import io.muster.api.pool.ShapeView;
import io.muster.api.pool.VolumeView;
import io.muster.api.pool.WorkerState;
import io.muster.dispatcher.state.ProviderFailures;
import io.muster.dispatcher.state.State;
import io.muster.policies.status.PoolStatus;
import io.muster.settings.PoolSettings;
import io.muster.settings.RouteSettings;
import io.muster.settings.WorkerTemplate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Builds the public views of pools and routes from one state. */
public record PoolViews(State state) {
    public PoolView pool(PoolSettings pool, ProviderFailures failures) {
        return pool(pool, failures, List.of());
    }

    /** Adds the volumes that a job of this queue may mount. */
    public PoolView pool(PoolSettings pool, ProviderFailures failures, String queue) {
        return pool(pool, failures, volumes(pool.template(), queue));
    }

    private PoolView pool(PoolSettings pool, ProviderFailures failures, List<VolumeView> volumes) {
        PoolStatus poolStatus = state.softState().poolStatus(pool.name());
        boolean isHeld = JobStatus.isHeldForUpgrade(pool.name(), state);
        return new PoolView(
                pool.name(),
                pool.provider().toString(),
                pool.policy().toString(),
                pool.minWorkers(),
                pool.maxWorkers(),
                pool.alfThreshold(),
                Micros.toDuration(poolStatus.idleTimeout()),
                pool.pricePerHour(),
                poolStatus.load().leasing(),
                (int) state.workers().count(pool.name(), WorkerState.READY),
                (int) state.workers().count(pool.name(), WorkerState.RELEASING),
                (int) state.count(pool.name(), JobState.QUEUED),
                (int) state.jobs().count(pool.name(), JobState.RUNNING),
                poolStatus.load().factor(),
                isHeld ? JobStatus.OLDER_DISPATCHER : poolStatus.leaseFailure().orElse(null),
                poolStatus.drained() && !isHeld,
                pool.policy().isEarlyBinding() ? null : pool.waitCost(),
                shapes(pool),
                pool.shapes().machine(),
                failures.of(pool.name()),
                volumes,
                pool.backfill().turnedOn());
    }

    private static List<VolumeView> volumes(@Nullable WorkerTemplate template, String queue) {
        return template == null
                ? List.of()
                : template.volumes().entrySet().stream()
                        .filter(volume -> volume.getValue().allows(queue))
                        .map(volume -> new VolumeView(
                                volume.getKey(), volume.getValue().mountPath().replaceFirst("/$", "")))
                        .toList();
    }

    private List<ShapeView> shapes(PoolSettings pool) {
        if (pool.shapes().listed().isEmpty()) {
            return List.of();
        }
        Map<String, Long> leased = state.workers()
                .leasedIn(pool.name())
                .map(worker -> worker.kind().shape())
                .filter(Objects::nonNull)
                .collect(Collectors.groupingBy(name -> name, Collectors.counting()));
        return pool.shapes().listed().stream()
                .map(shape -> new ShapeView(
                        requireNonNull(shape.name()),
                        shape.resources(),
                        shape.pricePerHour(),
                        Math.min(shape.maxWorkers(), pool.maxWorkers()),
                        leased.getOrDefault(shape.name(), 0L).intValue()))
                .toList();
    }

    public RouteView route(RouteSettings route) {
        return new RouteView(
                route.name(), route.rule().toString(), route.pools(), (int) state.count(route.name(), JobState.QUEUED));
    }
}
